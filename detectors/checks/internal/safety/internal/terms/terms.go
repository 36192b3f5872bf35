// Package terms holds the word lists that several safety checks share, in terms.txt, and expands
// references to them.
package terms

import (
	_ "embed"
	"fmt"
	"iter"
	"strings"

	"github.com/tracegate/tracegate/detectors/internal/datafile"
)

//go:embed terms.txt
var termsText string

var listsByName = parseLists(datafile.Parse(termsText))

// Get returns the list with the given name as one line. It panics if there is none, because names
// and lists are both compiled in.
func Get(name string) string { return getList(listsByName, name) }

// Expand returns text as one line, with each {name} replaced by that list. A line break becomes a
// space, or nothing after "|".
func Expand(text string) string { return expand(listsByName, text) }

func getList(lists map[string]string, name string) string {
	list, ok := lists[name]
	if !ok {
		panic(fmt.Sprintf("terms: no list named %q", name))
	}
	return list
}

func expand(lists map[string]string, text string) string {
	if strings.Contains(text, "\n") {
		text = joinLines(strings.Lines(text))
	}
	for {
		before, rest, hasReference := strings.Cut(text, "{")
		if !hasReference {
			return text
		}
		name, after, _ := strings.Cut(rest, "}")
		text = before + getList(lists, name) + after
	}
}

func joinLines(lines iter.Seq[string]) string {
	var joined strings.Builder
	for line := range lines {
		if joined.Len() > 0 && !strings.HasSuffix(joined.String(), "|") {
			joined.WriteByte(' ')
		}
		joined.WriteString(expandProduct(strings.TrimSpace(line)))
	}
	return joined.String()
}

// expandProduct returns "a_c a_d b_c b_d" for "a b ++ c d", and any other line unchanged.
func expandProduct(line string) string {
	prefixes, suffixes, isProduct := strings.Cut(line, " ++ ")
	if !isProduct {
		return line
	}
	var phrases []byte
	for prefix := range strings.FieldsSeq(prefixes) {
		for suffix := range strings.FieldsSeq(suffixes) {
			phrases = append(append(append(append(phrases, ' '), prefix...), '_'), suffix...)
		}
	}
	return string(phrases[1:])
}

// parseLists returns the sections of file by name. A list may refer to those before it.
func parseLists(file *datafile.File) map[string]string {
	lists := make(map[string]string, len(file.Sections()))
	for _, section := range file.Sections() {
		lists[section.Name] = expand(lists, joinLines(section.Lines()))
	}
	return lists
}
