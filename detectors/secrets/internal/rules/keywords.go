package rules

import (
	_ "embed"
	"iter"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tracegate/tracegate/detectors/internal/datafile"
)

//go:embed keywords.txt
var keywordsData string

var parseKeywordsFile = sync.OnceValue(func() *datafile.File { return datafile.Parse(keywordsData) })

// readRows yields the fields of each line in a section of keywords.txt.
func readRows(section string) iter.Seq[[]string] {
	return func(yield func([]string) bool) {
		for line := range parseKeywordsFile().Section(section).Lines() {
			if !yield(splitFields(line)) {
				return
			}
		}
	}
}

// readKeywords returns the fields of all lines in a section of keywords.txt.
func readKeywords(section string) []string {
	return slices.Concat(slices.Collect(readRows(section))...)
}

// splitFields splits line at spaces. A field that starts with a double quote is a Go string literal.
func splitFields(line string) []string {
	fields := make([]string, 0, 8)
	for line != "" {
		field, rest, _ := strings.Cut(line, " ")
		if line[0] == '"' {
			literal := mustParse(strconv.QuotedPrefix(line))
			field, rest = mustParse(strconv.Unquote(literal)), line[len(literal):]
		}
		fields, line = append(fields, field), strings.TrimLeft(rest, " ")
	}
	return fields
}

// mustParse panics if err is set, because keywords.txt is compiled in.
func mustParse[T any](value T, err error) T {
	if err != nil {
		panic("rules: keywords.txt: " + err.Error())
	}
	return value
}
