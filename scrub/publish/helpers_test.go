package publish_test

import (
	"compress/gzip"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/corpus/atomicfile"
	"github.com/tracegate/tracegate/detectors/secrets"
	"github.com/tracegate/tracegate/hub"
	"github.com/tracegate/tracegate/hub/hubtest"
	"github.com/tracegate/tracegate/scrub"
	"github.com/tracegate/tracegate/scrub/publish"
)

const (
	datasetID = "acme/traces"
	// Only a name next to it identifies this value as a secret.
	plainSecret = "Vq7rT2mXk9Lw4z"
)

type files = hubtest.Files

// A testEnv is a directory of inputs, a mock Hub, and the options for publishing one to the other.
type testEnv struct {
	testing.TB
	publish.Options
	hub *hubtest.Hub
	dir string
}

func newTestEnv(tb testing.TB, inputs files) *testEnv {
	env := &testEnv{TB: tb, hub: hubtest.New(tb), dir: tb.TempDir()}
	env.Options = publish.Options{
		Client: must(hub.New(hub.Config{Endpoint: env.hub.URL, Token: hubtest.Token, InitialRetryDelay: time.Millisecond})),
		Repo:   hub.Repo{Kind: hub.Dataset, ID: datasetID}, FingerprintDir: tb.TempDir(), Version: "0.1.0",
		Scrub: scrub.Options{Masker: secrets.NewMasker([]byte("key")), DropMedia: true},
	}
	env.writeInputs(inputs)
	return env
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (env *testEnv) writeInputs(inputs files) {
	for name, content := range inputs {
		if err := atomicfile.WriteBytes(filepath.Join(env.dir, name), 0o600, []byte(content)); err != nil {
			env.Fatal(err)
		}
	}
}

// replaceInputs switches to a new directory that contains only inputs.
func (env *testEnv) replaceInputs(inputs files) {
	env.dir = env.TempDir()
	env.writeInputs(inputs)
}

func (env *testEnv) preparePlan() (*publish.Plan, error) {
	plan, err := publish.Prepare(env.Context(), must(scrub.List(corpus.Selection{Paths: []string{env.dir}, Exclude: env.Exclude})), env.Options)
	if err == nil {
		env.Cleanup(func() { plan.Close() })
	}
	return plan, err
}

func (env *testEnv) publishInputs() (*publish.Plan, publish.Outcome) {
	env.Helper()
	plan, err := env.preparePlan()
	if err != nil {
		env.Fatal(err)
	}
	outcome, err := plan.Send(env.Context())
	if err != nil {
		env.Fatal(err)
	}
	return plan, outcome
}

func (env *testEnv) snapshotFiles() files { return env.hub.Snapshot(datasetID, "main").Files }

// listCopies returns the published paths, without the card, the manifest and the events table.
func (env *testEnv) listCopies() string {
	return strings.Join(slices.DeleteFunc(slices.Sorted(maps.Keys(env.snapshotFiles())), func(path string) bool {
		return path == "README.md" || strings.Contains(path, "tracegate-")
	}), " ")
}

// readEvents returns the whole events table as text.
func (env *testEnv) readEvents() (text string) {
	published := env.snapshotFiles()
	for _, path := range slices.Sorted(maps.Keys(published)) {
		if strings.Contains(path, "tracegate-events/") {
			text += string(must(io.ReadAll(must(gzip.NewReader(strings.NewReader(published[path]))))))
		}
	}
	return text
}

// listOmitted returns "name: reason" for each omitted input.
func (env *testEnv) listOmitted(plan *publish.Plan) (lines []string) {
	for _, file := range plan.Report.Files {
		if file.OmitReason != "" {
			lines = append(lines, fmt.Sprintf("%s: %s", strings.TrimPrefix(file.Path.String(), env.dir+string(os.PathSeparator)), file.OmitReason))
		}
	}
	return slices.Sorted(slices.Values(lines))
}

func (env *testEnv) assertNeverSent(values ...string) {
	env.Helper()
	for _, value := range values {
		for _, request := range env.hub.FindRequests("") {
			if request.Contains(value) {
				env.Errorf("%s is in %s %s", value, request.Method, request.URL)
			}
		}
		if strings.Contains(env.readEvents(), value) {
			env.Errorf("%s is in the events table", value)
		}
	}
}

func buildClaudeLog(prompt string) string {
	return fmt.Sprintf(`{"type":"user","sessionId":"s","uuid":"1","cwd":"/srv/shop","message":{"role":"user","content":%q}}
{"type":"assistant","sessionId":"s","uuid":"2","parentUuid":"1","message":{"id":"m","role":"assistant","content":[{"type":"text","text":"done"}]}}
`, prompt)
}

func buildTrajectory(command string) string {
	return fmt.Sprintf(`{
  "schema_version": "ATIF-v1.6", "session_id": "s", "agent": {"name": "x", "version": "1"},
  "steps": [
    {"step_id": 1, "source": "user", "message": "Tidy up."},
    {"step_id": 2, "source": "agent", "message": "On it.",
     "tool_calls": [{"tool_call_id": "c", "function_name": "bash", "arguments": {"command": %q}}],
     "observation": {"results": [{"source_call_id": "c", "content": "ok"}]}}
  ]
}
`, command)
}
