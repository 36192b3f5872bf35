package rules

import (
	"slices"
	"sync"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/heuristic"
	"github.com/tracegate/tracegate/detectors/secrets/internal/keyname"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
	"github.com/tracegate/tracegate/detectors/secrets/internal/search"
)

// opaqueTokenRole is the role of a cookie or a URL signature, which is often not a secret.
var opaqueTokenRole = keyname.Role{Kind: finding.KindToken, Ambiguous: true, MaskOnly: true}

var loadAuthSchemes = sync.OnceValue(func() []string { return readKeywords("auth_schemes") })

func buildHTTPRules() []search.Rule {
	return slices.Concat(search.NewRules(matchURLParameter, readKeywords("url_parameters")...), search.NewRules(matchBearerToken, "bearer "))
}

// measureAuthScheme returns the length of the authorization scheme and space that start text, or 0.
func measureAuthScheme(text string) int {
	for _, scheme := range loadAuthSchemes() {
		if match.HasPrefixFold(text, scheme) {
			return len(scheme)
		}
	}
	return 0
}

// matchAuthorization matches the credential at start, after a scheme. header is empty in prose.
func matchAuthorization(s *search.State, start int, header string) {
	if start < s.Consumed.Values {
		return
	}
	span := parseUnquotedValue(s.Text, start, valueSyntax{})
	s.Consumed.Values = span.End
	context := keyname.InLiteral
	if header == "" {
		context = keyname.InProse
	}
	value := span.Of(s.Text)
	class := keyname.Token.Classify(value, context)
	if class == 0 && header != "" && isBasicCredential(value) {
		class = finding.Credential
	}
	if class != 0 && !isExpression(value) {
		s.Add(span.Start, span.End, finding.KindToken, class, header)
	}
}

// isBasicCredential reports whether value may be the padded base64 of a short user:password.
func isBasicCredential(value string) bool {
	hasPaddedLen := len(value) >= 8 && len(value)%4 == 0
	return hasPaddedLen && (lex.Base64Std | lex.Equals).MatchesAll(value) && heuristic.LooksRandom(value)
}

func matchBearerToken(s *search.State, keyword match.Span) {
	if lex.StartsWord(s.Text, keyword.Start) {
		matchAuthorization(s, keyword.End, "")
	}
}

// matchURLParameter matches a query parameter that authorizes a URL: a signature, code or application key.
func matchURLParameter(s *search.State, keyword match.Span) {
	nameStart := lex.URLSafe.WordStart(s.Text, keyword.Start, lex.MaxNameLen)
	if lex.IsOneOfAt(s.Text, nameStart-1, "?&;") && keyword.End >= s.Consumed.Values {
		matchValue(s, keyword.End, opaqueTokenRole, keyname.InLiteral, s.Text[nameStart:keyword.End-1])
	}
}

func isCookieHeader(name string) bool { return lex.HasSuffixFold(name, "cookie") }

// matchCookies reads the name=value pairs at offset i, and reports whether there were any.
func matchCookies(s *search.State, i int, header string) (hasPairs bool) {
	text := s.Text
	for i = skipOpeningQuotes(text, i); startsAssignment(text, i); {
		value := parseUnquotedValue(text, lex.Dotted.RunEnd(text, i)+1, valueSyntax{isInList: true})
		if class := opaqueTokenRole.Classify(value.Of(text), keyname.InLiteral); class != 0 {
			s.Add(value.Start, value.End, finding.KindToken, class, header)
		}
		s.Consumed.Values, hasPairs = value.End, true
		if lex.ByteAt(text, value.End) != ';' {
			break
		}
		i = lex.Blank.RunEnd(text, value.End+1)
	}
	return hasPairs
}
