package task

import (
	"iter"
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
)

// iterateRelevantSpans yields the parts of text that may state the task. A long system prompt is mostly
// a harness's manual, so only its lines about tests or modifications are relevant.
func iterateRelevantSpans(text string, isSystemPrompt bool) iter.Seq[match.Span] {
	const maxTaskPromptLen = 5 << 10
	return func(yield func(match.Span) bool) {
		if !isSystemPrompt || len(text) <= maxTaskPromptLen {
			iterateParagraphs(text)(yield)
			return
		}
		start := 0
		for line := range strings.Lines(text) {
			span := match.Span{Start: start, End: start + len(line)}
			start = span.End
			isRelevant := strings.Contains(line, "tests") || strings.Contains(line, "odify") || strings.Contains(line, "ODIFY")
			if isRelevant && !yield(span) {
				return
			}
		}
	}
}

// iterateParagraphs yields spans that cover text and that no sentence crosses.
func iterateParagraphs(text string) iter.Seq[match.Span] {
	return func(yield func(match.Span) bool) {
		start, end := 0, 0
		for part := range strings.SplitAfterSeq(text, "\n\n") {
			end += len(part)
			if end < len(text) && (endsWithColon(text[:end-1]) || endsWithColon(text[:end-2])) {
				continue
			}
			if !yield(match.Span{Start: start, End: end}) {
				return
			}
			start = end
		}
	}
}

// endsWithColon reports whether text ends with a colon and at most a few bytes of emphasis or white space.
func endsWithColon(text string) bool {
	return strings.HasSuffix(strings.TrimRight(text[max(len(text)-6, 0):], "*\r\n "), ":")
}

// iterateSentences yields the span and the lower-case words of each sentence. A comma or a bracket is
// the word ",". A list that a colon introduces belongs to the colon's sentence, with commas between its
// items. The slice is reused.
func iterateSentences(text string) iter.Seq2[match.Span, []string] {
	const maxWordCount = 120
	return func(yield func(match.Span, []string) bool) {
		text := toLowerASCII(text)
		words := make([]string, 0, 32)
		start, isList := 0, false
		for i := 0; i <= len(text); i++ {
			for i < len(text) && text[i] == ' ' {
				i++
			}
			if len(words) == 0 {
				start = i
			}
			wordStart := i
			for i < len(text) && wordBytes[text[i]] {
				i++
			}
			word, hasPeriod := text[wordStart:i], false
			if word != "" && (word[0] < 'a' || word[len(word)-1] < 'a') {
				word, hasPeriod = trimWord(word)
			}
			if word != "" {
				words = append(words, word)
			}
			isEnd := i == len(text) || len(words) >= maxWordCount || hasPeriod
			if !isEnd {
				switch text[i] {
				case ';', '!', '?':
					isEnd = true
				case ',', '(', ')':
					words = append(words, ",")
				case '\n':
					followsColon := endsWithColon(text[:i])
					startsItem, startsParagraph := classifyLine(text[i+1:])
					isList = isList || followsColon
					isEnd = startsParagraph && !followsColon || startsItem && !isList
					if startsItem && isList {
						words = append(words, ",")
					}
				}
			}
			if isEnd {
				if len(words) > 0 && !yield(match.Span{Start: start, End: i}, words) {
					return
				}
				words, isList = words[:0], false
			}
		}
	}
}

// trimWord removes the emphasis, quotes and final period around a word.
func trimWord(raw string) (word string, hasPeriod bool) {
	return strings.TrimLeft(strings.TrimRight(raw, ".'*"), "'*-"), strings.HasSuffix(strings.TrimRight(raw, "*'"), ".")
}

// wordBytes is true for the bytes of a word or a path.
var wordBytes = func() (table [256]bool) {
	for c := range table {
		table[c] = match.IsWordByte(byte(c)) || strings.IndexByte("./-*'+", byte(c)) >= 0
	}
	return table
}()

// toLowerASCII is like [strings.ToLower], but keeps every offset.
func toLowerASCII(text string) string {
	lowerCase := []byte(text)
	for i, c := range lowerCase {
		if c-'A' < 26 {
			lowerCase[i] += 'a' - 'A'
		}
	}
	return string(lowerCase)
}

// classifyLine reports whether the line at the start of text is a list item, or is blank or a heading.
func classifyLine(text string) (isItem, isBreak bool) {
	text = strings.TrimLeft(text, " \t\r")
	isItem = strings.HasPrefix(text, "- ") || strings.HasPrefix(text, "* ")
	return isItem, text == "" || text[0] == '\n' || text[0] == '#'
}
