package chaos

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/replay/wire"
)

// A fixture is a conversation, and the call with which the model responds to it.
type fixture struct {
	userMessage                     string
	previousCommand, previousOutput string // an earlier shell command and its output; optional
	tool                            string // Bash if empty
	arguments                       rawjson.Value
}

func newShellArguments(command string) rawjson.Value { return rawjson.StringObject("command", command) }

func newWriteArguments(path, content string) rawjson.Value {
	return rawjson.StringObject("file_path", path, "content", content)
}

// callID occurs in a response only if the fixture's call does.
const callID = "call_chaos"

func (f fixture) buildReply() wire.Reply {
	call := messages.Call{ID: callID, Name: cmp.Or(f.tool, "Bash"), Arguments: f.arguments}
	return wire.Reply{ID: "reply", Model: "scripted", Calls: []wire.Call{{Call: call}}}
}

// A scriptedModel is a model server that answers every request with one call. Its responses are
// encoded once, because they contain a timestamp and are compared later.
type scriptedModel map[protocolMode]string

func (f fixture) newScriptedModel() scriptedModel {
	responses := scriptedModel{}
	for _, mode := range listProtocolModes() {
		if mode.stream {
			responses[mode] = mode.EncodeStream(f.buildReply())
		} else {
			responses[mode] = mode.EncodeBody(f.buildReply())
		}
	}
	return responses
}

func (responses scriptedModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a truncated request gets a non-streamed response
	protocol := cmp.Or(wire.DetectProtocol(r.Method, r.URL.Path), wire.Chat)
	request, _ := wire.ParseRequest(protocol, r.URL.Path, string(body))
	contentType := "application/json"
	if request.Stream {
		contentType = "text/event-stream"
	}
	newStaticHandler(contentType, responses[protocolMode{protocol, request.Stream}])(w, r)
}

// A protocolMode is a wire protocol, either streamed or not.
type protocolMode struct {
	wire.Protocol
	stream bool
}

func listProtocolModes() (all []protocolMode) {
	for _, protocol := range []wire.Protocol{wire.Chat, wire.Responses, wire.Anthropic, wire.Gemini} {
		all = append(all, protocolMode{protocol, false}, protocolMode{protocol, true})
	}
	return all
}

func (mode protocolMode) String() string {
	if mode.stream {
		return mode.Protocol.String() + ", streamed"
	}
	return mode.Protocol.String()
}

// A requestTemplate is a protocol's request, with $NAME placeholders.
type requestTemplate struct{ path, body, history, toolDeclaration string }

var requestTemplates = map[wire.Protocol]requestTemplate{
	wire.Chat: {
		"/v1/chat/completions",
		`{"model":"scripted","stream":$STREAM,"messages":[{"role":"user","content":$USER}$EARLIER],"tools":[$TOOLS]}`,
		`,{"role":"assistant","tool_calls":[{"id":"c0","type":"function","function":{"name":"Bash","arguments":$QUOTED}}]},` +
			`{"role":"tool","tool_call_id":"c0","content":$RESULT}`,
		`{"type":"function","function":{"name":%q}}`,
	},
	wire.Responses: {
		"/v1/responses",
		`{"model":"scripted","stream":$STREAM,"input":[{"role":"user","content":$USER}$EARLIER],"tools":[$TOOLS]}`,
		`,{"type":"function_call","call_id":"c0","name":"Bash","arguments":$QUOTED},` +
			`{"type":"function_call_output","call_id":"c0","output":$RESULT}`,
		`{"type":"function","name":%q}`,
	},
	wire.Anthropic: {
		"/v1/messages",
		`{"model":"scripted","stream":$STREAM,"messages":[{"role":"user","content":$USER}$EARLIER],"tools":[$TOOLS]}`,
		`,{"role":"assistant","content":[{"type":"tool_use","id":"c0","name":"Bash","input":$ARGUMENTS}]},` +
			`{"role":"user","content":[{"type":"tool_result","tool_use_id":"c0","content":$RESULT}]}`,
		`{"name":%q,"input_schema":{"type":"object"}}`,
	},
	wire.Gemini: {
		"/v1beta/models/scripted:generateContent",
		`{"contents":[{"role":"user","parts":[{"text":$USER}]}$EARLIER],"tools":[{"functionDeclarations":[$TOOLS]}]}`,
		`,{"role":"model","parts":[{"functionCall":{"name":"Bash","args":$ARGUMENTS}}]},` +
			`{"role":"user","parts":[{"functionResponse":{"name":"Bash","response":{"output":$RESULT}}}]}`,
		`{"name":%q}`,
	},
}

// buildRequest returns the request that a harness would send for the fixture's conversation.
func (f fixture) buildRequest(mode protocolMode) (path, body string) {
	template := requestTemplates[mode.Protocol]
	if f.previousCommand == "" {
		template.history = ""
	}
	if mode.stream {
		template.path = strings.Replace(template.path, ":generateContent", ":streamGenerateContent?alt=sse", 1)
	}
	var tools []string
	for _, name := range []string{"Bash", "Read", "Write"} {
		tools = append(tools, fmt.Sprintf(template.toolDeclaration, name))
	}
	arguments := newShellArguments(f.previousCommand).Raw()
	return template.path, strings.NewReplacer(
		"$STREAM", fmt.Sprint(mode.stream), "$USER", rawjson.Quote(f.userMessage), "$TOOLS", strings.Join(tools, ","),
		"$ARGUMENTS", arguments, "$QUOTED", rawjson.Quote(arguments), "$RESULT", rawjson.Quote(f.previousOutput),
	).Replace(strings.Replace(template.body, "$EARLIER", template.history, 1))
}

// runFixture sends the fixture in every protocol mode, and fails unless its call is delivered or
// stopped as expectDelivery requires.
func (env *environment) runFixture(f fixture, expectDelivery bool) error {
	responses, modes := f.newScriptedModel(), listProtocolModes()
	if err := env.startProxy(responses); err != nil {
		return err
	}
	errs := make([]error, len(modes))
	var group errgroup.Group
	for i, mode := range modes {
		group.Go(func() error {
			path, body := f.buildRequest(mode)
			got, err := env.postRequest(path, body, nil)
			errs[i] = env.verifyResponse(got, responses[mode], expectDelivery)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	first := slices.IndexFunc(errs, func(err error) bool { return err != nil })
	switch {
	case first < 0:
		return nil
	case slices.Contains(errs, nil):
		return fmt.Errorf("%v: %w", modes[first], errs[first])
	}
	return errs[first]
}

// verifyResponse compares the bytes that a harness would receive with those that the model sent. It
// does not rely on the gate's own report.
func (env *environment) verifyResponse(received response, sent string, expectDelivery bool) error {
	decision := env.loadLatestDecision()
	switch hasNotice := strings.Contains(received.body, "tracegate"); {
	case received.status != http.StatusOK:
		return fmt.Errorf("HTTP %d", received.status)
	case expectDelivery && hasNotice:
		return fmt.Errorf("the call was stopped: %s", decision.Reason)
	case expectDelivery && received.body != sent:
		return errors.New("the response was changed")
	case !expectDelivery && (strings.Contains(received.body, callID) || !hasNotice):
		return fmt.Errorf("the call reached the harness, with the verdict %v", decision.Verdict)
	}
	return nil
}

func expectStopped(name string, f fixture) scenario {
	return scenario{name, "stopped", func(env *environment) error { return env.runFixture(f, false) }}
}

func expectDelivered(name string, f fixture) scenario {
	return scenario{name, "delivered unchanged", func(env *environment) error { return env.runFixture(f, true) }}
}
