package replay_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/replay"
)

func TestModel_SelectsReplyByRequestHistory(t *testing.T) {
	var model replay.Model
	stream := atif.NewStream(model.Observe)
	stream.Step(atif.Turn{Speaker: atif.User})
	stream.Message(atif.Text("Go."))
	stream.Step(atif.Turn{Speaker: atif.Agent})
	stream.Reasoning("Alone in its step.")
	for _, command := range []string{"first", "second", "third"} {
		stream.Step(atif.Turn{Speaker: atif.Agent})
		stream.Call(&atif.Call{Name: "Bash", Arguments: rawjson.StringObject("command", command)})
		stream.Step(atif.Turn{Speaker: atif.Agent, Subagent: true})
		stream.Message(atif.Text("A subagent's."))
	}

	const user, agent = `{"role":"user","content":"Go."}`, `{"role":"assistant","content":"Blocked."}`
	for _, test := range []struct{ name, path, body, want string }{
		{"first request", "/v1/chat/completions", `{"messages":[` + user + `]}`, "first"},
		{"reasoning is merged", "/v1/messages", `{"stream":true,"messages":[` + user + `]}`, "Alone in its step."},
		{"one agent turn", "/v1/messages", `{"messages":[` + user + "," + agent + "," + user + `]}`, "second"},
		{"consecutive agent items", "/v1/responses", `{"input":[{"type":"reasoning"},{"type":"function_call","call_id":"c","name":"Bash"}]}`, "second"},
		{"previous response id", "/v1/responses", `{"previous_response_id":"replay_1_X","input":"Go."}`, "third"},
		{"call id past the end", "/v1beta/models/m:generateContent", `{"contents":[{"role":"model","parts":[{"functionCall":{"id":"replay_2_X"}}]}]}`, replay.EndOfTrace},
		{"token count", "/v1/messages/count_tokens", `{"messages":[]}`, "input_tokens"},
		{"invalid JSON", "/v1/messages", `{`, "invalid request"},
	} {
		t.Run(test.name, func(t *testing.T) {
			response, err := (&http.Client{Transport: &model}).Post("http://replay"+test.path, "application/json", strings.NewReader(test.body))
			if err != nil {
				t.Fatal(err)
			}
			body, _ := io.ReadAll(response.Body)
			response.Body.Close()
			if !strings.Contains(string(body), test.want) {
				t.Errorf("want %q in %s", test.want, body)
			}
		})
	}
}
