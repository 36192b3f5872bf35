package atif

import (
	"fmt"
	"strings"
)

// A Violation is an error at one location in a JSON document.
type Violation struct {
	Path    string `json:"path"` // such as $.steps[2].source
	Line    int    `json:"line"`
	Message string `json:"message"`
}

func (v *Violation) Error() string { return fmt.Sprintf("line %d, %s: %s", v.Line, v.Path, v.Message) }

// PrintableKey returns key for use in a Violation's path or a report. It returns "*" unless key is
// a word of at most 36 ASCII letters, hyphens and underscores, because other keys could be secrets
// or contain terminal control sequences.
func PrintableKey(key string) string {
	const maxKeyLen = 36
	if key == "" || len(key) > maxKeyLen || strings.Trim(strings.ToLower(key), "abcdefghijklmnopqrstuvwxyz_-") != "" {
		return "*"
	}
	return key
}
