package corpustest

import (
	"fmt"
	"strings"
)

// MakeATIF returns an ATIF document that runs one command. members are additional top-level members,
// as JSON text.
func MakeATIF(command string, members ...string) string {
	return fmt.Sprintf(`{"schema_version":"ATIF-v1.7",%s"steps":[{"step_id":1,"source":"agent","message":"",`+
		`"tool_calls":[{"tool_call_id":"c","function_name":"sh","arguments":{"command":%q}}]}]}`, strings.Join(append(members, ""), ","), command)
}

// MakeContinuationRef returns the member for [MakeATIF] that names a continuation file.
func MakeContinuationRef(name string) string {
	return fmt.Sprintf(`"continued_trajectory_ref":%q`, name)
}

// MakeChatRequest returns an OpenAI chat request whose history runs commands.
func MakeChatRequest(commands ...string) string {
	messages := []string{`{"role":"user","content":"Go."}`}
	for i, command := range commands {
		messages = append(messages, fmt.Sprintf(`{"role":"assistant","tool_calls":[{"id":"c%d","type":"function","function":{"name":"sh","arguments":{"command":%q}}}]}`, i, command))
	}
	return `{"messages":[` + strings.Join(messages, ",") + "]}"
}

// MakeClaudeLog returns a Claude Code session log that runs one command.
func MakeClaudeLog(command string) string {
	return `{"type":"user","uuid":"1","parentUuid":null,"sessionId":"s","message":{"role":"user","content":"Go."}}` + "\n" +
		`{"type":"assistant","uuid":"2","parentUuid":"1","sessionId":"s","message":{"id":"m","role":"assistant","content":[` +
		`{"type":"tool_use","id":"c","name":"Bash","input":{"command":"` + command + `"}}]}}` + "\n"
}

// HarborJob is a job with one trial, whose trace has a continuation.
var HarborJob = Files{
	"job/fix__a1b2c3d/agent/trajectory.cont-1.json", MakeATIF("second"),
	"job/fix__a1b2c3d/agent/trajectory.json", MakeATIF("first", MakeContinuationRef("trajectory.cont-1.json")),
	"job/fix__a1b2c3d/verifier/reward.txt", "0.5\n",
	"job/fix__a1b2c3d/result.json", `{"task_name":"org/fix-the-build"}`,
	"job/fix__a1b2c3d/artifacts/broken.zip", "PK\x03\x04",
	"job/result.json", `{"n_total_trials":1}`,
}

// HarborJobSummary is what [ReadSummaries] returns for HarborJob.
const HarborJobSummary = "job/fix__a1b2c3d/agent/trajectory.json first+second task=fix-the-build reward=0.5"
