//go:build unix

package speed

import (
	"bufio"
	"encoding/base64"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tracegate/tracegate/detectors/checks"
	"github.com/tracegate/tracegate/detectors/secrets"
)

const (
	megabyte         = 1 << 20
	defaultFileCount = 180 // of a quarter of a megabyte each
)

// A sessionSpec generates the command and the output of each step of a session.
type sessionSpec struct {
	command func(*generator) string
	output  func(*generator) string
}

// A generator writes Claude Code sessions. Its typical tool output is the Go distribution's source:
// real text with little repetition, which nothing here was tuned on.
type generator struct {
	*rand.Rand
	b               *testing.B
	sources         []string
	remainingSource string
}

var listGoSources = sync.OnceValues(func() ([]string, error) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return nil, err
	}
	return doublestar.FilepathGlob(filepath.Join(strings.TrimSpace(string(root)), "src", "**", "*.go"), doublestar.WithFilesOnly())
})

func newGenerator(b *testing.B) *generator {
	b.Helper()
	sources, err := listGoSources()
	requireNoError(b, err)
	return &generator{Rand: rand.New(rand.NewPCG(1, 2)), b: b, sources: sources}
}

func (g *generator) nextSource() string {
	const meanOutputBytes = 3000
	return g.nextSourceUpTo(1 + g.IntN(2*meanOutputBytes))
}

func (g *generator) nextSourceExactly(length int) string {
	var text strings.Builder
	for text.Len() < length {
		text.WriteString(g.nextSourceUpTo(length - text.Len()))
	}
	return text.String()
}

// nextSourceUpTo returns at most length bytes of source, or fewer at the end of a file.
func (g *generator) nextSourceUpTo(length int) string {
	for g.remainingSource == "" {
		content, err := os.ReadFile(g.sources[g.IntN(len(g.sources))])
		requireNoError(g.b, err)
		g.remainingSource = string(content[:min(len(content), 64<<10)])
	}
	text := g.remainingSource[:min(len(g.remainingSource), length)]
	g.remainingSource = g.remainingSource[len(text):]
	return text
}

func (g *generator) generateTypicalCommand() string {
	templates := []string{
		"sed -n '1,120p' pkg/file%d.go", "rg -n 'func New' internal/part%d | head -20", "cd pkg%d && go test ./... 2>&1 | tail -30",
		"git diff --stat && git commit -am 'Fix case %d'", "for f in a b c; do wc -l cmd/$f%d.go; done", "python3 -c 'import json; print(json.load(open(\"out%d.json\")))'",
	}
	return fmt.Sprintf(templates[g.IntN(len(templates))], g.IntN(1000))
}

func (g *generator) generateBase64(size int) string {
	raw := make([]byte, size)
	for i := range raw {
		raw[i] = byte(g.Uint32())
	}
	return base64.StdEncoding.EncodeToString(raw)
}

var listKeywords = sync.OnceValue(func() []string {
	keywords := secrets.Keywords()
	for _, c := range checks.All() {
		keywords = append(keywords, c.Keywords...)
	}
	return keywords
})

func (g *generator) generateKeywords() string {
	var text strings.Builder
	for text.Len() < 3000 {
		text.WriteString(listKeywords()[g.IntN(len(listKeywords()))] + " ")
	}
	return text.String()
}

var (
	typicalSpec = sessionSpec{(*generator).generateTypicalCommand, (*generator).nextSource}
	// stressSpecs are the inputs that are expected to be slowest.
	stressSpecs = map[string]sessionSpec{
		"base64":   {typicalSpec.command, func(g *generator) string { return g.generateBase64(2250) }},
		"keywords": {typicalSpec.command, (*generator).generateKeywords},
		"secrets": {typicalSpec.command, func(g *generator) string {
			return g.nextSource() + "\nSERVICE_PASSWORD=" + strings.Trim(g.generateBase64(18), "+/") + "\n"
		}},
		"shell": {func(g *generator) string {
			commands := make([]string, 60)
			for i := range commands {
				commands[i] = g.generateTypicalCommand()
			}
			return strings.Join(commands, "; ")
		}, func(*generator) string { return "Done." }},
	}
)

func quoteJSON(text string) []byte {
	// Invalid UTF-8, where a source file was cut, is written as U+FFFD.
	literal, _ := jsontext.AppendQuote(nil, text)
	return literal
}

const (
	promptLine = `{"type":"user","uuid":"u","sessionId":"s","cwd":"/srv/app","message":{"role":"user","content":"Fix the failing test."}}` + "\n"
	callLine   = `{"type":"assistant","uuid":"a%[1]d","sessionId":"s","cwd":"/srv/app","message":{"id":"m%[1]d","role":"assistant",` +
		`"content":[{"type":"tool_use","id":"t%[1]d","name":"Bash","input":{"command":%[2]s}}]}}` + "\n"
	resultStart = `{"type":"user","uuid":"r%[1]d","sessionId":"s","message":{"role":"user","content":[{"type":"tool_result","tool_use_id":"t%[1]d","content":"`
	resultEnd   = `"}]}}` + "\n"
)

// writeSession writes about size bytes, with results of at least lineSize bytes each. Write errors
// are left for the caller's Flush.
func (g *generator) writeSession(w io.Writer, s sessionSpec, size, lineSize int) {
	written, _ := io.WriteString(w, promptLine)
	for step := 0; written < size; step++ {
		n, _ := fmt.Fprintf(w, callLine+resultStart, step, quoteJSON(s.command(g)))
		for length := 0; length <= lineSize; {
			literal := quoteJSON(s.output(g))
			_, _ = w.Write(literal[1 : len(literal)-1])
			length, n = length+len(literal), n+len(literal)
		}
		_, _ = io.WriteString(w, resultEnd)
		written += n + len(resultEnd)
	}
}

// resolveSharedPath returns the path of a file or directory that benchmarks share, and whether it
// exists.
func resolveSharedPath(name string) (path string, exists bool) {
	path = filepath.Join(sharedDir, name)
	_, err := os.Stat(path)
	return path, err == nil
}

// generateSessions returns a directory of generated sessions, which is created once for each set of
// arguments.
func generateSessions(b *testing.B, name string, s sessionSpec, files, size, lineSize int) string {
	b.Helper()
	dir, exists := resolveSharedPath(fmt.Sprint(name, "-", files, "-", size, "-", lineSize))
	if exists {
		return dir
	}
	g := newGenerator(b)
	for i := range files {
		subdir := filepath.Join(dir, fmt.Sprint(i/1000))
		requireNoError(b, os.MkdirAll(subdir, 0o755))
		file, err := os.Create(filepath.Join(subdir, fmt.Sprint(i, ".jsonl")))
		requireNoError(b, err)
		w := bufio.NewWriter(file)
		g.writeSession(w, s, size, lineSize)
		requireNoError(b, errors.Join(w.Flush(), file.Close()))
	}
	return dir
}

// generateDefaultCorpus returns 45 MB of typical sessions, the size of the samples.
func generateDefaultCorpus(b *testing.B) string {
	b.Helper()
	return generateSessions(b, "ordinary", typicalSpec, defaultFileCount, megabyte/4, 0)
}

func generateTinyFiles(b *testing.B) string {
	b.Helper()
	return generateSessions(b, "ordinary", typicalSpec, 10_000, 500, 0)
}

func generateHugeFile(b *testing.B) string {
	b.Helper()
	return generateSessions(b, "ordinary", typicalSpec, 1, 100*megabyte, 0)
}

// findSmallTrace returns the path of one trace of three steps.
func findSmallTrace(b *testing.B) string {
	b.Helper()
	example, err := filepath.Abs("../../../corpus/examples/log-rotate__b2/agent/trajectory.json")
	requireNoError(b, err)
	return example
}
