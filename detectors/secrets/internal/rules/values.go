package rules

import (
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/keyname"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
	"github.com/tracegate/tracegate/detectors/secrets/internal/search"
)

// matchValue reads the value at offset i, and adds a finding if it fits role in the given context.
func matchValue(s *search.State, i int, role keyname.Role, context keyname.ValueContext, name string) {
	text := s.Text
	span, isQuoted := parseQuotedValue(text, i)
	if schemeLen := measureAuthScheme(text[span.Start:]); schemeLen > 0 {
		matchAuthorization(s, lex.Blank.RunEnd(text, span.Start+schemeLen), name)
		return
	}
	if isQuoted {
		context = max(context, keyname.InLiteral)
	} else {
		isParameter := lex.IsOneOfAt(text, i-len(name)-2, "?&;")
		span = parseUnquotedValue(text, span.Start, valueSyntax{isPassword: role.IsPassword(), isInList: isParameter})
	}
	consumeLongValue(s, span)
	value := span.Of(text)
	if !isQuoted && isExpression(value) {
		if start, ok := findWrappedLiteral(text, span.Start); ok && !role.Ambiguous {
			matchIndirectValue(s, start, role, name)
		}
		return
	}
	if strings.EqualFold(value, name) {
		return
	}
	if class := role.Classify(value, context); class != 0 {
		s.Add(span.Start, span.End, role.Kind, class, name)
	}
}

// matchLikelySecret reads the value at offset i, where the context only suggests a secret. It adds a
// Sensitive finding if the value looks like one by itself.
func matchLikelySecret(s *search.State, i int, role keyname.Role, name string) {
	if i < s.Consumed.Values {
		return
	}
	span, isQuoted := parsePassword(s.Text, i)
	consumeLongValue(s, span)
	if value := span.Of(s.Text); role.IsLikelySecret(value) && (isQuoted || !isExpression(value)) {
		s.Add(span.Start, span.End, role.Kind, finding.Sensitive, name)
	}
}

// matchIndirectValue is matchLikelySecret for a value that name may not refer to. It skips the weaker
// names, because most keys and the like are not secrets.
func matchIndirectValue(s *search.State, i int, role keyname.Role, name string) {
	isWeakName := role.MaskOnly && !role.IsPassword()
	isPlainKey := role.Ambiguous && role.Kind == finding.KindAPIKey
	if role.IsSecret() && !isWeakName && !isPlainKey {
		matchLikelySecret(s, i, role, name)
	}
}

// consumeLongValue prevents later keywords inside a long value from reading it again.
func consumeLongValue(s *search.State, value match.Span) {
	if value.End-value.Start > lex.MaxNameLen {
		s.Consumed.Values = value.End
	}
}

// MatchFieldValue adds the findings in s.Text[value], which is the whole value of a structured field
// with the given name and role.
func MatchFieldValue(s *search.State, value match.Span, role keyname.Role, name string) {
	if schemeLen := measureAuthScheme(s.Text[value.Start:]); schemeLen > 0 {
		matchAuthorization(s, value.Start+schemeLen, name)
		return
	}
	if isCookieHeader(name) && matchCookies(s, value.Start, name) {
		return
	}
	if class := role.Classify(value.Of(s.Text), keyname.InLiteral); class != 0 {
		s.Add(value.Start, value.End, role.Kind, class, name)
	}
}
