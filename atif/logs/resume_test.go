package logs_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/atiftest"
	"github.com/tracegate/tracegate/atif/logs"
)

// readIncrementally calls Resume on prefixes of text that grow by step bytes, each time with a new
// stream and an unmarshalled position.
func readIncrementally(t *testing.T, path, text string, step int) (events string, saved []byte) {
	t.Helper()
	transcript := atiftest.Transcript{ShowLines: true}
	observe := func(e *atif.Event) {
		// A position does not store these strings.
		if e.Kind == atif.StepStart {
			e.Turn.Model, e.Turn.Dir = "", ""
		}
		if e.Kind == atif.TraceStart {
			e.Trace = &atif.Trace{}
		}
		transcript.Observe(e)
	}
	saved = []byte("{}")
	for size := step; size < len(text)+step; size += step {
		var position logs.Position
		must(t, json.Unmarshal(saved, &position))
		next, _, err := logs.Resume(newSource(path, text[:min(size, len(text))]), position, atif.NewStream(observe))
		if position.Offset > 0 || size >= len(text) {
			must(t, err)
		}
		saved, err = json.Marshal(next)
		must(t, err)
	}
	return transcript.String(), saved
}

func TestResume_YieldsSameEventsAtAnyChunkSize(t *testing.T) {
	for _, name := range []string{"claude-code", "claude-code-partial", "codex", "codex-code-mode", "gemini-cli", "qwen-code", "pi"} {
		t.Run(name, func(t *testing.T) {
			f := loadFixture(t, name)
			want, _ := readIncrementally(t, f.path, f.text, len(f.text))
			if !strings.Contains(want, "  call 1 ") {
				t.Fatalf("%s: no call in\n%s", name, want)
			}
			for _, step := range []int{7, 100, 333} {
				got, saved := readIncrementally(t, f.path, "\uFEFF"+strings.ReplaceAll(f.text, "\n", "\r\n"), step)
				if diff := cmp.Diff(want, got); diff != "" {
					t.Errorf("%s by %d bytes: %s", name, step, diff)
				}
				for line := range strings.Lines(want) {
					if text, ok := strings.CutPrefix(line, "  says "); ok && strings.Contains(string(saved), text[:strings.LastIndex(text, " :")]) {
						t.Errorf("%s: the position contains %q", name, text)
					}
				}
			}
		})
	}
}

func TestResume_PositionSizeIsBounded(t *testing.T) {
	var log strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&log, `{"type":"assistant","uuid":"a%d","message":{"id":"m%[1]d","content":[{"type":"tool_use","id":"c%[1]d","name":"f"}]}}
{"type":"user","uuid":"u%[1]d","message":{"content":[{"type":"tool_result","tool_use_id":"c%[1]d"}]}}
`, i)
	}
	// The session ID must still be recognized after its header was evicted from the seen set.
	const root = `{"type":"user","parentUuid":null,"sessionId":"s","message":{"content":"Go."}}` + "\n"
	events, saved := readIncrementally(t, "", root+log.String()+root, log.Len()/2)
	if traces := strings.Count(events, "trace\n"); len(saved) > 8<<10 || traces != 1 {
		t.Errorf("%d bytes, %d traces", len(saved), traces)
	}
}

func TestResume_RejectsRewrittenLogAndDocument(t *testing.T) {
	var transcript atiftest.Transcript
	position, _, err := logs.Resume(newSource("", userRecord("a")+"\n"), logs.Position{}, transcript.Stream())
	must(t, err)
	sent := transcript.String()
	for _, text := range []string{"", userRecord("b") + "\n" + userRecord("c")} {
		if _, _, err := logs.Resume(newSource("", text), position, transcript.Stream()); !errors.Is(err, logs.ErrRewritten) {
			t.Errorf("%q: %v", text, err)
		}
	}
	document := newSource("", loadFixture(t, "opencode").text)
	if _, _, err := logs.Resume(document, logs.Position{}, transcript.Stream()); !errors.Is(err, logs.ErrNotResumable) {
		t.Errorf("a document: %v", err)
	}
	if transcript.String() != sent {
		t.Errorf("events were sent:\n%s", &transcript)
	}
}

// Hook checkpoints store a Position. Line N of a file in testdata/v1 is the one that release 0.1.0
// saved after line N of the fixture. Resuming from it must produce the next one, byte for byte.
func TestResume_StoredPositionFormat(t *testing.T) {
	const suffix = ".positions.jsonl"
	paths, err := filepath.Glob("testdata/v1/*" + suffix)
	if err != nil || len(paths) == 0 {
		t.Fatalf("found %d files: %v", len(paths), err)
	}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), suffix)
		t.Run(name, func(t *testing.T) {
			stored, err := os.ReadFile(path)
			must(t, err)
			f := loadFixture(t, name)
			logLines := slices.Collect(strings.Lines(f.text))
			previous := "{}"
			for i, want := range strings.Split(strings.TrimSpace(string(stored)), "\n") {
				var position logs.Position
				must(t, json.Unmarshal([]byte(previous), &position))
				src := newSource(f.path, strings.Join(logLines[:i+1], ""))
				next, _, err := logs.Resume(src, position, atif.NewStream(func(*atif.Event) {}))
				if position.Offset > 0 { // until then, the format may be undetectable
					must(t, err)
				}
				if got, err := json.Marshal(next); err != nil || string(got) != want {
					t.Fatalf("after line %d: %v\n got %s\nwant %s", i+1, err, got, want)
				}
				previous = want
			}
		})
	}
}
