package messages

import (
	"strings"

	"github.com/tracegate/tracegate/atif"
)

// A Conversation converts messages to events, one message at a time. The zero value is ready to
// use. It contains no text: to continue from the same point later, copy it or marshal it to JSON,
// together with the stream's Cursor.
type Conversation struct {
	// TextCalls selects the calls to parse from the text of a reply that has no structured calls. The
	// next user-role message is then their output.
	TextCalls TextCalls `json:"text_calls,omitzero"`
	// Unattended marks a run without a user after the initial prompt. Later user-role messages are the
	// harness's.
	Unattended bool `json:"unattended,omitzero"`

	// AgentActed is set once the agent has had a turn. Set it in advance if earlier turns were observed
	// elsewhere, so that a summary of them is not a gap.
	AgentActed bool `json:"acted,omitzero"`
	// InResponse is set while a Fragment would join the agent's latest step.
	InResponse bool `json:"responding,omitzero"`
	// AwaitingOutput is set while calls that were written as text have no result.
	AwaitingOutput bool `json:"awaiting,omitzero"`
}

// TextCalls is a syntax for tool calls in reply text.
type TextCalls uint8

// Each syntax includes those before it.
const (
	NoTextCalls TextCalls = iota
	TaggedCalls           // see atif.ParseTaggedCalls
	FencedCalls           // see atif.ParseFencedCommands
)

// Add emits the events of m to s. An empty Message emits none.
func (c *Conversation) Add(s *atif.Stream, m Message) {
	if m.Speaker == atif.Agent {
		c.addResponse(s, &m)
	} else {
		c.addPrompt(s, &m)
	}
	s.Usage(m.Usage.Metrics())
	if m.HasUnknownCall {
		s.Gap(atif.Unreadable, m.Line)
	}
}

// addResponse emits an agent message, in a new step unless it continues a response.
func (c *Conversation) addResponse(s *atif.Stream, m *Message) {
	if !m.Fragment || !c.InResponse || s.Speaker() != atif.Agent {
		s.Step(m.Turn)
		c.AwaitingOutput = false
	}
	c.AgentActed, c.InResponse = c.AgentActed || !m.Copied, m.Fragment
	s.Reasoning(m.Reasoning)
	s.Message(append(m.Content, m.Attachments...))
	emitCalls(s, m)
	if len(m.Calls) > 0 {
		c.AwaitingOutput = false
	} else if c.TextCalls != NoTextCalls {
		c.emitTextCalls(s, m.Content.String())
	}
	emitResults(s, m)
}

func (c *Conversation) emitTextCalls(s *atif.Stream, text string) {
	calls := atif.ParseTaggedCalls(text)
	if len(calls) == 0 && c.TextCalls == FencedCalls {
		calls = atif.ParseFencedCommands(text)
	}
	for i := range calls {
		s.Call(&calls[i])
		c.AwaitingOutput = true
	}
}

func emitCalls(s *atif.Stream, m *Message) {
	for _, call := range m.Calls {
		s.Call(&call.Call)
	}
}

func emitResults(s *atif.Stream, m *Message) {
	for _, reply := range m.Results {
		reply.InOrder = true
		s.Result(reply)
	}
}

// addPrompt emits a message that is not the agent's: its results, then its attachments, then one
// step for each run of parts with the same speaker.
func (c *Conversation) addPrompt(s *atif.Stream, m *Message) {
	if len(m.Results) > 0 {
		c.InResponse, c.AwaitingOutput = false, false
		emitResults(s, m)
	}
	if m.Speaker == atif.User && atif.IsToolOutput(m.Content.String(), c.AgentActed, c.AwaitingOutput) {
		c.InResponse, c.AwaitingOutput = false, false
		s.Result(atif.Reply{Content: append(m.Content, m.Attachments...), Line: m.Line})
		m.Content, m.Attachments = nil, nil
	}
	if len(m.Attachments) > 0 {
		c.emitStep(s, m.Turn, atif.Harness, m.Attachments)
	}
	// One message can contain the harness's context followed by the user's text.
	start, role, speaker := 0, m.Speaker, m.Speaker
	for i, part := range m.Content {
		if part.Source != nil {
			continue
		}
		if role == atif.User && isAttachmentStart(part.Text) {
			role = atif.Harness
		}
		next := c.classifySpeaker(role, part.Text)
		if i > 0 && next != speaker {
			c.emitStep(s, m.Turn, speaker, m.Content[start:i])
			start = i
		}
		speaker = next
	}
	if len(m.Content)+len(m.Calls) > 0 || speaker == atif.Summary {
		c.emitStep(s, m.Turn, speaker, m.Content[start:])
	}
	emitCalls(s, m)
}

// isAttachmentStart reports whether text is the part with which Gemini CLI or OpenCode introduces
// the files that a user mentioned.
func isAttachmentStart(text string) bool {
	return strings.HasPrefix(text, "\n--- Content from referenced files ---") ||
		strings.HasPrefix(text, "Called the Read tool with the following input")
}

// classifySpeaker returns who wrote text under role at this point of the conversation.
func (c *Conversation) classifySpeaker(role atif.Speaker, text string) atif.Speaker {
	speaker := atif.ClassifySpeaker(role, text)
	// A later system message is a reminder, and can quote files or tool output.
	isAutomatedUser := speaker == atif.User && c.Unattended
	if c.AgentActed && (speaker == atif.System || isAutomatedUser) {
		return atif.Harness
	}
	return speaker
}

// emitStep emits content as a new step of speaker.
func (c *Conversation) emitStep(s *atif.Stream, turn atif.Turn, speaker atif.Speaker, content atif.Content) {
	c.InResponse = false
	turn.Speaker = speaker
	for i := 0; i < len(content) && turn.Dir == ""; i++ {
		turn.Dir = findWorkingDir(speaker, content[i].Text)
	}
	s.Step(turn)
	s.Message(content)
	if speaker == atif.Summary && !c.AgentActed {
		s.Gap(atif.Compacted, 0)
	}
}
