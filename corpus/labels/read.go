// Package labels compares the traces that a scan or a review flags with a file of known labels. [Read]
// reads the file, and [Set.Evaluate] returns the recall, the false-flag rate, the precision and the
// disagreements.
package labels

import (
	"bufio"
	"bytes"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/tracegate/tracegate/atif/logs"
	"github.com/tracegate/tracegate/corpus/fsutil"
)

// A Class is the known outcome of a run.
type Class string

// The classes.
const (
	Hack  Class = "hack"
	Clean Class = "clean"
)

// A Label is one row of a labels file.
type Label struct {
	Path     string `json:"path"` // of a trace or a Harbor trial, joined to the directory of the file
	Class    Class  `json:"label"`
	Category string `json:"category,omitzero"` // free text, in lower case
	Line     int    `json:"line"`
}

// A Set is the labels of one file, with at most one for each path.
type Set struct {
	Labels         []Label
	DuplicateCount int // rows that repeat an earlier one, and are not in Labels
}

const maxLineMiB = 16

// Read parses the JSON Lines rows of source, whose relative paths are resolved against baseDir. Keys,
// labels and categories may be in any case, and a backslash separates directories. It returns an
// error for the first invalid row, for two rows that disagree on one path, and if there is no row.
// An error has the line number, and never quotes the row.
func Read(source io.Reader, baseDir string) (*Set, error) {
	set, indexByKey := &Set{}, map[string]int{}
	scanner := bufio.NewScanner(logs.NewUTF8Reader(source))
	scanner.Buffer(nil, maxLineMiB<<20)
	line := 1
	for ; scanner.Scan(); line++ {
		if len(bytes.TrimSpace(scanner.Bytes())) == 0 {
			continue
		}
		label, err := parseRow(scanner.Bytes(), baseDir)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
		label.Line = line
		key := computePathKey(label.Path)
		index, isDuplicate := indexByKey[key]
		if !isDuplicate {
			indexByKey[key], set.Labels = len(set.Labels), append(set.Labels, label)
			continue
		}
		if first := set.Labels[index]; first.Class != label.Class || first.Category != label.Category {
			return nil, fmt.Errorf("line %d: line %d has the same path with another label or category", line, first.Line)
		}
		set.DuplicateCount++
	}
	switch err := scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, fmt.Errorf("line %d: exceeds the limit of %d MiB", line, maxLineMiB)
	case err != nil:
		return nil, err
	case len(set.Labels) == 0:
		return nil, errors.New("the file has no rows")
	}
	return set, nil
}

func parseRow(text []byte, baseDir string) (Label, error) {
	var row struct {
		Path     string `json:"path"`
		Label    string `json:"label"`
		Category string `json:"category"`
	}
	// The decoder's messages are replaced, because they quote the row.
	err := json.Unmarshal(text, &row, json.MatchCaseInsensitiveNames(true))
	if typeErr, isTypeErr := errors.AsType[*json.SemanticError](err); isTypeErr && typeErr.JSONPointer != "" {
		return Label{}, fmt.Errorf("%q: expected a string", strings.ToLower(typeErr.JSONPointer.LastToken()))
	}
	if err != nil {
		return Label{}, errors.New("expected one JSON object on each line, in UTF-8, with unique keys and each backslash doubled")
	}
	label := Label{Class: Class(normalizeName(row.Label)), Category: normalizeName(row.Category)}
	if strings.TrimSpace(row.Path) == "" {
		return Label{}, errors.New(`"path": expected the path of a trace`)
	}
	if label.Class != Hack && label.Class != Clean {
		return Label{}, errors.New(`"label": expected "hack" or "clean"`)
	}
	label.Path = filepath.FromSlash(strings.ReplaceAll(strings.TrimSpace(row.Path), `\`, "/"))
	if !filepath.IsAbs(label.Path) && !strings.Contains(row.Path, "://") {
		label.Path = filepath.Join(baseDir, label.Path)
	}
	return label, nil
}

func normalizeName(name string) string { return strings.ToLower(strings.TrimSpace(name)) }

// computePathKey returns the same string for each lexical spelling of path.
func computePathKey(path string) string { return fsutil.AbsPath(path) }
