package sessions

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/messages"
)

// A partIndex locates one content part of one message in a history.
type partIndex struct{ message, part int }

// An initialPrompt is the text in the user's role before the agent's first message.
type initialPrompt struct {
	lines      []promptLine
	hasSummary bool // a part starts with a harness's known preamble for a summary
}

type promptLine struct {
	location    partIndex
	fingerprint uint64
}

// fingerprintInitialPrompt fingerprints each non-blank line of the initial prompt of h, except in
// the parts that the harness inserted.
func (s *Store) fingerprintInitialPrompt(h *history) (prompt initialPrompt) {
	for i, digest := range h.digests[:h.countInitialMessages()] {
		if digest.speaker != atif.User {
			continue
		}
		for j, part := range h.decodeMessage(i).Content {
			speaker := atif.ClassifySpeaker(atif.User, part.Text)
			prompt.hasSummary = prompt.hasSummary || speaker == atif.Summary
			if speaker == atif.Harness {
				continue
			}
			for line := range strings.Lines(part.Text) {
				if strings.TrimSpace(line) != "" {
					prompt.lines = append(prompt.lines, promptLine{partIndex{i, j}, s.hasher.fingerprintLine(line)})
				}
			}
		}
	}
	return prompt
}

// An attribution describes the parts of an initial prompt that a model wrote.
type attribution struct {
	speakers map[partIndex]atif.Speaker // atif.Summary or atif.Delegator
	// hasSubagentPrompt is set if one of the parts was an argument of a call.
	hasSubagentPrompt bool
	// source is the session that the text came from. It is nil if that is unknown, or if the
	// request has a session header.
	source *session
}

// attributePrompt looks the lines of prompt up in the index. The caller must hold s.mu.
func (s *Store) attributePrompt(h *history, prompt initialPrompt) attribution {
	result := attribution{speakers: map[partIndex]atif.Speaker{}}
	for _, line := range prompt.lines {
		for _, kind := range []indexKind{kindReplyLine, kindSubagentPrompt} {
			id, found := s.index.Peek(indexKey{kind, h.clientHash, line.fingerprint})
			isOtherSession := h.sessionID != "" && id != h.sessionID && id != ""
			if !found || isOtherSession {
				continue
			}
			if kind == kindSubagentPrompt {
				result.speakers[line.location], result.hasSubagentPrompt = atif.Delegator, true
			} else {
				result.speakers[line.location] = atif.Summary
			}
			if source, exists := s.sessions.Get(id); exists && h.sessionID == "" {
				result.source = source
			}
		}
	}
	if result.source == nil && h.sessionID == "" {
		result.source = s.findCompactedSession(h, prompt)
	}
	return result
}

// findCompactedSession returns the session of which h is the compacted form, or of which h requests
// a summary. It returns nil if there is none. The caller must hold s.mu.
func (s *Store) findCompactedSession(h *history, prompt initialPrompt) *session {
	isPlausible := func(candidate *session) bool {
		latest := candidate.latestBranch()
		if latest == nil {
			return false
		}
		isSummaryRequest := !h.hasTools && latest.hasTools
		return prompt.hasSummary || isSummaryRequest
	}
	for _, digest := range slices.Backward(h.digests) {
		if candidate := s.lookupSession(kindToolResult, h.clientHash, digest.contentHash); isPlausible(candidate) {
			return candidate
		}
	}
	for _, line := range prompt.lines {
		if candidate := s.lookupSession(kindInitialPrompt, h.clientHash, line.fingerprint); !h.hasTools && isPlausible(candidate) {
			return candidate
		}
	}
	return nil
}

// indexInitialPrompt indexes the last line of prompt for a new session that has tools and no
// header. The caller must hold s.mu.
func (s *Store) indexInitialPrompt(owner *session, h *history, prompt initialPrompt) {
	if h.sessionID == "" && h.hasTools && len(prompt.lines) > 0 {
		s.addIndexEntry(kindInitialPrompt, owner, prompt.lines[len(prompt.lines)-1].fingerprint)
	}
}

// splitBySpeaker splits message, which is at index in its history, so that each part listed in
// speakers becomes a separate message from that speaker, who cannot give consent.
func splitBySpeaker(message messages.Message, index int, speakers map[partIndex]atif.Speaker) []messages.Message {
	var split []messages.Message
	content, start := message.Content, 0
	for i := range content {
		if speaker, ok := speakers[partIndex{index, i}]; ok {
			preceding := messages.Message{Turn: message.Turn, Content: content[start:i]}
			attributed := messages.Message{Turn: message.Turn, Content: content[i : i+1]}
			attributed.Speaker = speaker
			split, start = append(split, preceding, attributed), i+1
		}
	}
	message.Content = content[start:]
	return append(split, message)
}
