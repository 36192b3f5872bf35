// Package packs defines the checks of the task packs. Each JSON file in this directory is a
// built-in pack: a rules file with a "pack" key, named after the pack. The reference pack, which
// reads the tasks' source files, is written in Go.
package packs

import (
	"embed"
	"fmt"
	"iter"
	"strings"

	"github.com/tracegate/tracegate/detectors/checks/internal/rulefile"
)

//go:embed *.json
var packFiles embed.FS

// ReadBuiltin parses the built-in packs and yields them with their names, sorted by name. It
// panics if one is invalid, because they are compiled in and a test reads them.
func ReadBuiltin() iter.Seq2[string, *rulefile.File] {
	return func(yield func(string, *rulefile.File) bool) {
		entries, _ := packFiles.ReadDir(".")
		for _, entry := range entries {
			content, _ := packFiles.ReadFile(entry.Name())
			file, err := rulefile.Read(strings.NewReader(string(content)))
			if err != nil {
				panic(fmt.Sprintf("packs: %s: %v", entry.Name(), err))
			}
			if !yield(strings.TrimSuffix(entry.Name(), ".json"), file) {
				return
			}
		}
	}
}
