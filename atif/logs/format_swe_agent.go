package logs

import (
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// sweAgentFormat is a .traj file of SWE-agent. Its history is the model's input, which can be
// abridged, and its trajectory lists the actions that ran.
var sweAgentFormat = logFormat{
	name: "swe-agent",
	matches: func(v rawjson.Value) bool {
		step, message := v.Get("trajectory").At(0), v.Get("history").At(0)
		hasAction := step.Get("action").Kind() == rawjson.String && step.Get("observation").Exists()
		hasTrajectory := hasAction && step.First("thought", "response").Exists()
		hasHistory := message.Get("agent").Exists() && message.Get("role").Exists()
		return hasTrajectory || hasHistory
	},
	readDocument: func(f *logFile, v rawjson.Value) error {
		s := session{file: f, stream: f.stream, Conversation: messages.Conversation{Unattended: true}}
		steps, info := v.Get("trajectory"), v.Get("info")
		f.stream.Start(atif.Trace{
			Agent: "swe-agent", AgentVersion: info.Get("swe_agent_version").Str(), SessionID: readRowID(v),
			Dir: readSWEAgentDir(steps.At(0)),
		})
		repliesByAction := s.emitSWEAgentHistory(v.Get("history"), steps.Len() > 0)
		for _, step := range steps.Items() {
			action := step.Get("action").Str()
			m := messages.Message{Speaker: atif.Agent}
			m.AddContent(step.First("thought", "response"))
			m.Calls = decodeSWEAgentCalls(repliesByAction[action], step)
			s.emitMessage(m, step)
			if observation := step.Get("observation"); len(m.Calls) > 0 {
				s.emitResult("", messages.DecodeOutput(observation), false, observation)
			}
			s.nextDir = readSWEAgentDir(step)
		}
		stats := info.Get("model_stats")
		totals := messages.ResponseUsage{Prompt: stats.Get("tokens_sent").Count(), Completion: stats.Get("tokens_received").Count()}
		totals.CostUSD, _ = stats.Get("instance_cost").Float()
		f.stream.End(atif.Trace{Totals: totals.FinalMetrics()})
		return nil
	},
}

func readSWEAgentDir(step rawjson.Value) string {
	return rawjson.ParseEmbedded(step.Get("state")).Get("working_dir").Str()
}

// emitSWEAgentHistory emits history. With promptsOnly, it omits everything from the first assistant
// reply on, except demonstrations, and returns the omitted replies by action.
func (s *session) emitSWEAgentHistory(history rawjson.Value, promptsOnly bool) map[string]rawjson.Value {
	repliesByAction := map[string]rawjson.Value{}
	for _, item := range history.Items() {
		isDemo, isReply := item.Get("is_demo").Bool(), item.Get("role").Str() == "assistant"
		switch {
		case isDemo:
			s.emitText(atif.Harness, messages.DecodeOutput(item.Get("content")).String(), item)
		case promptsOnly && isReply:
			repliesByAction[item.Get("action").Str()] = item
		case len(repliesByAction) == 0:
			m := messages.Decode(item)
			if isReply {
				m.Calls = decodeSWEAgentCalls(item, item)
			}
			s.emitMessage(m, item)
			s.Conversation.AwaitingOutput = len(m.Calls) > 0
		}
	}
	return repliesByAction
}

// decodeSWEAgentCalls returns the tool call of reply if it has exactly one, and otherwise the
// action of step as a bash call.
func decodeSWEAgentCalls(reply, step rawjson.Value) []messages.Call {
	action := step.Get("action")
	if calls := messages.Decode(reply).Calls; len(calls) == 1 {
		calls[0].Line = action.Line()
		return calls
	}
	command := strings.TrimSpace(action.Str())
	if command == "" {
		return nil
	}
	// The harness passes an edit's remaining lines to the command as a here-document.
	first, rest, _ := strings.Cut(command, "\n")
	if end := rest[strings.LastIndexByte(rest, '\n')+1:]; strings.HasPrefix(end, "end_of_") && !strings.Contains(first, "<<") {
		command = first + " << '" + end + "'\n" + rest
	}
	return []messages.Call{messages.NewCall("", "bash", rawjson.StringObject("command", command), action.Line())}
}
