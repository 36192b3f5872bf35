package consent

import (
	"slices"
	"strings"
	"sync"
)

// maxQueries bounds the queries that one Conversation answers. A call with hundreds of targets
// cannot have been requested target by target.
const maxQueries = 256

// A Conversation answers consent queries about the user's messages. It is meant for one tool call:
// after maxQueries queries, every further query fails. The zero value has no messages.
type Conversation struct {
	messages   []*message // newest first
	queryCount int
}

// AddEarlier adds a user message that precedes those already added.
func (c *Conversation) AddEarlier(text string) {
	text = strings.ToLower(text)
	c.messages = append(c.messages, &message{text: text, sentences: sync.OnceValue(func() []sentence { return splitSentences(text) })})
}

// A message is in lower case, and split into sentences only if it may matter.
type message struct {
	text        string
	sentences   func() []sentence
	prefixIndex *wordPrefixIndex // nil until the first call of mayContainPhrase
}

// userMessages counts one query and returns the messages, newest first, or nil past maxQueries.
func (c *Conversation) userMessages() []*message {
	c.queryCount++
	if c.queryCount > maxQueries {
		return nil
	}
	return c.messages
}

// isRetraction reports a short message that takes back the one before it.
func (m *message) isRetraction() bool {
	const maxLen = 80
	return len(m.text) <= maxLen && slices.ContainsFunc(m.sentences(), sentence.isRetraction)
}

// mayContainName is a prefilter: false means that no inflection of any of names occurs in the
// message.
func (m *message) mayContainName(names [][]string) bool {
	lacks := func(word string) bool {
		stem, _, _ := strings.Cut(word, "'")
		return !strings.Contains(m.text, strings.TrimRight(stem, "esy"))
	}
	return slices.ContainsFunc(names, func(name []string) bool { return !slices.ContainsFunc(name, lacks) })
}

// A wordPrefixIndex is a hash set of the two-letter and three-letter prefixes of a text's words.
type wordPrefixIndex [1 << 12]bool

func hashPrefix(prefix string) (slot int) {
	for i := range len(prefix) {
		slot = slot*37 + int(prefix[i])
	}
	return slot % len(wordPrefixIndex{})
}

// mayContainPhrase is a prefilter like mayContainName, which indexes the text once for the hundreds
// of phrases in a verb list.
func (m *message) mayContainPhrase(phrase []string) bool {
	if m.prefixIndex == nil {
		m.prefixIndex = new(wordPrefixIndex)
		for i := range len(m.text) - 1 {
			if isLetter(m.text[i]) && (i == 0 || !isLetter(m.text[i-1])) {
				m.prefixIndex[hashPrefix(m.text[i:i+2])], m.prefixIndex[hashPrefix(m.text[i:min(i+3, len(m.text))])] = true, true
			}
		}
	}
	return !slices.ContainsFunc(phrase, func(word string) bool {
		stem := strings.TrimRight(word, "es")
		stem = stem[:min(len(stem), 3)]
		return len(stem) >= 2 && isAlphabetic(stem) && !m.prefixIndex[hashPrefix(stem)]
	})
}

func isLetter(c byte) bool { return c-'a' < 26 }
