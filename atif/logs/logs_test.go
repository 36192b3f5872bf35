package logs_test

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/atiftest"
	"github.com/tracegate/tracegate/atif/logs"
	"github.com/tracegate/tracegate/atif/rawjson"
)

var update = flag.Bool("update", false, "rewrite the expected transcripts in testdata")

// A fixture is an extracted txtar archive: a log, the files around it and, last, the expected
// transcript.
type fixture struct {
	name    string
	archive *txtar.Archive
	path    string
	text    string
}

func loadFixtures(t testing.TB) []fixture {
	t.Helper()
	names, _ := filepath.Glob("testdata/*.txtar")
	var all []fixture
	for _, name := range names {
		all = append(all, loadFixture(t, strings.TrimSuffix(filepath.Base(name), ".txtar")))
	}
	if len(all) == 0 {
		t.Fatal("no fixtures")
	}
	return all
}

func loadFixture(t testing.TB, name string) fixture {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/" + name + ".txtar")
	must(t, err)
	dir := t.TempDir()
	must(t, txtar.Write(archive, dir))
	return fixture{name, archive, filepath.Join(dir, archive.Files[0].Name), string(archive.Files[0].Data)}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newSource returns a Source for text. Unless path is empty, references resolve as if text were
// that file.
func newSource(path, text string) logs.Source {
	src := logs.Source{Text: strings.NewReader(text), Size: int64(len(text))}
	if path != "" {
		src.Dir, src.Name = filepath.Dir(path), filepath.Base(path)
		src.FS = os.DirFS(src.Dir)
	}
	return src
}

func loadSource(t testing.TB, path string) logs.Source {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return newSource(path, string(text))
}

func transcribe(src logs.Source) (string, logs.Outcome, error) {
	var transcript atiftest.Transcript
	outcome, err := logs.Read(src, transcript.Stream())
	return transcript.String(), outcome, err
}

func TestRead_MatchesGoldenTranscripts(t *testing.T) {
	for _, f := range loadFixtures(t) {
		t.Run(f.name, func(t *testing.T) {
			transcript := atiftest.Transcript{ShowLines: true}
			outcome, err := logs.Read(newSource(f.path, f.text), transcript.Stream())
			must(t, err)
			got := fmt.Sprintf("format %s\nlinked %q\nnotes %q\n%s", outcome.Format, outcome.LinkedFiles, outcome.Warnings, &transcript)
			want := &f.archive.Files[len(f.archive.Files)-1]
			if *update {
				want.Data = []byte(got)
				must(t, os.WriteFile("testdata/"+f.name+".txtar", txtar.Format(f.archive), 0o600))
			}
			if diff := cmp.Diff(string(want.Data), got); diff != "" {
				t.Error(diff)
			}
			if format, err := logs.DetectFormat(newSource(f.path, f.text)); format != outcome.Format {
				t.Errorf("recognised as %q, %v", format, err)
			}
		})
	}
}

func TestRead_SubagentLogWithoutParent(t *testing.T) {
	for _, test := range []struct{ fixture, subagentLog string }{
		{"claude-code", "s1/subagents/agent-a1.jsonl"},
		{"codex", "../../02/01/rollout-b-t2.jsonl"},
		{"gemini-cli", "abcd-1/a1.jsonl"},
		{"qwen-code", "../subagents/s/agent-general-c1.jsonl"},
	} {
		t.Run(test.fixture, func(t *testing.T) {
			got, outcome, err := transcribe(loadSource(t, filepath.Join(filepath.Dir(loadFixture(t, test.fixture).path), test.subagentLog)))
			if err != nil || !outcome.Subagent || !strings.Contains(got, "delegator sub\n  says Count.") {
				t.Errorf("%v, %+v:\n%s", err, outcome, got)
			}
		})
	}
}

func TestRead_RejectsOtherJSON(t *testing.T) {
	for _, text := range []string{
		`[]`, `{}`, `[1,2]`, "[\n 1,\n 2\n]", `0.5`, `["a"]`, `[[]]`, `{"messages":[]}`, `{"messages":{"hello":"Hallo"}}`, `{"messages":["a"]}`,
		`[{"role":"admin","content":"x"}]`, `{"name":"pkg","scripts":{"test":"go test"}}`,
		`{"trial_name":"t","agent_result":{"metadata":{"all_messages":[{"role":"user","content":"x"}]}}}`,
		`{"type":"summary","summary":"A title","leafUuid":"u"}`,
		`{"type":"user","agentId":"model-calls","message":{"content":"Summarise."}}`,
	} {
		t.Run(text, func(t *testing.T) {
			if got, _, err := transcribe(newSource("", text)); !errors.Is(err, logs.ErrNotTrace) || got != "" {
				t.Errorf("%s: %v\n%s", text, err, got)
			}
		})
	}
	if _, _, err := transcribe(newSource("", " \n")); !errors.Is(err, logs.ErrEmpty) {
		t.Errorf("white space: %v", err)
	}
}

func TestRead_RejectsMessageQuotedInProse(t *testing.T) {
	const readme = "# Usage\n\nSend the model a message like this one:\n\n```json\n" + `{"role":"user","content":"Hello"}` + "\n```\n"
	if got, _, err := transcribe(newSource("", readme)); !errors.Is(err, rawjson.ErrNotJSON) {
		t.Errorf("%v\n%s", err, got)
	}
}

func TestRead_SplitsConcatenatedSessions(t *testing.T) {
	const session = `{"type":"system","subtype":"local_command","content":"/model","parentUuid":null,"sessionId":"ID"}
{"type":"assistant","parentUuid":"u","sessionId":"resumed","message":{"content":"Hi."}}
{"type":"user","parentUuid":null,"sessionId":"ID","message":{"content":"Rewound to the start."}}
`
	const wantPerSession = "trace claude-code ID\nagent\n  says Hi.\nuser\n  says Rewound to the start.\nend\n"
	twice := func(text string) string {
		return strings.ReplaceAll(text, "ID", "a") + strings.ReplaceAll(text, "ID", "b")
	}
	got, _, err := transcribe(newSource("", twice(session)))
	if diff := cmp.Diff(twice(wantPerSession), got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestRead_SkipsLongPreamble(t *testing.T) {
	const log = `{"type":"user","message":{"content":"Go."}}`
	for _, line := range []string{`{"type":"file-history-snapshot","snapshot":"` + strings.Repeat("x", 999) + `"}`, "npm warn deprecated"} {
		if got, _, err := transcribe(newSource("", strings.Repeat(line+"\n", 3000)+log)); !strings.Contains(got, "says Go.") {
			t.Errorf("%.30s: %v", line, err)
		}
	}
}

func TestRead_ContinuesAfterInvalidRow(t *testing.T) {
	const good = `{"messages":[{"role":"user","content":"Go."}]}` + "\n"
	for _, bad := range []string{
		`{"messages":[{"role":"user"`,
		`{"trajectory":"{\"steps\":[{\"sour"}`,
		`{"messages":[{"speaker":"bot","arguments":{"cmd":"ls"}}]}`,
		`{"schema_version":"ATIF-v1.7","steps":[{"source":"nobody"}]}`,
	} {
		t.Run(bad, func(t *testing.T) {
			got, _, err := transcribe(newSource("", good+bad+"\n"+good))
			if err == nil || !strings.HasPrefix(err.Error(), "line ") || strings.Count(got, "says Go.") != 2 {
				t.Errorf("%s: %v\n%s", bad, err, got)
			}
		})
	}
}

// FuzzRead checks that events come in order, whatever the input.
func FuzzRead(f *testing.F) {
	for _, fixture := range loadFixtures(f) {
		f.Add([]byte(fixture.text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		open, calls := false, 0
		_, err := logs.Read(logs.Source{Text: bytes.NewReader(text)}, atif.NewStream(func(e *atif.Event) {
			if open == (e.Kind == atif.TraceStart) {
				t.Fatalf("an event of kind %d is out of order", e.Kind)
			}
			switch e.Kind {
			case atif.TraceStart, atif.TraceEnd:
				open, calls = !open, 0
			case atif.ToolCall:
				calls++
			case atif.ToolResult:
				for _, call := range e.Output.Calls {
					if call.Seq > calls {
						t.Fatal("a result came before its call")
					}
				}
			}
		}))
		if open && err == nil {
			t.Fatal("a trace never ended")
		}
	})
}
