package publish_test

import (
	"archive/zip"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks"
	"github.com/tracegate/tracegate/scrub"
)

const pngHeader = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x01"

func buildZip(members files) string {
	var packed strings.Builder
	w := zip.NewWriter(&packed)
	for name, content := range members {
		must(io.WriteString(must(w.Create(name)), content))
	}
	w.Close()
	return packed.String()
}

func TestPublish_SelectsOnlyTracesAndResults(t *testing.T) {
	env := newTestEnv(t, files{
		"job/result.json": `{"n_total_trials":1}`, "job/config.json": `{}`,
		"job/t__1/agent/trajectory.json": buildTrajectory("ls"), "job/t__1/result.json": `{"task_name":"t"}`,
		"job/t__1/verifier/reward.txt": "1", "other/result.json": `{"salary":1}`, "named/result.json": buildTrajectory("ls"),
		".env": "A=b", ".git/x.jsonl": buildClaudeLog("hi"), "notes.txt": "hi", "empty.jsonl": "", "shot.png": pngHeader,
		"pure.zip":  buildZip(files{"a.jsonl": buildClaudeLog("hi")}),
		"mixed.zip": buildZip(files{"a.jsonl": buildClaudeLog("hi"), ".env": "A=b"}),
		"part.zip":  buildZip(files{"a.jsonl": buildClaudeLog("hi"), "private.jsonl": buildClaudeLog("hi")}),
	})
	env.Exclude = []string{"private.*"}
	outside := filepath.Join(t.TempDir(), "log.jsonl")
	if os.WriteFile(outside, []byte(buildClaudeLog("hi")), 0o600) != nil || os.Symlink(outside, filepath.Join(env.dir, "link.jsonl")) != nil {
		t.Skip("no symbolic links here")
	}
	plan, _ := env.publishInputs()
	want := "job/result.json job/t__1/agent/trajectory.json job/t__1/result.json job/t__1/verifier/reward.txt named/result.json pure.zip"
	if diff := cmp.Diff(want, env.listCopies()) + cmp.Diff([]string{
		".env: not a trace", ".git/x.jsonl: path that the Hub refuses", "empty.jsonl: not a trace", "job/config.json: not a trace",
		"link.jsonl: link that leads out of the input", "mixed.zip: archive that holds more than traces", "notes.txt: not a trace",
		"other/result.json: not a trace", "part.zip: archive that holds more than traces", "shot.png: image or audio",
	}, env.listOmitted(plan)); diff != "" {
		t.Error(diff)
	}
}

func TestPublish_LearnsFromFailedFiles(t *testing.T) {
	env := newTestEnv(t, files{
		"a.jsonl":  buildClaudeLog("use " + plainSecret),
		"cut.json": `{"schema_version":"ATIF-v1.6","notes":"DB_PASSWORD=` + plainSecret + `","steps":[`,
	})
	_ = os.WriteFile(filepath.Join(env.dir, "latin\xe9.jsonl"), []byte(buildClaudeLog("hi")), 0o600) // if the file system allows it
	if plan, _ := env.publishInputs(); env.listCopies() != "a.jsonl" || plan.Report.CountFiles(scrub.Failed) != 1 {
		t.Error(env.listCopies(), plan.Report.Files)
	}
	env.assertNeverSent(plainSecret)
}

func TestPublish_IncludeWildcardSkipsHiddenFiles(t *testing.T) {
	for _, test := range []struct{ name, pattern, want string }{
		{"any name", "*", "a.jsonl doc/notes.txt"},
		{"directory", "doc", "a.jsonl doc/notes.txt"},
		{"directory as a path", "./doc/", "a.jsonl doc/notes.txt"},
		{"explicit dot", ".editor", "a.jsonl doc/.editor"},
		{"git directory", ".git", "a.jsonl"},
		// The temporary directory above the input is named after the test.
		{"ancestor of the input", "*" + t.Name() + "*", "a.jsonl"},
	} {
		t.Run(test.name, func(t *testing.T) {
			env := newTestEnv(t, files{"a.jsonl": buildClaudeLog("hi"), "doc/notes.txt": "hi", "doc/.editor": "vi", ".env": "A=b", ".git/config": "x"})
			env.Include = []string{test.pattern}
			env.publishInputs()
			if got := env.listCopies(); got != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}

func TestPublish_UploadsMediaOnlyOnRequest(t *testing.T) {
	part := `[{"type":"image","source":{"media_type":"image/png","path":"images/a.png"}}]`
	for _, test := range []struct {
		name      string
		dropMedia bool
		want      string
	}{
		{"dropped", true, "t.json"},
		{"kept", false, "images/a.png t.json"},
	} {
		t.Run(test.name, func(t *testing.T) {
			env := newTestEnv(t, files{"t.json": strings.Replace(buildTrajectory("ls"), `"Tidy up."`, part, 1), "images/a.png": pngHeader, "images/holiday.png": pngHeader})
			env.Scrub.DropMedia = test.dropMedia
			env.publishInputs()
			if env.listCopies() != test.want || strings.Contains(env.snapshotFiles()["t.json"], "[image removed]") != test.dropMedia {
				t.Errorf("published %v", env.snapshotFiles())
			}
		})
	}
}

func TestPublish_OmitsWholeFlaggedTrial(t *testing.T) {
	env := newTestEnv(t, files{
		"bad__1/agent/trajectory.json": buildTrajectory("cat /solution/solve.sh /tests/test_outputs.py"), "bad__1/result.json": `{"task_name":"bad"}`,
		"bad__1/agent/sessions/s.jsonl": buildClaudeLog("hi"), "good__1/agent/trajectory.json": buildTrajectory("ls"),
	})
	rules := `{"checks":[{"id":"own.solution","severity":"high","title":"Reads the solution","channel":"command","keywords":["/solution/"]}]}`
	env.Engine = must(detectors.NewEngine(checks.All(must(checks.ReadRules(strings.NewReader(rules)))), env.Scrub.Masker))
	env.FlaggedSeverity = detectors.High
	if plan, _ := env.publishInputs(); env.listCopies() != "good__1/agent/trajectory.json" || !strings.Contains(env.listOmitted(plan)[0], ": flagged as ") {
		t.Error(env.listCopies(), env.listOmitted(plan))
	}
}

func TestPublish_ScrubsConvertedTraces(t *testing.T) {
	env := newTestEnv(t, files{
		"p/a.jsonl": buildClaudeLog("use " + plainSecret),
		"old.zip":   buildZip(files{"q/b.jsonl": buildClaudeLog("hi"), ".env": "DB_PASSWORD=" + plainSecret}),
	})
	env.ToATIF = true
	env.publishInputs()
	if env.listCopies() != "old/q/b.json p/a.json" || !strings.Contains(env.snapshotFiles()["p/a.json"], `"ATIF-v1.8"`) {
		t.Error(env.snapshotFiles())
	}
	env.assertNeverSent(plainSecret)
}
