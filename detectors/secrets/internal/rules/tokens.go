package rules

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/heuristic"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
	"github.com/tracegate/tracegate/detectors/secrets/internal/search"
	"github.com/tracegate/tracegate/detectors/secrets/internal/tokenformat"
)

// buildTokenRules returns the rules for tokens that have their own structure, and one rule for each
// prefix in package tokenformat.
func buildTokenRules() []search.Rule {
	rules := slices.Concat(
		search.NewRules(matchJWT, "eyJ"),
		search.NewRules(matchHarnessKey, "LLM|"),
		search.NewRules(matchTelegramToken, ":AA"),
		search.NewRules(matchAzureSecret, "8Q~", "7Q~"),
	)
	rules = slices.Grow(rules, len(tokenformat.Prefixes()))
	for _, prefix := range tokenformat.Prefixes() {
		rules = append(rules, search.Rule{Keyword: prefix.Text, Handler: func(s *search.State, keyword match.Span) {
			if keyword.Start >= s.Consumed.Tokens && keyword.Of(s.Text) == prefix.Text {
				matchPrefixedToken(s, prefix.Format, keyword)
			}
		}})
	}
	return rules
}

// matchPrefixedToken matches a token of the given format that starts with prefix.
func matchPrefixedToken(s *search.State, format *tokenformat.Format, prefix match.Span) {
	text, prefixLen := s.Text, prefix.End-prefix.Start
	// Only a prefix that cannot end a word may follow a letter, as in -pghp_...
	isMidWord := !lex.StartsWordPart(text, prefix.Start)
	if isMidWord && (prefixLen < 4 || !lex.IsOneOf(text[prefix.End-1], "_-")) {
		return
	}
	end := format.Alphabet.RunEndMax(text, prefix.End, lex.MaxValueLen+1)
	if format.Alphabet&lex.Dot != 0 {
		end = trimTrailingDots(text, prefix.End, end)
	}
	body := text[prefix.End:end]
	if len(body) > lex.MaxValueLen {
		s.Consumed.Tokens = format.Alphabet.RunEnd(text, end)
		return
	}
	class := format.Classify(body, prefixLen, text[end:])
	if class == 0 {
		if !isMidWord && len(body) < lex.MinFragmentLen {
			matchWrappedToken(s, format, prefix, end)
		}
		if len(body) > lex.MaxNameLen {
			s.Consumed.Tokens = prefix.End + measureSkippableWords(body)
		}
		return
	}
	isConvincing := !isMidWord || len(body) >= format.TypicalLen && heuristic.LooksRandom(body)
	if !isConvincing || tokenformat.IsInsideBase64(text, prefix.Start) {
		return
	}
	s.Add(prefix.Start, end, format.Kind, class, "")
	s.Consumed.Tokens = end
	if format.Kind == tokenformat.KindAWSKeyID {
		matchAWSSecretNear(s, match.Span{Start: prefix.Start, End: end})
	}
}

// trimTrailingDots returns the end of the token body in text[start:end]. It keeps the dots between
// fields, and excludes a full stop, a file extension or an ellipsis.
func trimTrailingDots(text string, start, end int) int {
	if i := strings.Index(text[start:end], ".."); i >= 0 {
		end = start + i
	}
	if i := strings.LastIndexByte(text[start:end], '.'); i >= 0 && end-start-i < 7 && lex.Lower.MatchesAll(text[start+i+1:end]) {
		return start + i
	}
	return end
}

// measureSkippableWords returns the length of a prefix of run that has only short words, and so cannot
// contain the start of a token.
func measureSkippableWords(run string) int {
	const maxWordLen, margin = 7, 40
	i := 0
	for i < len(run) && lex.Base62.RunEnd(run, i)-i <= maxWordLen {
		i = lex.Base62.RunEnd(run, i) + 1
	}
	return max(i-margin, 0)
}

// matchWrappedToken matches a token that is wrapped at lineEnd and is so short that neither of its
// lines has a run of lex.MinRunLen bytes.
func matchWrappedToken(s *search.State, format *tokenformat.Format, prefix match.Span, lineEnd int) {
	text := s.Text
	lineBreak, ok := lex.FindLineBreakAfter(text, lineEnd)
	if !ok || format.TypicalLen > 2*lex.MinRunLen {
		return
	}
	end := format.Alphabet.RunEndMax(text, lineBreak.End, format.TypicalLen+1)
	body := text[prefix.End:lineEnd] + text[lineBreak.End:end]
	if len(body) == format.TypicalLen && format.Classify(body, prefix.End-prefix.Start, text[end:]) != 0 {
		s.AddDecoded(prefix.Start, end, format.Kind, finding.Credential, prefix.Of(text)+body)
	}
}

// matchAWSSecretNear matches the secret key, which has no prefix, near keyID, as in a CSV row or a table.
func matchAWSSecretNear(s *search.State, keyID match.Span) {
	const maxDistance, secretLen = 200, 40
	text := s.Text
	window := match.WidenSpan(text, keyID, maxDistance, maxDistance)
	for i := window.Start; i < window.End; i++ {
		if text[i] == '\\' {
			i++
			continue
		}
		runEnd := lex.Base64Std.RunEndMax(text, i, 2*secretLen)
		hasSecretLen := runEnd-i == secretLen && !(lex.Base64Any|lex.Equals).HasAt(text, runEnd)
		if hasSecretLen && isRandomBase64(text[i:runEnd]) && !tokenformat.IsInsideBase64(text, i) {
			s.Add(i, runEnd, "AWS_SECRET_KEY", finding.Credential, "")
		}
		i = max(i, runEnd-1)
	}
}

func isRandomBase64(run string) bool {
	return !lex.Hex.MatchesAll(run) && heuristic.RareBigramPercent(run) >= 40 && !heuristic.IsPlaceholderBody(run)
}

// matchJWT matches a JSON Web Token. One without a signature is only Sensitive.
func matchJWT(s *search.State, prefix match.Span) {
	text := s.Text
	if prefix.Start < s.Consumed.Tokens || prefix.Of(text) != "eyJ" || !lex.StartsWordPart(text, prefix.Start) {
		return
	}
	headerEnd := lex.URLSafe.RunEnd(text, prefix.End)
	if lex.ByteAt(text, headerEnd) != '.' || headerEnd-prefix.Start < 12 {
		s.Consumed.Tokens = headerEnd
		return
	}
	payloadEnd := (lex.URLSafe | lex.Equals).RunEnd(text, headerEnd+1)
	end := payloadEnd
	for lex.ByteAt(text, end) == '.' && lex.URLSafe.RunEnd(text, end+1)-end > 6 {
		end = lex.URLSafe.RunEnd(text, end+1)
	}
	s.Consumed.Tokens = end
	// The subject and name of the sample on jwt.io, which tutorials copy.
	const samplePayload = "eyJzdWIiOiIxMjM0NTY3ODkwIiwibmFtZSI6IkpvaG4gRG9l"
	switch {
	case payloadEnd-headerEnd <= 8 || strings.HasPrefix(text[headerEnd+1:], samplePayload):
	case end > payloadEnd:
		s.Add(prefix.Start, end, "JWT", finding.Credential, "")
	default:
		s.Add(prefix.Start, end, "JWT", finding.Sensitive, "")
	}
}

// matchHarnessKey matches LLM|number|secret.
func matchHarnessKey(s *search.State, prefix match.Span) {
	numberEnd := lex.Digit.RunEnd(s.Text, prefix.End)
	if prefix.Of(s.Text) != "LLM|" || numberEnd == prefix.End || lex.ByteAt(s.Text, numberEnd) != '|' {
		return
	}
	end := lex.URLSafe.RunEnd(s.Text, numberEnd+1)
	if secret := s.Text[numberEnd+1 : end]; len(secret) >= 8 && !heuristic.IsPlaceholderBody(secret) {
		s.Add(prefix.Start, end, "HARNESS_KEY", finding.Credential, "")
	}
}

// matchTelegramToken matches a bot id, a colon and a secret, also after "bot" in a URL.
func matchTelegramToken(s *search.State, marker match.Span) {
	start, end := lex.Digit.RunStart(s.Text, marker.Start, 12), lex.URLSafe.RunEnd(s.Text, marker.End)
	if body := s.Text[marker.Start+1 : end]; marker.Start-start >= 8 && body[0] == 'A' && isRandomBody(body, 36) {
		s.Add(start, end, "TELEGRAM_TOKEN", finding.Credential, "")
	}
}

// matchAzureSecret matches a client secret, whose marker follows three random characters.
func matchAzureSecret(s *search.State, marker match.Span) {
	const alphabet = lex.Dotted | lex.Tilde
	start := marker.Start - 3
	if start < s.Consumed.Tokens || s.Text[marker.Start+1] != 'Q' {
		return
	}
	if !alphabet.MatchesAll(s.Text[start:marker.Start]) || !lex.StartsWord(s.Text, start) {
		return
	}
	end := alphabet.RunEnd(s.Text, marker.End)
	s.Consumed.Tokens = end
	if isRandomBody(s.Text[marker.End:end], 40) {
		s.Add(start, end, "AZURE_CLIENT_SECRET", finding.Credential, "")
	}
}

// isRandomBody reports whether body looks random and has between lex.MinFragmentLen and maxLen bytes.
func isRandomBody(body string, maxLen int) bool {
	return len(body) >= lex.MinFragmentLen && len(body) <= maxLen && heuristic.LooksRandom(body)
}
