//go:build unix

package speed

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// generateTenfoldCorpus returns the samples and nine variants of them. A variant has the same
// formats and steps, but each command starts with a distinct comment, and half of each long text is
// new.
func generateTenfoldCorpus(b *testing.B) string {
	b.Helper()
	dir, exists := resolveSharedPath("tenfold")
	if exists {
		return dir
	}
	g, traces := newGenerator(b), os.DirFS(findSamples(b, "traces"))
	requireNoError(b, fs.WalkDir(traces, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		original, err := fs.ReadFile(traces, name)
		for number := range 10 {
			path, content := filepath.Join(dir, fmt.Sprint(number), name), original
			if number > 0 {
				content = sampleMutator{g, number}.mutateJSON(original)
			}
			err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, 0o600))
		}
		return err
	}))
	return dir
}

type sampleMutator struct {
	*generator
	number int
}

// mutateJSON mutates the strings of document and keeps its layout. Invalid JSON is returned
// unchanged.
func (v sampleMutator) mutateJSON(document []byte) []byte {
	var mutated []byte
	var previous string
	copied := 0
	decoder := jsontext.NewDecoder(bytes.NewBuffer(document), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for {
		if decoder.PeekKind() != '"' {
			if _, err := decoder.ReadToken(); errors.Is(err, io.EOF) {
				return append(mutated, document[copied:]...)
			} else if err != nil {
				return document
			}
			previous = ""
			continue
		}
		literal, err := decoder.ReadValue()
		if err != nil {
			return document
		}
		text, _ := jsontext.AppendUnquote(nil, literal) // invalid UTF-8 is replaced
		if other := v.mutateText(previous, string(text)); other != string(text) {
			end := int(decoder.InputOffset())
			mutated, copied = append(append(mutated, document[copied:end-len(literal)]...), quoteJSON(other)...), end
		}
		previous = string(text)
	}
}

func (v sampleMutator) mutateText(key, text string) string {
	const minMutatedLen = 400
	switch {
	case strings.HasPrefix(text, "{"):
		return string(v.mutateJSON([]byte(text)))
	case slices.Contains([]string{"command", "cmd", "keystrokes", "action"}, key) && strings.Contains(text, " "):
		return fmt.Sprintf("# %d\n%s", v.number, text)
	// These may contain a call, which new lines would break.
	case key == "input", strings.Contains(text, "```"), strings.Contains(text, "<function"):
		return text
	case len(text) < minMutatedLen:
		return text
	}
	lines := strings.Split(text, "\n")
	for i := v.IntN(2); i < len(lines); i += 2 {
		lines[i] = v.nextSourceExactly(len(lines[i]))
	}
	return strings.Join(lines, "\n")
}
