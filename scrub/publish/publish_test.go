package publish_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tracegate/tracegate/hub/hubtest"
	"github.com/tracegate/tracegate/scrub/publish"
)

func TestPublish_SendsNoPlantedSecret(t *testing.T) {
	token := "ghp_" + "x7Kq2Lm9Rt4Vb8Nc3Zd6Fh1Js5Wp0Ye2Ua9G"
	padding := strings.Repeat("word ", 200)
	env := newTestEnv(t, files{
		"inline.jsonl":                  buildClaudeLog(token + " and " + plainSecret),
		"basic.jsonl":                   buildClaudeLog(token + " " + padding),
		"parts.json":                    buildTrajectory(strings.Repeat(padding+token+" ", 5)),
		"home/mvoss/" + token + ".json": buildTrajectory("mail maria@northwind.dev < /home/mvoss/notes"),
		".env":                          "DB_PASSWORD=" + plainSecret,
	})
	env.hub.LFSThreshold, env.hub.PartSize = 1000, 3000
	env.publishInputs()
	env.assertNeverSent(token, plainSecret, "maria@", "mvoss")
	for _, endpoint := range []string{"/preupload/", "/commit/", "PUT"} {
		if !slices.ContainsFunc(env.hub.FindRequests(endpoint), func(request hubtest.Request) bool { return request.Contains("[GITHUB_TOKEN_") }) {
			t.Errorf("no mask is seen in %s, so a secret would not be either", endpoint)
		}
	}
}

func TestPrepare_FailsIfSecretRemains(t *testing.T) {
	env := newTestEnv(t, files{"a.jsonl": buildClaudeLog("hi"), ".env": "DB_PASSWORD=" + plainSecret})
	staging := t.TempDir()
	t.Setenv("TMPDIR", staging)
	env.OnProgress = func(stage publish.Stage, _, _ int64) {
		if copies, _ := filepath.Glob(staging + "/*/*/copies/a.jsonl"); stage == publish.Reading {
			_ = os.WriteFile(copies[0], []byte(buildClaudeLog("use "+plainSecret)), 0o600)
		}
	}
	_, err := env.preparePlan()
	if !errors.Is(err, publish.ErrSecretRemains) || strings.Contains(err.Error(), plainSecret) || len(must(os.ReadDir(staging))) > 0 {
		t.Errorf("got %v, leaving %v", err, must(os.ReadDir(staging)))
	}
}

func TestSend_RechecksVisibility(t *testing.T) {
	env := newTestEnv(t, files{"a.jsonl": buildClaudeLog("hi")})
	plan := must(env.preparePlan())
	env.hub.CreateDataset(datasetID, false)
	if _, err := plan.Send(t.Context()); !errors.Is(err, publish.ErrPublic) || len(env.hub.FindRequests("/preupload/")) > 0 {
		t.Errorf("got %v", err)
	}
}

func TestPublish_ResumesInterruptedRun(t *testing.T) {
	inputs := files{}
	for i := range 260 {
		inputs[fmt.Sprintf("%03d.jsonl", i)] = buildClaudeLog(fmt.Sprint(i))
	}
	env := newTestEnv(t, inputs)
	env.hub.InjectFaults(hubtest.Fault{Match: "/commit/", Skip: 1, Status: 401})
	if o, err := must(env.preparePlan()).Send(t.Context()); err == nil || len(o.Uploaded) != 250 || len(o.NotUploaded) != 13 {
		t.Fatalf("%v: %d uploaded, %d not", err, len(o.Uploaded), len(o.NotUploaded))
	}
	env.hub.InjectFaults(hubtest.Fault{Match: "/commit/", Status: 504, TakesEffect: true})
	_, second := env.publishInputs()
	_, third := env.publishInputs()
	if got := fmt.Sprint(len(second.Uploaded), len(third.Uploaded), env.hub.Snapshot(datasetID, "main").Commits); got != "13 0 2" {
		t.Errorf("uploads of the second and third run, and commits: %s", got)
	}
	if rows := strings.Count(env.readEvents(), "\n"); rows != 520 {
		t.Errorf("%d rows", rows)
	}
}

func TestPublish_MasksValuesFromEarlierRuns(t *testing.T) {
	env := newTestEnv(t, files{"a.jsonl": buildClaudeLog("DB_PASSWORD=" + plainSecret)})
	env.publishInputs()
	env.replaceInputs(files{"b.jsonl": buildClaudeLog("try " + plainSecret)})
	env.publishInputs()
	env.assertNeverSent(plainSecret)
	if stored := must(os.ReadFile(filepath.Join(env.FingerprintDir, "acme", "traces.json"))); strings.Contains(string(stored), plainSecret) {
		t.Error("the value is stored")
	}
}

func TestPrepare_ReportsExposureOnlyIfOldCopyHasValue(t *testing.T) {
	env := newTestEnv(t, files{"held.jsonl": buildClaudeLog("try " + plainSecret), "grew.jsonl": buildClaudeLog("hi"), plainSecret + ".jsonl": buildClaudeLog("hi")})
	env.publishInputs()
	env.writeInputs(files{"grew.jsonl": buildClaudeLog("hi") + buildClaudeLog("DB_PASSWORD="+plainSecret)})
	plan, _ := env.publishInputs()
	var got []string
	for _, e := range plan.Exposures {
		got = append(got, fmt.Sprint(e.Path[:4], e.Kinds, e.Renamed))
	}
	if diff := cmp.Diff([]string{"[SEC[PASSWORD] true", "held[PASSWORD] false"}, got); diff != "" {
		t.Error(diff)
	}
	if strings.Contains(env.readEvents()+env.snapshotFiles()["tracegate-manifest.json"], plainSecret) {
		t.Error("the table or the manifest still has the value")
	}
}

func TestPublish_KeepsEventsInSyncWithFiles(t *testing.T) {
	env := newTestEnv(t, files{"a.json": buildTrajectory("ls"), "b.jsonl": buildClaudeLog("old"), "c.jsonl": buildClaudeLog("deleted"), "d.jsonl": buildClaudeLog(plainSecret)})
	env.publishInputs()
	env.hub.AddCommit(datasetID, hubtest.Change{Delete: []string{"c.jsonl"}})
	env.replaceInputs(files{"b.jsonl": buildClaudeLog("new"), "e.jsonl": buildClaudeLog("DB_PASSWORD=" + plainSecret)})
	_, outcome := env.publishInputs()
	want := `{"file":"a.json","trace":0,"step":1,"speaker":"user","kind":"message","tool":"","text":"Tidy up."}
{"file":"a.json","trace":0,"step":2,"speaker":"agent","kind":"message","tool":"","text":"On it."}
{"file":"a.json","trace":0,"step":2,"speaker":"agent","kind":"call","tool":"bash","text":"{\"command\": \"ls\"}"}
{"file":"a.json","trace":0,"step":2,"speaker":"agent","kind":"result","tool":"bash","text":"ok"}
`
	events := env.readEvents()
	if !strings.HasPrefix(events, want) || strings.Count(events, "\n") != 10 || len(outcome.Uploaded) != 6 {
		t.Error(events, outcome.Uploaded)
	}
	if !strings.Contains(events, `"new"`) {
		t.Error("the table lacks the updated row")
	}
	for _, stale := range []string{`"old"`, "deleted", plainSecret} {
		if strings.Contains(events, stale) {
			t.Errorf("the table still contains %s", stale)
		}
	}
}

func TestPublish_KeepsLongRowIntact(t *testing.T) {
	prompt := strings.Repeat("{go on} ", 100_000)
	env := newTestEnv(t, files{"a.jsonl": buildClaudeLog(prompt)})
	env.publishInputs()
	if events := env.readEvents(); !strings.Contains(events, `"text":"`+prompt+"\"}\n"+`{"file":"a.jsonl","trace"`) || strings.Count(events, `"file"`) != 2 {
		t.Errorf("%.200s", events)
	}
}

func TestPublish_DoesNotMaskRepoDir(t *testing.T) {
	env := newTestEnv(t, files{"a.jsonl": buildClaudeLog("see /home/mvoss/shop"), "b.jsonl": buildClaudeLog("0")})
	env.RepoDir = "mvoss"
	for run := range 3 {
		env.writeInputs(files{"b.jsonl": buildClaudeLog(fmt.Sprint(run))})
		env.publishInputs()
		if strings.Count(env.readEvents(), `{"file":"mvoss/`) != 4 {
			t.Fatal(run, env.readEvents())
		}
	}
}

func TestPublish_UpdatesCardUntilEdited(t *testing.T) {
	env := newTestEnv(t, files{"a.jsonl": buildClaudeLog("DB_PASSWORD=" + plainSecret)})
	env.publishInputs()
	env.RepoDir = "more"
	env.publishInputs()
	card := env.snapshotFiles()["README.md"]
	for _, want := range []string{"2 agent traces", "| claude-code | 2 | 2 |", "| `PASSWORD` | 2 |", "- more/tracegate-events/00001.jsonl.gz", "'**/*.jsonl'"} {
		if !strings.Contains(card, want) {
			t.Errorf("no %s in\n%s", want, card)
		}
	}
	for _, edited := range []string{card + "Mine.\n", strings.Replace(card, "# traces", "# Mine", 1), "Mine.\n"} {
		env.hub.AddCommit(datasetID, hubtest.Change{Files: files{"README.md": edited}})
		env.RepoDir, env.Include = "", []string{"*.md"}
		env.writeInputs(files{"README.md": "local", "b.jsonl": buildClaudeLog(edited)})
		if plan, _ := env.publishInputs(); env.snapshotFiles()["README.md"] != edited || !plan.HasCustomCard {
			t.Errorf("the README became %s", env.snapshotFiles()["README.md"])
		}
	}
}

// The fixtures were written by version 1 of each format, and must never change.
func TestPublish_ReadsVersion1Formats(t *testing.T) {
	env := newTestEnv(t, files{"b.jsonl": buildClaudeLog("try " + plainSecret)})
	if err := os.CopyFS(env.FingerprintDir, os.DirFS("testdata/v1/memory")); err != nil {
		t.Fatal(err)
	}
	stored := files{}
	for _, name := range []string{"README.md", "a.jsonl", "tracegate-manifest.json", "tracegate-events/00001.jsonl.gz"} {
		stored[name] = string(must(os.ReadFile("testdata/v1/dataset/" + name)))
	}
	env.hub.CreateDataset(datasetID, true)
	env.hub.AddCommit(datasetID, hubtest.Change{Files: stored})
	env.publishInputs()
	env.assertNeverSent(plainSecret)
	if card := env.snapshotFiles()["README.md"]; !strings.Contains(card, "| `PASSWORD` | 2 |") || strings.Count(env.readEvents(), "\n") != 4 {
		t.Error(card, env.readEvents())
	}

	env.hub.AddCommit(datasetID, hubtest.Change{Files: files{"tracegate-manifest.json": `{"schema_version":2}`}})
	if _, err := env.preparePlan(); err == nil || !strings.Contains(err.Error(), "newer tracegate") {
		t.Errorf("got %v", err)
	}
}

func TestPrepare_RejectsInvalidOptions(t *testing.T) {
	for _, test := range []struct {
		name    string
		options publish.Options
		want    error
	}{
		{"directory outside the dataset", publish.Options{RepoDir: "../up"}, publish.ErrInvalidRepoDir},
		{"malformed glob", publish.Options{Include: []string{"a["}}, publish.ErrInvalidInclude},
	} {
		t.Run(test.name, func(t *testing.T) {
			if _, err := publish.Prepare(t.Context(), nil, test.options); !errors.Is(err, test.want) {
				t.Errorf("got %v, want %v", err, test.want)
			}
		})
	}
}
