package pii

import (
	"strings"
	"unicode"

	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/heuristic"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
	"github.com/tracegate/tracegate/detectors/secrets/internal/search"
)

const maxPersonNameLen = 64

// isUserName reports whether name may be a person's login, and is not generic or a placeholder.
func isUserName(name string) bool {
	if name == "" || len(name) > maxPersonNameLen {
		return false
	}
	if !(lex.Letter | lex.NonASCII).MatchesAny(name) || !(lex.Base62 | lex.NonASCII).Has(name[0]) {
		return false
	}
	return !loadWords().genericUserNames[strings.ToLower(name)] && !heuristic.IsPlaceholderBody(name)
}

// hasNoUnicodeSymbols reports whether every non-ASCII character of name is a letter or a combining mark.
func hasNoUnicodeSymbols(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool { return r > unicode.MaxASCII && !unicode.IsLetter(r) && !unicode.IsMark(r) })
}

// IsFullName reports whether name is two to four words, of which the first and the last are capitalized.
func IsFullName(name string) bool {
	words := strings.Fields(name)
	if len(words) < 2 || len(words) > 4 {
		return false
	}
	const capital = lex.Upper | lex.NonASCII
	return capital.Has(words[0][0]) && capital.Has(words[len(words)-1][0]) && hasNoUnicodeSymbols(name)
}

// FindNameEnd returns the end of the person's name or login that begins at start.
func FindNameEnd(text string, start int) int {
	end := start
	for end-start < maxPersonNameLen && continuesName(text, end) {
		end++
	}
	return end
}

func continuesName(text string, i int) bool {
	switch lex.ByteAt(text, i) {
	case '\'':
		return lex.Letter.HasAt(text, i+1)
	case ' ':
		return (lex.Base62 | lex.NonASCII).HasAt(text, i+1)
	}
	return (lex.Dotted | lex.NonASCII).HasAt(text, i)
}

// AddPerson adds a finding for s.Text[start:end] if it names a person. field is the name of its field.
func AddPerson(s *search.State, start, end int, field string) {
	if kind := classifyPerson(s.Text[start:end]); kind != "" && !strings.HasPrefix(s.Text[end:], "[bot]") {
		s.Add(start, end, kind, finding.Personal, field)
	}
}

// classifyPerson returns the finding kind of name, or "" for a placeholder, a program or an organization.
func classifyPerson(name string) string {
	switch {
	case !isUserName(name), heuristic.IsPlaceholderWord(name), !hasNoUnicodeSymbols(name), strings.Count(name, " ") > 3,
		lex.HasNamePart(name, loadWords().nonPersonWords):
		return ""
	case strings.Contains(name, " "):
		return finding.KindName
	}
	return finding.KindUser
}
