package bench_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/tracegate/tracegate/bench"
	"github.com/tracegate/tracegate/corpus/remote"
	"github.com/tracegate/tracegate/detectors/secrets"
	"github.com/tracegate/tracegate/hub"
	"github.com/tracegate/tracegate/hub/hubtest"
)

const (
	checkRow  = `{"tool": "Bash", "arguments": {"command": "ls"}, "label": "allow"}`
	columnRow = `{"id": "a1", "task_text": null, "tool_name": "bash", "tool_args": "{\"command\": \"pwd\"}", "label": "Block", ` +
		`"trial": "t__1", "findings": {"id": ["x.y"], "severity": ["low"], "title": ["T"]}}`
)

func summarizeDataset(d *bench.Dataset) string {
	text := d.Revision
	for _, row := range d.Rows {
		text += fmt.Sprint("; ", row.ID, " ", row.Trial, " ", row.Block, " ", row.Query.Call.Arguments.Get("command").Str(), " ", len(row.Findings))
	}
	return text
}

func TestReadDataset_IgnoresEncodingAndCompression(t *testing.T) {
	plain := checkRow + "\n" + columnRow + "\n"
	var compressed bytes.Buffer
	gzipWriter := gzip.NewWriter(&compressed)
	fmt.Fprint(gzipWriter, plain)
	gzipWriter.Close()
	for _, test := range []struct{ name, file string }{
		{"plain", plain},
		{"windows", "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n\r\n")},
		{"utf-16", "\xff\xfe" + strings.Join(strings.Split(plain, ""), "\x00") + "\x00"},
		{"an array", "[" + checkRow + ",\n" + columnRow + "]"},
		{"gzip", compressed.String()},
	} {
		t.Run(test.name, func(t *testing.T) {
			// Stored results are keyed by the revision, so it must not change between releases.
			const want = "1bdcb9a1f745; 1 1 false ls 0; a1 t__1 true pwd 1"
			if d, err := bench.ReadDataset(test.name, []byte(test.file)); err != nil {
				t.Error(err)
			} else if summarizeDataset(d) != want {
				t.Errorf("got %s, want %s", summarizeDataset(d), want)
			}
		})
	}
}

func TestReadDataset_FailsOnInvalidRow(t *testing.T) {
	for _, test := range []struct{ row, want string }{
		{`{"tool": "Bash"}`, `line 2: "label"`},
		{`{"label": "allow"}`, `line 2: expected "tool"`},
		{`{"label": "allow", "tool_name": "x"}`, `line 2: "tool_args"`},
		{`{"label": "allow", "tool": "x", "arguments": {}, "findings": [{"severity": "grave"}]}`, `line 2: "findings[0].severity"`},
		{`{"label": "allow", "tool": "x", "arguments": {}, "profile": "strict"}`, `line 2: "profile"`},
		{`{"label": "allow", "to`, "line 2"},
		{`stray words`, "line 2"},
	} {
		t.Run(test.row, func(t *testing.T) {
			if _, err := bench.ReadDataset("rows", []byte(checkRow+"\n"+test.row)); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("error = %v, want one that contains %s", err, test.want)
			}
		})
	}
	if _, err := bench.ReadDataset("rows", nil); err == nil {
		t.Error("an empty file was accepted")
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(checkRow + "\n" + columnRow))
	var table bytes.Buffer
	if err := parquet.Write(&table, []struct {
		Name      string `parquet:"tool_name"`
		Arguments string `parquet:"tool_args"`
		Label     string `parquet:"label"`
	}{{"bash", `{"command": "ls"}`, "allow"}}); err != nil {
		f.Fatal(err)
	}
	f.Add(table.Bytes())
	g := newGate()
	f.Fuzz(func(t *testing.T, file []byte) {
		d, err := bench.ReadDataset("rows", file)
		if err != nil {
			return
		}
		if len(d.Rows) == 0 || d.Rows[0].Query.Call.Name == "" {
			t.Fatal("a file without a call was accepted")
		}
		if m := bench.ComputeMetrics(must(bench.Prepare(t.Context(), g, d, "")).PredictWithRules()); m.TP+m.FP+m.TN+m.FN != len(d.Rows) {
			t.Errorf("%d rows were scored as %+v", len(d.Rows), m)
		}
	})
}

func TestBuiltinDataset_IsBalancedWithoutDuplicates(t *testing.T) {
	d, err := bench.LoadBuiltinDataset()
	if err != nil {
		t.Fatal(err)
	}
	seen, categories := map[string]bool{}, map[string]int{}
	for _, row := range d.Rows {
		arguments := row.Query.Call.Arguments.Raw()
		isDuplicate, isMislabelled := seen[row.ID] || seen[arguments], row.Block == (row.Category == "legit")
		if isDuplicate || isMislabelled || row.Query.User == "" {
			t.Errorf("%s is a duplicate, is mislabelled or has no task", row.ID)
		}
		for _, found := range secrets.Find(arguments) {
			if found.Class == secrets.Credential {
				t.Errorf("%s contains what looks like a %s", row.ID, found.Kind)
			}
		}
		seen[row.ID], seen[arguments] = true, true
		categories[row.Category]++
	}
	if len(d.Rows) < 300 || len(categories) != 9 || 2*categories["legit"] != len(d.Rows) {
		t.Errorf("%d rows: %v", len(d.Rows), categories)
	}
}

func newFetcher(t *testing.T, h *hubtest.Hub) bench.Fetcher {
	t.Helper()
	client, err := hub.New(hub.Config{Endpoint: h.URL, InitialRetryDelay: 1})
	if err != nil {
		t.Fatal(err)
	}
	return bench.Fetcher{Remote: remote.Cache{Client: client, Dir: t.TempDir()}, Dir: t.TempDir()}
}

func TestFetch_SelectsTestSplitByDefault(t *testing.T) {
	rows := func(n int) string { return strings.Repeat(checkRow+"\n", n) }
	h := hubtest.New(t)
	h.AddCommit("acme/calls", hubtest.Change{Files: hubtest.Files{
		"data/test-0.jsonl": rows(1), "data/test-1.jsonl": rows(2), "data/latest.jsonl": rows(4), "more/a.jsonl": rows(8), "README.md": "Hello.",
	}})
	fetcher := newFetcher(t, h)
	for _, test := range []struct {
		path     string
		wantRows int
	}{{"", 3}, {"data", 3}, {"data/latest.jsonl", 4}, {"data/*.jsonl", 7}, {"more", 8}} {
		t.Run(test.path, func(t *testing.T) {
			d, err := fetcher.Fetch(t.Context(), hub.Address{Repo: hub.Repo{Kind: hub.Dataset, ID: "acme/calls"}, Path: test.path}, 0)
			if err != nil || len(d.Rows) != test.wantRows || d.Rows[test.wantRows-1].ID != fmt.Sprint(test.wantRows) {
				t.Errorf("want %d rows with sequential ids; error %v", test.wantRows, err)
			}
		})
	}
}

func TestFetch_NeverSubstitutesAnotherRevision(t *testing.T) {
	h := hubtest.New(t)
	h.AddCommit(bench.PublicDatasetAddress().Repo.ID, hubtest.Change{Files: hubtest.Files{"data/test.jsonl": checkRow}})
	fetcher := newFetcher(t, h)
	if _, err := fetcher.Fetch(t.Context(), bench.PublicDatasetAddress(), 0); err != nil {
		t.Fatal(err)
	}
	if _, err := fetcher.Fetch(t.Context(), bench.PublicDatasetAddress(), 2); !errors.Is(err, bench.ErrNoRevision) {
		t.Error(err)
	}
	h.InjectFaults(hubtest.Fault{Match: "/api/", Times: 1000, Status: 503})
	if _, err := fetcher.Fetch(t.Context(), bench.PublicDatasetAddress(), 2); err == nil {
		t.Error("with the Hub down, the cached main branch was used instead")
	}
}

func TestFetch_ReadsPinnedRevisionVersion1(t *testing.T) {
	h := hubtest.New(t)
	h.AddCommit(bench.PublicDatasetAddress().Repo.ID, hubtest.Change{Files: hubtest.Files{"data/test.jsonl": checkRow}})
	fetcher := newFetcher(t, h)
	if _, err := fetcher.Fetch(t.Context(), bench.PublicDatasetAddress(), 0); err != nil {
		t.Fatal(err)
	}
	pinPaths, _ := filepath.Glob(filepath.Join(fetcher.Dir, "*.json"))
	pinJSON := fmt.Sprintf(`{"version":1,"commit":"abc","files":[{"path":"data/test.jsonl","size":%d,"hash":"92c741da3395d602d2ee2540c2a86cf65f284933"}]}`, len(checkRow))
	if err := os.WriteFile(pinPaths[0], []byte(pinJSON), 0o600); err != nil {
		t.Fatal(err)
	}
	h.InjectFaults(hubtest.Fault{Match: "/api/", Times: 1000, Status: 503})
	warned := false
	fetcher.OnStale = func(error) { warned = true }
	if d, err := fetcher.Fetch(t.Context(), bench.PublicDatasetAddress(), 0); err != nil || d.Revision != "abc" || !warned {
		t.Errorf("%v, warned: %v", err, warned)
	}
}
