package rules

import (
	"strconv"
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/netloc"
	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/heuristic"
	"github.com/tracegate/tracegate/detectors/secrets/internal/keyname"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
	"github.com/tracegate/tracegate/detectors/secrets/internal/search"
	"github.com/tracegate/tracegate/detectors/secrets/internal/tokenformat"
)

func buildURLRules() []search.Rule {
	rules := search.NewRules(matchURLUserInfo, "://", `:\/\/`)
	for row := range readRows("webhooks") {
		rules = append(rules, search.Rule{Keyword: row[0], Handler: newWebhookHandler(row[1], mustParse(strconv.Atoi(row[2])), row[3:])})
	}
	return append(rules, search.NewRules(matchKeyInPath, readKeywords("api_key_urls")...)...)
}

func matchKeyInPath(s *search.State, prefix match.Span) {
	matchLikelySecret(s, prefix.End, keyname.APIKey, "")
}

// matchURLUserInfo matches scheme://user:password@host and scheme://token@host.
func matchURLUserInfo(s *search.State, slashes match.Span) {
	const maxAuthorityLen = 400
	text := lex.Truncate(s.Text, slashes.End+maxAuthorityLen)
	userEnd := slashes.End
	for (lex.Dotted|lex.Tilde).HasAt(text, userEnd) || lex.IsOneOfAt(text, userEnd, "%+@$") {
		userEnd++
	}
	user := text[slashes.End:userEnd]
	if lex.ByteAt(text, userEnd) != ':' {
		if token, _, ok := strings.Cut(user, "@"); ok && isURLToken(token) {
			s.Add(slashes.End, slashes.End+len(token), finding.KindToken, finding.Sensitive, "")
		}
		return
	}
	start := userEnd + 1
	if startsPort(text, start) {
		return
	}
	end := findURLPasswordEnd(text, start)
	if end <= start {
		return
	}
	password := text[start:end]
	spansOtherURL := strings.Contains(password, "://") || strings.Contains(user, "@") && strings.Contains(password, "/")
	if spansOtherURL || heuristic.IsPlaceholder(password) || heuristic.IsPlaceholderWord(password) {
		return
	}
	decoded := netloc.PercentDecode(password)
	if decoded == password {
		decoded = ""
	}
	s.AddDecoded(start, end, finding.KindPassword, keyname.ClassifyPassword(password), decoded)
}

func isURLToken(user string) bool {
	return len(user) >= 20 && heuristic.LooksRandom(user) && !heuristic.IsPlaceholder(user)
}

// startsPort reports whether a port number, rather than a password, begins at start.
func startsPort(text string, start int) bool {
	end := lex.Digit.RunEnd(text, start)
	hasPortLen := end > start && end-start <= 5
	return hasPortLen && !lex.Base62.HasAt(text, end) && lex.ByteAt(text, end) != '@'
}

// findURLPasswordEnd returns the end of the password that begins at start, or -1. Passwords often
// contain unescaped @, # and /, so the last @ before the host ends it.
func findURLPasswordEnd(text string, start int) int {
	end := -1
	if strings.Contains(text[start:], "@") {
		for i := start; lex.Unquoted.HasAt(text, i) && text[i] != '\\' && text[i] != '<'; i++ {
			if end >= 0 && lex.IsOneOf(text[i], "/?,;)") && lex.ContainsAny(text[end:i], ".", ":", "localhost", "$", "{") {
				break // the host has ended
			}
			if text[i] == '@' && (lex.Base62.HasAt(text, i+1) || lex.IsOneOfAt(text, i+1, "[${</")) {
				end = i
			}
		}
	}
	if end >= 0 {
		return end
	}
	runEnd := lex.Base62.RunEnd(text, start)
	if runEnd-start >= lex.MinFragmentLen && tokenformat.HasTruncationMarker(text[runEnd:]) && heuristic.LooksRandom(text[start:runEnd]) {
		return runEnd
	}
	return -1
}

// newWebhookHandler returns a handler for a URL whose first path segment contains one of firstSegments
// and whose last segment is a credential.
func newWebhookHandler(kind string, minTokenLen int, firstSegments []string) search.Handler {
	const minSegments = 4
	return func(s *search.State, host match.Span) {
		var segments []string
		start, end := 0, host.End
		for len(segments) <= minSegments {
			segmentStart := skipPathSeparator(s.Text, end)
			segmentEnd := lex.URLSafe.RunEnd(s.Text, segmentStart)
			if segmentStart == end || segmentEnd == segmentStart {
				break
			}
			if len(segments) == 1 {
				start = segmentStart
			}
			segments, end = append(segments, s.Text[segmentStart:segmentEnd]), segmentEnd
			if len(segments) >= minSegments && segmentEnd-segmentStart >= minTokenLen {
				break
			}
		}
		if len(segments) < minSegments || !match.ContainsAnyFold(segments[0], firstSegments...) {
			return
		}
		token := segments[len(segments)-1]
		isLongEnough := len(token) >= minTokenLen || isRandomBody(token, minTokenLen)
		if !isLongEnough || heuristic.IsPlaceholderBody(token) {
			return
		}
		// The quotes between concatenated strings must not be masked.
		if lex.Quote.MatchesAny(s.Text[start:end]) || segments[0] == "api" {
			start = end - len(token)
		}
		s.Add(start, end, kind, finding.Credential, "")
	}
}

// skipPathSeparator returns the offset after the slash at offset i, or i if there is none. The slash may
// be escaped, or be next to a concatenation such as "a/" + "b".
func skipPathSeparator(text string, i int) int {
	const space = lex.Blank | lex.Newline
	end := i
	for end-i < 32 && (lex.Quote|space|lex.PlusSlash).HasAt(text, end) || lex.ByteAt(text, end) == '\\' {
		end++
	}
	if gap := text[i:end]; strings.Count(gap, "/") != 1 || space.MatchesAny(gap) && !lex.Quote.MatchesAny(gap) {
		return i
	}
	return end
}
