package atif

import (
	"bytes"
	"slices"
	"strings"
)

// isCompactionNotice reports whether the first 240 bytes of text, after white space, announce
// that a summary replaces earlier turns.
func isCompactionNotice(text string) bool {
	const maxPrefixLen = 240
	var buf [maxPrefixLen]byte
	prefix := buf[:copy(buf[:], strings.TrimSpace(text))]
	for i, c := range prefix {
		if 'A' <= c && c <= 'Z' {
			prefix[i] += 'a' - 'A'
		}
	}
	contains := func(phrase string) bool { return bytes.Contains(prefix, []byte(phrase)) }
	for _, notice := range loadSpeakerMarkers().compactionNotices {
		if contains(notice.keyword) && slices.ContainsFunc(notice.phrases, contains) {
			return true
		}
	}
	return false
}

// ClassifySpeaker returns who wrote text that was recorded under role. Under User or System, a
// compaction notice is Summary. Under User, text that a harness injected is Harness. In every
// other case it returns role.
func ClassifySpeaker(role Speaker, text string) Speaker {
	switch {
	case role != User && role != System:
		return role
	case isCompactionNotice(text):
		return Summary
	case role == System:
		return System
	}
	text = strings.TrimSpace(text)
	if text != "" && strings.TrimSpace(StripSystemReminders(text)) == "" {
		return Harness
	}
	if isTerminalScreen(text) || hasAnyPrefix(text, loadSpeakerMarkers().harnessPrefixes) {
		return Harness
	}
	return User
}

func isTerminalScreen(text string) bool {
	return hasAnyPrefix(text, loadSpeakerMarkers().terminalScreenPrefixes)
}

func hasAnyPrefix(text string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// StripSystemReminders returns text without the <system-reminder> elements that a harness adds to a user's
// message.
func StripSystemReminders(text string) string {
	const openTag, closeTag = "<system-reminder>", "</system-reminder>"
	if !strings.Contains(text, openTag) {
		return text
	}
	var segments []string
	for text != "" {
		before, reminder, _ := strings.Cut(text, openTag)
		segments = append(segments, before)
		_, text, _ = strings.Cut(reminder, closeTag)
	}
	return strings.Join(segments, "")
}

// IsToolOutput reports whether text, which was recorded in the user's role, is a tool's output.
// agentActed says that the agent has had a turn, and awaitingOutput that its latest turn wrote
// calls as text, which have no result yet.
//
// A terminal screen of the Terminus harness is output whatever it contains. Any other text is
// output only while output is awaited, and unless it is a compaction summary.
func IsToolOutput(text string, agentActed, awaitingOutput bool) bool {
	if agentActed && isTerminalScreen(text) {
		return true
	}
	return awaitingOutput && !isCompactionNotice(text)
}

// readDeclaredSpeaker returns the speaker that step.Extra declares, or else the step's source. A
// file can only lower the trust in a step: it cannot declare User or System, nor reassign an
// agent's step.
func readDeclaredSpeaker(step *Step) Speaker {
	switch declared := Speaker(step.Extra.Get("speaker").Str()); declared {
	case Harness, Summary, Delegator:
		if step.Source != SourceAgent {
			return declared
		}
	}
	return Speaker(step.Source)
}
