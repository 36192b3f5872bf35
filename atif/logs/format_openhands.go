package logs

import (
	"cmp"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// openHandsFormat is a list of OpenHands events: actions and observations, or those of its SDK.
var openHandsFormat = logFormat{
	name: "openhands",
	matches: func(v rawjson.Value) bool {
		if v.Get("source").Kind() != rawjson.String {
			return false
		}
		isAction := v.Get("action").Exists() && v.Get("args").Exists()
		isObservation := v.Get("observation").Exists() && v.Get("extras").Exists()
		isSDKEvent := strings.HasSuffix(v.Get("kind").Str(), "Event") && v.Get("timestamp").Exists()
		return isAction || isObservation || isSDKEvent
	},
	newReader: func(s *session) recordReader { return &openHandsReader{Session: s} },
}

type openHandsReader struct {
	Session *session `json:",embed"`

	ResponseHash uint64 `json:"response,omitzero"`
}

func (r *openHandsReader) readMetadata(v rawjson.Value) atif.Trace {
	extras := v.Get("extras")
	return atif.Trace{
		SessionID: readRowID(r.Session.file.row), AgentVersion: v.Get("args").Get("openhands_version").Str(),
		Model: v.Get("tool_call_metadata").Get("model_response").Get("model").Str(),
		Dir:   cmp.Or(extras.Get("working_dir").Str(), extras.Get("metadata").Get("working_dir").Str()),
	}
}

func (r *openHandsReader) readHeaderID(rawjson.Value) string { return "" }

func (r *openHandsReader) readRecord(v rawjson.Value) {
	switch {
	case v.Get("kind").Exists():
		r.readSDKEvent(v)
	case v.Get("action").Exists():
		r.readAction(v)
	case v.Get("observation").Exists():
		r.readObservation(v)
	default:
		r.Session.checkUnknownRecord(v)
	}
}

func (r *openHandsReader) readAction(v rawjson.Value) {
	action, args, source := v.Get("action").Str(), v.Get("args"), v.Get("source").Str()
	byAgent := source != "user" && source != "environment"
	if metrics := v.Get("llm_metrics"); metrics.Exists() {
		usage := metrics.Get("accumulated_token_usage")
		r.Session.totals = messages.DecodeUsage(usage)
		r.Session.totals.Cached = usage.Get("cache_read_tokens").Count()
		r.Session.totals.CostUSD, _ = metrics.Get("accumulated_cost").Float()
	}
	switch {
	case action == "system":
		r.Session.emitText(atif.System, args.Get("content").Str(), v)
	case action == "message" && byAgent:
		r.Session.emitText(atif.Agent, args.Get("content").Str(), v)
	case action == "message":
		m := messages.Message{Speaker: atif.User, Content: atif.Text(args.Get("content").Str())}
		if source != "user" {
			m.Speaker = atif.Harness
		}
		if args.Get("image_urls").Len() > 0 {
			m.Content = append(m.Content, atif.Part{Type: "image", Source: &atif.Media{}})
		}
		r.Session.emitMessage(m, v)
	case action == "condensation":
		r.Session.emitText(atif.Summary, args.Get("summary").Str(), v)
	case action == "recall", action == "change_agent_state", action == "condensation_request", action == "null":
	case byAgent:
		r.readToolAction(action, args, v)
	}
}

// openHandsToolNames maps an action type to the name of the tool that requests it.
var openHandsToolNames = map[string]string{
	"run": "execute_bash", "run_ipython": "execute_ipython_cell", "read": "read_file", "write": "write_file",
	"edit": "str_replace_editor",
}

func (r *openHandsReader) readToolAction(action string, args, v rawjson.Value) {
	metadata := v.Get("tool_call_metadata")
	response := metadata.Get("model_response")
	reply := messages.DecodeResponse(response)[0]
	m := newResponseFragment()
	call := messages.NewCall("", cmp.Or(openHandsToolNames[action], action), args, v.Line())
	// Prefer the model's original arguments: each release transforms the action's differently.
	for _, modelCall := range reply.Calls {
		if modelCall.ID == metadata.Get("tool_call_id").Str() && !modelCall.Malformed {
			call.Name, call.Arguments = modelCall.Name, modelCall.Arguments
		}
	}
	call.ID = v.Get("id").Raw() // observations refer to it in "cause"
	r.trackResponse(response.Get("id").Str())
	if !r.Session.Conversation.InResponse {
		m.Model, m.Reasoning, m.Usage = reply.Model, reply.Reasoning, reply.Usage
	}
	m.AddContent(args.Get("thought"))
	m.AddContent(args.Get("final_thought"))
	m.Calls = []messages.Call{call}
	r.Session.emitMessage(m, v)
}

// trackResponse records responseID, so that consecutive actions of one response form one step.
func (r *openHandsReader) trackResponse(responseID string) {
	response := hashParts([]string{responseID})
	r.Session.Conversation.InResponse, r.ResponseHash = responseID != "" && response == r.ResponseHash, response
}

func (r *openHandsReader) readObservation(v rawjson.Value) {
	kind, cause, content := v.Get("observation").Str(), v.Get("cause").Raw(), v.Get("content").Str()
	switch {
	case kind == "null", kind == "agent_state_changed":
	case r.Session.stream.IsPending(cause):
		r.Session.emitResult(cause, atif.Text(content), kind == "error" || v.Get("success").Raw() == "false", v)
	case kind == "recall":
		r.Session.emitText(atif.Harness, v.Get("extras").Raw(), v)
	case kind == "condense":
		r.Session.emitText(atif.Summary, content, v)
	case v.Get("tool_call_metadata").Exists():
		r.Session.emitResult(cmp.Or(cause, "lost"), atif.Text(content), false, v)
	default:
		r.Session.emitText(atif.Harness, content, v)
	}
}

func (r *openHandsReader) readSDKEvent(v rawjson.Value) {
	id := v.Get("tool_call_id").Str()
	switch v.Get("kind").Str() {
	case "SystemPromptEvent":
		r.Session.emitText(atif.System, messages.DecodeOutput(v.Get("system_prompt").Get("text")).String(), v)
	case "MessageEvent":
		m := messages.Decode(v.Get("llm_message"))
		if m.Speaker == atif.User && v.Get("source").Str() != "user" {
			m.Speaker = atif.Harness
		}
		m.Attachments = append(m.Attachments, messages.DecodeOutput(v.Get("extended_content"))...)
		r.Session.emitMessage(m, v)
	case "ActionEvent":
		m, call := newResponseFragment(), v.Get("tool_call")
		m.Reasoning = v.Get("reasoning_content").Str()
		m.AddContent(v.Get("thought"))
		args := cmp.Or(call.Get("arguments"), call.Get("function").Get("arguments"), v.Get("action"))
		m.Calls = append(m.Calls, messages.NewCall(id, v.Get("tool_name").Str(), args, v.Line()))
		r.trackResponse(v.Get("llm_response_id").Str())
		r.Session.emitMessage(m, v)
	case "ObservationEvent":
		observation := v.Get("observation")
		output := messages.DecodeOutput(cmp.Or(observation.First("content", "output"), observation))
		r.Session.emitResult(id, output, observation.Get("is_error").Bool(), v)
	case "AgentErrorEvent", "UserRejectObservation":
		r.Session.emitResult(id, messages.DecodeOutput(v.First("error", "rejection_reason")), true, v)
	case "Condensation":
		r.Session.emitText(atif.Summary, v.Get("summary").Str(), v)
	case "ConversationStateUpdateEvent":
	default:
		r.Session.checkUnknownRecord(v)
	}
}

func (r *openHandsReader) finish() {}
