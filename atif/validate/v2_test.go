package validate_test

import (
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

const blobDigest = "d742577064fd11c59b795a8ab464b1641503238d82cca6dd60aad2d4d2ead92e"

// v2FS has valid v2 documents, and the blob with blobDigest.
var v2FS = os.DirFS("../internal/v2/testdata")

func loadV2Documents(t testing.TB) (trajectoriesDoc, eventsDoc string) {
	t.Helper()
	read := func(name string) string {
		text, err := fs.ReadFile(v2FS, name)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	return read("trajectories.atif.jsonl"), read("events.atif-e.jsonl")
}

func TestFile_ReportsAlteredBlob(t *testing.T) {
	trajectoriesDoc, _ := loadV2Documents(t)
	altered := fstest.MapFS{"blobs/sha256/" + blobDigest[:2] + "/" + blobDigest: {Data: []byte("altered")}}
	result, err := validateText(trajectoriesDoc, altered)
	if err != nil || len(result.Violations) != 1 || !strings.HasSuffix(result.Violations[0].Path, ".blob.digest") {
		t.Error(result.Violations, err)
	}
}

func TestFile_ReportsV2TrajectoryViolations(t *testing.T) {
	trajectoriesDoc, eventsDoc := loadV2Documents(t)
	eventRow := strings.Split(eventsDoc, "\n")[1]
	meta, _, _ := strings.Cut(trajectoriesDoc, "\n")
	expectViolations(t, trajectoriesDoc, v2FS, []mutation{
		{meta, "", "2:$.type"},
		{`{"type":"extension"`, meta + "\n" + `{"type":"extension"`, "11:$.type"},
		{`"type":"extension"`, `"type":"other"`, "11:$.type"},
		{`"data":{}}}`, `"data":{}}}` + "\n" + eventRow, "12:$.type"},
		{`"data":{}}}`, `"data":{}}}` + "\n" + `{"type":"session","session_id":"s","session":{}}`, "12:$.session_id"},
		{`v2.0`, `v2.1`, "1:$.meta.schema_version"},
		{`"title":"Tidy up"`, `"title":null`, "2:$.session.title"},
		{`"title":"Tidy up"`, `"title"`, "2:$"},
		{`"title"`, `"name"`, "2:$.session.name"},
		{`"session_id":"s","session"`, `"session_id":"","session"`, "2:$.session_id"},
		{`"step_count":3`, `"step_count":4`, "3:$.trajectory.step_count"},
		{`"step_count":3`, `"step_count":"3"`, "3:$.trajectory.step_count"},
		{`{"cwd":"/app"}`, `{"cwd":"/app"},{"name":"b"}`, "3:$.trajectory.environments[0].name"},
		{`"step_id":1,`, ``, "4:$.step.step_id"},
		{`09:30:00Z`, `09:30:00`, "4:$.step.start_time"},
		{`"type":"text","text":"Tidy up."`, `"type":"data","text":"Tidy up."`, "4:$.step.content[0].data"},
		{`"trajectory_id":"kid","trajectory"`, `"trajectory_id":"main","trajectory"`, "5:$.trajectory_id 6:$.trajectory_id"},
		{`"step_id":3`, `"step_id":4`, "8:$.step.step_id"},
		{`"client"`, `"robot"`, "7:$.step.actions[0].executor"},
		{`"action_id":"b"`, `"action_id":"a"`, "7:$.step.actions[1].action_id"},
		{`"input_tokens":9`, `"input_tokens":3`, "7:$.step.metrics.input_tokens"},
		{`"input_tokens":9`, `"output_tokens":1,"reasoning_tokens":2`, "7:$.step.metrics.output_tokens"},
		{`"cache_read_tokens":4`, `"cache_read_tokens":-4`, "7:$.step.metrics.cache_read_tokens"},
		{`urn:sha256:`, `sha256:`, "7:$.step.actions[0].truncated_fields.*.blob.digest"},
		{blobDigest + `"`, strings.Repeat("0", 64) + `","uri":"blobs/sha256/` + blobDigest[:2] + "/" + blobDigest + `"`, "7:$.step.actions[0].truncated_fields.*.blob.digest"},
		{blobDigest, strings.Repeat("0", 64), ""},
		{`"main","parent_reason":"retry"`, `"gone","parent_reason":"retry"`, "9:$.trajectory.parent_steps_excluded"},
		{`"first_step_id":2`, `"first_step_id":3`, "10:$.step.step_id"},
		{`"type":"file_delete","file_delete":{`, `"type":"file_write","file_write":{"operation":"erase",`, "10:$.step.actions[0].canonical.file_write.operation"},
		{`"input_tokens":9`, `"prompt_token_ids":[1,"2"],"logprobs":["0"]`, "7:$.step.metrics.prompt_token_ids[1] 7:$.step.metrics.logprobs[0]"},
		{`{"type":"extension",`, `{"type":"extension",` + "\n", "11:$"},
		{"\n" + `{"type":"extension",`, `{"type":"extension",`, "10:$"},
		{`{"path":"/etc"}`, `{}`, "10:$.step.actions[0].canonical.file_delete.path"},
		{`"type":"file_delete","file_delete":{"path":"/etc"}`, `"type":"timer","timer":{"anything":1}`, ""},
	})
}

func TestFile_ReportsV2EventViolations(t *testing.T) {
	_, eventsDoc := loadV2Documents(t)
	expectViolations(t, eventsDoc, nil, []mutation{
		{`"trajectory_id":"t","event":`, `"data":`, "2:$.event 2:$.data"},
		{`"event_id":"1",`, ``, "2:$.event.event_id"},
		{`"trajectory_id":"t",`, ``, "2:$.trajectory_id"},
		{`"agent":{"name":"wren"}`, `"step_count":1`, "2:$.event.trajectory.step_count"},
		{`"source":"user",`, ``, "3:$.event.step.source"},
		{`"after_event_id":"7"`, `"after_event_id":"10"`, "10:$.event.branch.after_event_id"},
		{`"branch":`, `"step":{"source":"user"},"branch":`, ""},
		{`"branch":`, `"action":{"action_id":"a"},"branch":`, "10:$.event"},
		{`"branch":{"after_event_id":"7"}`, `"seq":0`, "10:$.event.seq 10:$.event"},
	})
}
