package wire

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif/rawjson"
)

// callPrefixes are the strings with which a call in reply text starts. Those after the first
// tagPrefixCount apply only to a harness that declares no tools.
var callPrefixes = []string{"<invoke", "<function=", "<tool_call", "<keystrokes", `"keystrokes"`}

const tagPrefixCount = 3

func containsCallPrefix(text string) bool {
	return slices.ContainsFunc(callPrefixes, func(prefix string) bool { return strings.Contains(text, prefix) })
}

// A textBuffer accumulates the text of one choice, because some harnesses execute calls that they
// parse from it. Text is withheld from the first offset at which a call may start.
type textBuffer struct {
	filter        *Filter
	content       strings.Builder
	safeLen       int // content before this offset starts no call, and can be sent
	hasCallPrefix bool
	fragments     []textFragment
	notice        string // replaces the content from safeLen on, if a call in it is refused
	decided       bool
}

// A textFragment is a string value in a buffered event, and its offset in the text.
type textFragment struct {
	event  *event
	value  rawjson.Value
	offset int
}

func (f *Filter) newTextBuffer() *textBuffer {
	b := &textBuffer{filter: f}
	f.textBuffers = append(f.textBuffers, b)
	return b
}

// appendString appends value, from the event e, to the text. It ignores a value that is not a
// string.
func (b *textBuffer) appendString(e *event, value rawjson.Value) {
	if value.Kind() != rawjson.String {
		return
	}
	start := b.content.Len()
	b.content.WriteString(value.Str())
	b.advanceSafeLen()
	b.trackFragment(e, value, start)
}

// trackFragment records that value contains the text from offset start, so that it is truncated if
// a call is refused.
func (b *textBuffer) trackFragment(e *event, value rawjson.Value, start int) {
	if b.isBuffering() {
		b.fragments = append(b.fragments, textFragment{e, value, start})
	} else {
		b.fragments = b.fragments[:0]
	}
}

// advanceSafeLen moves safeLen to the first complete or partial match of a call prefix, or to the
// end of the text.
func (b *textBuffer) advanceSafeLen() {
	text, prefixes := b.content.String(), callPrefixes
	if len(b.filter.Tools) > 0 {
		prefixes = prefixes[:tagPrefixCount]
	}
	for ; !b.hasCallPrefix; b.safeLen++ {
		next := strings.IndexAny(text[b.safeLen:], `<"`)
		if next < 0 {
			b.safeLen = len(text)
			return
		}
		b.safeLen += next
		for _, prefix := range prefixes {
			rest := text[b.safeLen:]
			b.hasCallPrefix = strings.HasPrefix(rest, prefix)
			if b.hasCallPrefix || strings.HasPrefix(prefix, rest) {
				return
			}
		}
	}
}

func (b *textBuffer) isBuffering() bool { return b.safeLen < b.content.Len() }

// decideCalls decides the calls in the complete text, once. If any is refused, all count as
// refused, and the text from safeLen on is replaced by the notice.
func (b *textBuffer) decideCalls() {
	if !b.hasCallPrefix || b.decided {
		return
	}
	b.decided = true
	first := len(b.filter.reply.Calls)
	for _, call := range parseTextCalls(b.content.String(), b.filter.Tools) {
		b.notice = b.filter.decideCall(call)
		if b.notice != "" {
			break
		}
	}
	if b.notice == "" {
		return
	}
	for i := range b.filter.reply.Calls[first:] {
		b.filter.reply.Calls[first+i].Notice = b.notice
	}
	for _, fragment := range b.fragments {
		fragment.event.replace(fragment.value, rawjson.Quote(b.truncateFragment(fragment.value.Str(), fragment.offset)))
	}
}

// truncateFragment returns what the client receives of text, a fragment at offset start.
func (b *textBuffer) truncateFragment(text string, start int) string {
	switch keepLen := b.safeLen - start; {
	case b.notice == "" || keepLen >= len(text):
		return text
	case keepLen < 0:
		return ""
	default:
		return text[:keepLen] + b.notice
	}
}

// separateNotice returns notice, preceded by a blank line if the client has already received text.
func (b *textBuffer) separateNotice(notice string) string {
	if b.content.Len() > 0 || b.filter.Request.followUpCount > 0 {
		return "\n\n" + notice
	}
	return notice
}
