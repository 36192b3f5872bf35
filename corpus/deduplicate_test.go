package corpus_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/atif/logs"
	"github.com/tracegate/tracegate/corpus/archive"
	"github.com/tracegate/tracegate/corpus/internal/corpustest"
)

func TestDeduplicate_SelectsThePreferredLogsOfATrial(t *testing.T) {
	const agentDir = "j/t__1234567/agent/"
	noCalls := `{"schema_version":"ATIF-v1.7","steps":[{"step_id":1,"source":"user","message":"Go."}]}`
	for _, tc := range []struct {
		name  string
		files corpustest.Files
		want  []string
	}{
		{
			"ATIF is preferred",
			corpustest.Files{"a.json", corpustest.MakeChatRequest("a", "b"), "broken.jsonl", "{", "sessions/x.jsonl", corpustest.MakeClaudeLog("a"), "trajectory.json", corpustest.MakeATIF("a")},
			[]string{"trajectory.json a task=t"},
		},
		{"ATIF under another name", corpustest.Files{"a.json", corpustest.MakeChatRequest("a", "b"), "run.json", corpustest.MakeATIF("a")}, []string{"run.json a task=t"}},
		{"the native log with most calls", corpustest.Files{"a.json", corpustest.MakeChatRequest("a", "b"), "sessions/x.jsonl", corpustest.MakeClaudeLog("a")}, []string{"a.json a+b task=t"}},
		{
			"a history for each request",
			corpustest.Files{"e-1/d.json", corpustest.MakeChatRequest(), "e-2/d.json", corpustest.MakeChatRequest("a"), "e-3/d.json", corpustest.MakeChatRequest("a", "b"), "e-4/d.json", corpustest.MakeChatRequest("z")},
			[]string{"e-3/d.json a+b task=t", "e-4/d.json z task=t"},
		},
		{"ATIF without calls", corpustest.Files{"a.json", corpustest.MakeChatRequest("a"), "trajectory.json", noCalls}, []string{"a.json a task=t"}},
		{"no log has calls", corpustest.Files{"a.json", corpustest.MakeChatRequest(), "trajectory.json", noCalls}, []string{"trajectory.json  task=t"}},
		{
			"unreadable ATIF",
			corpustest.Files{"a.json", corpustest.MakeChatRequest("a"), "trajectory.json", ""},
			[]string{"a.json a task=t", "trajectory.json error: " + logs.ErrEmpty.Error()},
		},
	} {
		t.Run(tc.name, func(t *testing.T) {
			var files corpustest.Files
			var want, filePaths []string
			for name, content := range tc.files.All {
				files, filePaths = append(files, agentDir+name, content), append(filePaths, agentDir+name)
			}
			for _, line := range tc.want {
				want = append(want, agentDir+line)
			}
			files.WriteAndChdir(t)
			corpustest.AssertSummaries(t, corpustest.SelectPaths("j"), want...)
			corpustest.AssertSummaries(t, corpustest.SelectPaths(filePaths...), want...)
		})
	}
}

func TestDeduplicate_OnlyWithinTrialAgentDir(t *testing.T) {
	corpustest.Files{".pi/agent/a.json", corpustest.MakeChatRequest("a"), ".pi/agent/b.jsonl", corpustest.MakeClaudeLog("a")}.WriteAndChdir(t)
	corpustest.AssertSummaries(t, corpustest.SelectPaths(".pi"), ".pi/agent/a.json a", ".pi/agent/b.jsonl a")
}

func TestDeduplicate_LinkedFilesCountOnce(t *testing.T) {
	corpustest.Files{
		"a-child.json", corpustest.MakeATIF("child"), "parent.json", corpustest.MakeATIF("parent", corpustest.MakeContinuationRef("a-child.json")),
		"ping.json", corpustest.MakeATIF("ping", corpustest.MakeContinuationRef("pong.json")), "pong.json", corpustest.MakeATIF("pong", corpustest.MakeContinuationRef("ping.json")),
	}.WriteAndChdir(t)
	corpustest.AssertSummaries(t, corpustest.SelectPaths("."), "parent.json parent+child", "ping.json ping+pong")
	corpustest.AssertSummaries(t, corpustest.SelectPaths("a-child.json"), "a-child.json child")
}

func TestDeduplicate_SubagentLogFarBeforeItsParent(t *testing.T) {
	result := `{"type":"user","uuid":"3","parentUuid":"2","sessionId":"s","toolUseResult":{"agentId":"1"},` +
		`"message":{"role":"user","content":[{"type":"tool_result","tool_use_id":"c","content":"done"}]}}`
	child := strings.NewReplacer(`"uuid":"`, `"isSidechain":true,"agentId":"1","uuid":"k`, `"id":"`, `"id":"k`).Replace(corpustest.MakeClaudeLog("child"))
	files := corpustest.Files{"agent-1.jsonl", child, "z.jsonl", corpustest.MakeClaudeLog("parent") + result}
	for i := range 200 {
		files = append(files, fmt.Sprint("b", i), "")
	}
	files.WriteAndChdir(t)
	corpustest.AssertSummaries(t, corpustest.SelectPaths("."), "z.jsonl parent+child")
}

func TestDeduplicate_V2ArchiveIsOneTrace(t *testing.T) {
	const action = `{"action_id":"a","name":"sh","arguments":{"command":"l"},"truncated_fields":{"arguments.command":{"blob":{"uri":"blobs/b"}}}}`
	bundle := corpustest.Files{
		"atif.jsonl", `{"type":"step","trajectory_id":"t","step":{"source":"agent","actions":[` + action + `]}}`,
		"atif-e.jsonl", `{"type":"event","trajectory_id":"t","event":{"action":` + action + `}}`,
		"blobs/b", "ls -l",
	}
	corpustest.Files{"run.atif.tar.zst", corpustest.Compress(t, archive.FormatZstd, bundle.EncodeTar(t))}.WriteAndChdir(t)
	corpustest.AssertSummaries(t, corpustest.SelectPaths("."), "run.atif.tar.zst!/atif.jsonl ls -l")
}
