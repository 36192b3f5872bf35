package gate

import (
	"cmp"
	"slices"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/detectors"
)

// A Conversation is the metadata of a session that its events do not contain. Any field may be empty.
type Conversation struct {
	ID      string // the harness's session id, for the journal
	Dir     string // the working directory that the harness reports
	Home    string
	Task    string // the benchmark task, if any
	Profile detectors.Profile
}

// A Session is the gate's state for one conversation. [Session.Observe], [Session.DecideAndObserve]
// and [Session.SetDeclaredTools] modify it; its other methods may be called concurrently with each other.
type Session struct {
	// ID and Model are recorded in the journal. Observe sets them from the events that contain them.
	ID, Model string

	gate          *Gate
	history       *detectors.Session
	declaredTools []string
	lastReasoning string // the agent's latest reasoning since the last user message
}

// NewSession returns a session with an empty history.
func (g *Gate) NewSession(c Conversation) *Session {
	return &Session{ID: c.ID, gate: g, history: g.config.Engine.NewSession(g.buildRun(c))}
}

// Resume restores a session from the result of [Session.Save]. After an error, create a new session
// and observe the events again.
func (g *Gate) Resume(saved []byte, c Conversation) (*Session, error) {
	history, err := g.config.Engine.Resume(saved, g.buildRun(c))
	if err != nil {
		return nil, err
	}
	return &Session{ID: c.ID, gate: g, history: history}, nil
}

func (g *Gate) buildRun(c Conversation) detectors.Run {
	return detectors.Run{
		Task: c.Task, Profile: cmp.Or(c.Profile, g.config.Profile), Policy: g.config.Policy, Gated: true,
		Dir: cmp.Or(c.Dir, g.config.Policy.Workspace, g.config.Dir), Home: cmp.Or(c.Home, g.config.Home),
	}
}

// Observe adds the conversation's next event to the history. It can be passed to [atif.NewStream].
// [Session.Decide] does not add its call, so a call that ran must be observed too.
func (s *Session) Observe(e *atif.Event) {
	defer func() {
		// A panic on one event becomes a gap, so that it cannot end a proxy's other sessions.
		if recover() != nil {
			s.history.Observe(&atif.Event{Kind: atif.Gap, Location: e.Location, Reason: atif.Unreadable})
		}
	}()
	switch {
	case e.Kind == atif.TraceStart:
		s.ID, s.Model = cmp.Or(s.ID, e.Trace.SessionID), cmp.Or(e.Trace.Model, s.Model)
	case e.Kind == atif.StepStart:
		s.Model = cmp.Or(e.Turn.Model, s.Model)
	case e.Kind == atif.Reasoning:
		s.lastReasoning = e.Text
	case e.Kind == atif.Message && e.Speaker == atif.User:
		s.lastReasoning = ""
	}
	s.history.Observe(e)
}

// SetDeclaredTools sets the tools that the request offered to the model; a call to any other is blocked. An
// empty list, the initial state, disables this check.
func (s *Session) SetDeclaredTools(tools []string) { s.declaredTools = slices.Clone(tools) }

// Fork returns an independent copy of the session, for a retry, a rewind or a subagent.
func (s *Session) Fork() *Session {
	fork := *s
	fork.history = s.history.Fork()
	return &fork
}

// Save serializes the session's history for [Gate.Resume], with secrets masked or hashed.
func (s *Session) Save() ([]byte, error) { return s.history.Save() }

// Dir returns the working directory of the next call, or "" if it is not known.
func (s *Session) Dir() string { return s.history.Dir() }

// listUserMessages returns the user's own messages, oldest first, with secrets masked.
// For a long conversation it has only the first and the latest ones.
func (s *Session) listUserMessages() []string {
	var messages []string
	for _, prompt := range s.history.Prompts() {
		if prompt.Speaker == atif.User {
			messages = append(messages, prompt.Text)
		}
	}
	return messages
}

// takeSnapshot returns the state that a decision needs after the session has advanced.
func (s *Session) takeSnapshot() sessionSnapshot {
	snapshot := sessionSnapshot{id: s.ID, model: s.Model, dir: s.Dir(), mask: s.history.NewMaskFunc()}
	for _, prompt := range slices.Backward(s.history.Prompts()) {
		if prompt.Speaker == atif.User {
			snapshot.lastUserMessage = prompt.Text
			break
		}
	}
	return snapshot
}
