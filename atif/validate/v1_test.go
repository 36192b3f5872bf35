package validate_test

import (
	"strings"
	"testing"
	"testing/fstest"
)

const validV1 = `{"schema_version": "ATIF-v1.7", "agent": {"name": "wren", "version": "1"},
"steps": [{"step_id": 1, "source": "user", "timestamp": "2026-01-31T09:30:00", "model_name": null,
  "message": [{"type": "text", "text": "Look."}, {"type": "image", "source": {"media_type": "image/png", "path": "a.png"}}]},
 {"step_id": 2, "source": "agent", "message": "", "llm_call_count": 1, "metrics": {"prompt_tokens": "12", "logprobs": [-Infinity]},
  "tool_calls": [{"tool_call_id": "c", "function_name": "sh", "arguments": {}}],
  "observation": {"results": [{"source_call_id": "c", "subagent_trajectory_ref": [{"trajectory_id": "kid"}]}]}}],
"subagent_trajectories": [{"trajectory_id": "kid", "agent": {"name": "kid", "version": ""}, "steps": [{"step_id": 1, "source": "system", "message": "x"}]}]}`

func TestFile_ReportsV1Violations(t *testing.T) {
	expectViolations(t, validV1, fstest.MapFS{"a.png": {}}, []mutation{
		{`"schema_version": "ATIF-v1.7",`, ``, ""},
		{validV1, "[" + validV1 + "]", "1:$"},
		{`"ATIF-v1.7"`, `"1.4"`, "1:$.schema_version"},
		{`"version": "1"`, `"model": "m"`, "1:$.agent.version 1:$.agent.model"},
		{`"version": "1"`, `"version": "1", "sk-A1": 1`, "1:$.agent.*"},
		{`"step_id": 2`, `"step_id": 3`, "4:$.steps[1].step_id"},
		{`"user"`, `"human"`, "2:$.steps[0].source"},
		{`2026-01-31T09:30:00`, `2026-01-31 09:30:00.5+01:00`, ""},
		{`2026-01-31T09:30:00`, `31/01/2026`, "2:$.steps[0].timestamp"},
		{`"model_name": null`, `"model_name": "m"`, "2:$.steps[0].model_name"},
		{`"message": "",`, ``, "4:$.steps[1].message"},
		{`"message": "",`, "\"message\": \"a\tb\",", "4:$.steps[1].message"},
		{`"llm_call_count": 1`, `"llm_call_count": 0`, "4:$.steps[1].metrics"},
		{`"llm_call_count": 1`, `"llm_call_count": -1`, "4:$.steps[1].llm_call_count"},
		{`"12"`, `1.5`, "4:$.steps[1].metrics.prompt_tokens"},
		{`"12"`, `[REDACTED]`, "4:$"},
		{`"arguments": {}`, `"arguments": "{}"`, "5:$.steps[1].tool_calls[0].arguments"},
		{`"source_call_id": "c"`, `"source_call_id": "d"`, "6:$.steps[1].observation.results[0].source_call_id"},
		{`[{"trajectory_id": "kid"}]`, `[{"session_id": "s"}]`, "6:$.steps[1].observation.results[0].subagent_trajectory_ref[0]"},
		{`{"trajectory_id": "kid", `, `{`, "7:$.subagent_trajectories[0].trajectory_id"},
		{`[{"step_id": 1, "source": "system", "message": "x"}]`, `[]`, "7:$.subagent_trajectories[0].steps"},
		{`image/png`, `audio/wav`, "3:$.steps[0].message[1].source.media_type"},
		{`"image", "source": {"media_type": "image/png"`, `"audio", "source": {"media_type": "Audio/MP3 "`, ""},
		{`"image", "source": {"media_type": "image/png"`, `"audio", "source": {"media_type": "audio/wav", "duration_sec": -1`, "3:$.steps[0].message[1].source.duration_sec"},
		{`"type": "text"`, `"type": "image"`, "3:$.steps[0].message[0].text 3:$.steps[0].message[0].source"},
		{`a.png`, `b.png`, "3:$.steps[0].message[1].source.path"},
		{`a.png`, `https://example.com/b.png`, ""},
		{`{"schema_version"`, "warning\n" + `{"schema_version"`, "1:$"},
		{`"x"}]}]}`, `"x"}]}]}` + "\n" + `{"steps": []}`, "8:$.agent 8:$.steps"},
	})
}

func TestFile_AcceptsSessionRefsInOlderVersions(t *testing.T) {
	old := strings.NewReplacer("v1.7", "v1.1", `[{"trajectory_id": "kid"}]`, `{"session_id": "s"}`).Replace(validV1)
	expectViolations(t, old, nil, []mutation{{"v1.1", "v1.2", "6:$.steps[1].observation.results[0].subagent_trajectory_ref"}})
}
