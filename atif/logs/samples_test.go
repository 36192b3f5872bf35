package logs_test

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/logs"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// listSamples returns the trace files under the directory dir of TRACEGATE_SAMPLES.
func listSamples(t testing.TB, dir string) []string {
	t.Helper()
	root := os.Getenv("TRACEGATE_SAMPLES")
	if root == "" {
		t.Skip("TRACEGATE_SAMPLES is not set")
	}
	var paths []string
	must(t, filepath.WalkDir(filepath.Join(root, dir), func(path string, entry fs.DirEntry, err error) error {
		isMetadata := strings.HasSuffix(path, ".meta.json") || filepath.Base(path) == "rows.jsonl"
		hasTraceExtension := slices.Contains([]string{".json", ".jsonl", ".txt", ".traj", ".db"}, filepath.Ext(path))
		isTrace := hasTraceExtension && !isMetadata
		if err == nil && isTrace && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

const (
	claudeCalls = `[.[] | (., (.data.message? | objects)) | select(.type == "assistant") | .message.content[] | select(.type == "tool_use") | .id] | unique`
	codexCalls  = `[.[] | select(.type == "response_item") | .payload.type | select(endswith("_call"))]`
	geminiCalls = `[.[] | (., .messages[]?) | .toolCalls[]?.id] | unique`
	piCalls     = `[.[].message.content? | arrays[] | select(.type == "toolCall")]`
)

// sampleDirs lists each sample directory with its format and a jq program that lists a file's own
// calls.
var sampleDirs = []struct{ dir, format, calls string }{
	{"traces/claude-code", "claude-code", claudeCalls},
	{"harness-logs/claude-code", "claude-code", claudeCalls},
	{"traces/claude-code-stream", "claude-code-stream", claudeCalls},
	{"traces/codex", "codex", codexCalls},
	{"harness-logs/codex", "codex", codexCalls},
	{"traces/codex-exec", "codex-exec", `[.[].item | objects | select(.type == "command_execution" or .type == "file_change") | .id] | unique`},
	{"traces/gemini-cli", "gemini-cli", geminiCalls},
	{"harness-logs/gemini-cli", "gemini-cli", geminiCalls},
	{"harness-logs/qwen-code", "qwen-code", `[.[].message.parts[]?.functionCall | objects]`},
	{"traces/pi", "pi", piCalls},
	{"harness-logs/pi", "pi", piCalls},
	{"traces/copilot-cli", "copilot-cli", `[.[] | select(.type == "tool.execution_start")]`},
	{"traces/opencode", "opencode", `[.[].messages[].parts[] | select(.type == "tool")]`},
	{"traces/openhands", "openhands", `[.[][] | select(.source == "agent" and .action and .action != "system" and .action != "message")]`},
	{"traces/swe-agent", "swe-agent", `.[0] | .trajectory // [.history[] | select(.action)]`},
	{"traces/mini-swe-agent", "mini-swe-agent", "[.[0] | (.messages? // .)[] | select(.role == \"assistant\") | .content | scan(\"(?s)```[a-z_]*bash[a-z_]*\\\\s*\\n.*?\\n```\")]"},
	{"traces/openai-messages", "messages", `[.[0] | (.[]?.traj? // empty, .messages? // empty, [.original_response? | strings | fromjson.output.message])[] |
		select(.role == "assistant") | .tool_calls[]?, (.content | .. | strings | scan("\"keystrokes\""))]`},
}

func TestRead_SampleCallCountsMatchJQ(t *testing.T) {
	if _, err := exec.LookPath("jq"); err != nil {
		t.Skip("jq is not installed")
	}
	for _, sample := range sampleDirs {
		t.Run(sample.dir, func(t *testing.T) {
			paths, total := listSamples(t, sample.dir), 0
			for _, path := range paths {
				text, err := os.ReadFile(path)
				must(t, err)
				jq := exec.Command("jq", "--slurp", sample.calls+" | length")
				jq.Stdin = strings.NewReader(string(text))
				if filepath.Ext(path) == ".txt" {
					jq = exec.Command("jq", "--raw-input", "--null-input", "[inputs | fromjson? | objects] | "+sample.calls+" | length", path)
				}
				out, err := jq.Output()
				must(t, err)
				want, err := strconv.Atoi(strings.TrimSpace(string(out)))
				must(t, err)

				got := 0
				outcome, err := logs.Read(newSource("", string(text)), atif.NewStream(func(e *atif.Event) {
					if e.Kind == atif.ToolCall {
						got++
					} else if e.Reason == atif.Unreadable {
						t.Errorf("%s:%d is unreadable", path, e.Line)
					}
				}))
				total += got
				if err != nil || outcome.Format != sample.format || got != want {
					t.Errorf("%s: %s with %d calls, not %d: %v", path, outcome.Format, got, want, err)
				}
			}
			t.Logf("%s: %d files, %d calls", sample.dir, len(paths), total)
		})
	}
}

// loadDatabaseDump creates a database with copies copies of dump, which has the rows of OpenCode's
// three tables, and returns its path.
func loadDatabaseDump(t testing.TB, dump string, copies int) string {
	t.Helper()
	db, path := newDatabase(t, openCodeSchema)
	tx, err := db.Begin()
	must(t, err)
	for n := range copies {
		for line := range strings.Lines(dump) {
			row, err := rawjson.Parse(strings.NewReplacer(`"ses_`, `"ses_`+strconv.Itoa(n), `"msg_`, `"msg_`+strconv.Itoa(n)+"_").Replace(line))
			must(t, err)
			id, data, created := row.Get("id").Str(), row.Get("data").Raw(), row.Get("time_created").Count()
			switch row.Get("table").Str() {
			case "session":
				_, err = tx.Exec(`INSERT INTO session VALUES (?, ?, ?, '', ?)`, id, row.Get("parent_id").Str(), row.Get("directory").Str(), created)
			case "message":
				_, err = tx.Exec(`INSERT INTO message VALUES (?, ?, ?, ?)`, id, row.Get("session_id").Str(), created, data)
			case "part":
				_, err = tx.Exec(`INSERT INTO part VALUES (?, ?, ?)`, id, row.Get("message_id").Str(), data)
			}
			must(t, err)
		}
	}
	must(t, tx.Commit())
	return path
}

func TestRead_SampleDatabases(t *testing.T) {
	database := listSamples(t, "harness-logs/opencode")[0]
	dumps, _ := filepath.Glob(filepath.Join(database, "../../*/rows.jsonl"))
	for _, dump := range dumps {
		text, err := os.ReadFile(dump)
		must(t, err)
		path := loadDatabaseDump(t, string(text), 1)
		if filepath.Dir(dump) == filepath.Dir(database) {
			path = database
		}
		got, _, err := transcribe(loadSource(t, path))
		hasAllCalls := strings.Count(got, "\n  call ") == strings.Count(string(text), `"callID"`)
		isOneCompleteTrace := strings.Count(got, "\nend\n") == 1 && !strings.Contains(got, "\n  gap ")
		if err != nil || !hasAllCalls || !isOneCompleteTrace {
			t.Errorf("%s: %v\n%s", dump, err, got)
		}
	}
}

// BenchmarkRead reads each sample directory from memory. Compare a format's MB/s with ATIF's.
func BenchmarkRead(b *testing.B) {
	stream := atif.NewStream(func(*atif.Event) {})
	run := func(name string, paths []string) {
		var texts, names []string
		var size int64
		for _, path := range paths {
			text, err := os.ReadFile(path)
			must(b, err)
			if filepath.Ext(path) != ".db" {
				path = ""
			}
			if _, err := logs.DetectFormat(newSource(path, string(text))); err == nil {
				texts, names, size = append(texts, string(text)), append(names, path), size+int64(len(text))
			}
		}
		b.Run(name, func(b *testing.B) {
			b.SetBytes(size)
			b.ReportAllocs()
			for b.Loop() {
				for i, text := range texts {
					if _, err := logs.Read(newSource(names[i], text), stream); err != nil && !errors.Is(err, logs.ErrNotTrace) {
						b.Fatal(err)
					}
				}
			}
		})
	}
	run("traces/atif", listSamples(b, "traces/atif"))
	for _, sample := range sampleDirs {
		run(sample.dir, listSamples(b, sample.dir))
	}
	dump, err := os.ReadFile(filepath.Join(listSamples(b, "harness-logs/opencode")[0], "../rows.jsonl"))
	must(b, err)
	run("opencode-database", []string{loadDatabaseDump(b, string(dump), 200)})
}
