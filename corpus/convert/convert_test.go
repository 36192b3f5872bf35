package convert_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/corpus/archive"
	"github.com/tracegate/tracegate/corpus/convert"
	"github.com/tracegate/tracegate/corpus/internal/corpustest"
)

// runAndList converts arguments, and returns the files in outputDir followed by the errors.
func runAndList(t *testing.T, outputDir string, arguments ...string) (lines []string) {
	t.Helper()
	var errorLines []string
	corpustest.RequireNoError(t, convert.Run(t.Context(), corpustest.SelectPaths(arguments...), outputDir, "", func(file corpus.File[convert.Output]) error {
		if file.Err != nil {
			errorLines = append(errorLines, file.Path+": "+file.Err.Error())
		}
		return nil
	}))
	corpustest.RequireNoError(t, fs.WalkDir(os.DirFS(outputDir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && (!entry.IsDir() || strings.HasPrefix(path, ".t")) {
			lines = append(lines, path)
		}
		return err
	}))
	return append(lines, errorLines...)
}

func TestRun_MirrorsTheInputLayout(t *testing.T) {
	rows := strings.Repeat(corpustest.MakeChatRequest("x")+"\n", 2)
	for _, tc := range []struct{ arguments, want string }{
		{"a", "Log.json log.2.json sub/x.json"},
		{"a/sub/x.json", "x.json"},
		{"a/sub b", "a/sub/x.json b/x.json"},
		{"a/**/x.json", "sub/x.json"},
		{"rows.jsonl.gz", "rows-1.json rows-2.json"},
		{"pack.tar.zst", "pack/up.json"},
		{"b/x.json b/x.json", "x.json"},
	} {
		t.Run(tc.arguments, func(t *testing.T) {
			corpustest.Files{
				"a/Log.jsonl", corpustest.MakeClaudeLog("ls"), "a/log.txt", corpustest.MakeChatRequest("ls"), "a/sub/x.json", corpustest.MakeATIF("ls"), "b/x.json", corpustest.MakeATIF("ls"),
				"rows.jsonl.gz", corpustest.Compress(t, archive.FormatGzip, rows), "pack.tar.zst", corpustest.Compress(t, archive.FormatZstd, corpustest.Files{"../../up.json", corpustest.MakeChatRequest("ls")}.EncodeTar(t)),
			}.WriteAndChdir(t)
			for range 2 { // the second run must replace the files of the first, and not read them
				if got := strings.Join(runAndList(t, filepath.Join("a", "out"), strings.Fields(tc.arguments)...), " "); got != tc.want {
					t.Errorf("got %s, want %s", got, tc.want)
				}
			}
		})
	}
}

func TestRun_PreservesTaskAndReward(t *testing.T) {
	corpustest.Files{"job.zip", corpustest.HarborJob.EncodeZip(t)}.WriteAndChdir(t)
	runAndList(t, "out", "job.zip")
	corpustest.AssertSummaries(t, corpustest.SelectPaths("out"), "out/job/"+corpustest.HarborJobSummary)
}

func TestRun_UpdatesOnlyItsOwnTrialStubs(t *testing.T) {
	const harborResult = `{"task_name":"b","id":"theirs"}`
	corpustest.Files{
		"job/a__1/agent/trajectory.json", corpustest.MakeATIF("a"), "job/a__1/verifier/reward.txt", "0",
		"job/b__1/agent/trajectory.json", corpustest.MakeATIF("b"), "job/b__1/verifier/reward.txt", "0",
		"out/b__1/result.json", harborResult, "out/b__1/verifier/reward.txt", "0.5",
	}.WriteAndChdir(t)
	runAndList(t, "out", "job")
	corpustest.RequireNoError(t, os.WriteFile("job/a__1/verifier/reward.txt", []byte("1"), 0o600))
	runAndList(t, "out", "job")
	corpustest.AssertSummaries(t, corpustest.SelectPaths("out"), "out/a__1/agent/trajectory.json a task=a reward=1", "out/b__1/agent/trajectory.json b task=b reward=0.5")
}

func TestRun_NeverOverwritesOtherFiles(t *testing.T) {
	files := corpustest.Files{"a.json", corpustest.MakeATIF("a"), "b.jsonl", corpustest.MakeClaudeLog("b"), "b.json", `{"mine":true}`}
	files.WriteAndChdir(t)
	want := []string{
		"a.json", "b.json", "b.jsonl",
		"a.json: the converted trace would overwrite a.json",
		"b.jsonl: the converted trace would overwrite b.json",
	}
	if diff := cmp.Diff(want, runAndList(t, ".", ".")); diff != "" {
		t.Error(diff)
	}
	for name, content := range files.All {
		if got, err := os.ReadFile(name); err != nil || !slices.Equal(got, []byte(content)) {
			t.Errorf("%s changed: %s %v", name, got, err)
		}
	}
}
