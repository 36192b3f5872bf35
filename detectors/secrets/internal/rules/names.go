package rules

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/keyname"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
	"github.com/tracegate/tracegate/detectors/secrets/internal/search"
)

func buildNameRules() []search.Rule {
	// "pw" alone is shorter than match.MinKeywordLen, so these keywords include the separator.
	matchBarePw := func(s *search.State, keyword match.Span) {
		matchNamedValue(s, match.Span{Start: keyword.Start, End: keyword.End - 1})
	}
	return slices.Concat(search.NewRules(matchNamedValue, readKeywords("name_keywords")...), search.NewRules(matchBarePw, "pw=", "pw:"))
}

// An assignment is a name, its separator and the start of its value, as offsets into text.
type assignment struct {
	text       string
	name       string
	nameStart  int
	separator  separatorKind
	valueStart int
}

// matchNamedValue reads the name around keyword, then the separator, and then the value.
func matchNamedValue(s *search.State, keyword match.Span) {
	text := s.Text
	if keyword.Start < s.Consumed.Names {
		return
	}
	nameEnd := lex.URLSafe.RunEnd(text, keyword.End)
	s.Consumed.Names = nameEnd
	if !(lex.Quote|lex.Blank|lex.Equals|lex.Newline).HasAt(text, nameEnd) && !lex.IsOneOfAt(text, nameEnd, `:\]>*(<`) {
		return
	}
	separator, valueStart := parseSeparator(text, nameEnd)
	if separator == separatorNone || finding.IsInsideMask(text, keyword.Start) { // the kind in a mask is not a name
		return
	}
	nameStart := lex.URLSafe.WordStart(text, keyword.Start, lex.MaxNameLen)
	name := text[nameStart:nameEnd]
	a := &assignment{text, name, nameStart, separator, valueStart}
	if separator == separatorSpace && !a.takesArgument() {
		matchSentence(s, match.Span{Start: nameStart, End: nameEnd})
		matchDirective(s, a)
		return
	}
	role := keyname.ParseAt(text, nameStart, name)
	if separator == separatorIndirect {
		matchIndirectValue(s, valueStart, role, name)
		return
	}
	if !role.IsSecret() || valueStart < s.Consumed.Values || a.isFalsePositive(role) {
		return
	}
	if strings.EqualFold(name, "pwd") && a.precedingByte() == ';' { // in a connection string
		role.Ambiguous = false
	}
	if isCookieHeader(name) && matchCookies(s, valueStart, name) {
		return
	}
	matchValue(s, valueStart, role, a.classifyContext(role), strings.TrimLeft(name, "-"))
}

// matchDirective matches a line of a configuration file that is a name, spaces and a value.
func matchDirective(s *search.State, a *assignment) {
	valueEnd := lex.Visible.RunEndMax(a.text, a.valueStart, 2*lex.MaxNameLen)
	if valueEnd-a.valueStart < 8 || !lex.EndsLine(a.text, valueEnd) {
		return
	}
	if !lex.StartsLine(a.text, a.nameStart) && a.name[0] != '_' { // npm's _authToken follows a registry URL
		return
	}
	// PASS is an FTP command only after USER. Otherwise it is a test result.
	if a.name != "PASS" || strings.Contains(lex.Before(a.text, a.nameStart, 2*lex.MaxNameLen), "USER ") {
		matchIndirectValue(s, a.valueStart, keyname.Parse(a.name), a.name)
	}
}

// precedingByte returns the byte before the name, or 0.
func (a *assignment) precedingByte() byte { return lex.ByteAt(a.text, a.nameStart-1) }

// takesArgument reports whether the name is a flag, or a directive whose value follows a space.
func (a *assignment) takesArgument() bool {
	switch {
	case strings.HasPrefix(a.name, "-") && len(a.name) > 5, a.name == "requirepass", a.name == "aws_secret_access_key":
		return true
	}
	return lex.HasAnySuffix(a.text[:a.nameStart], "ENV ", "setenv ", "setx ")
}

// isFalsePositive reports whether the name is part of a type, a path, an ARN or a test result.
func (a *assignment) isFalsePositive(role keyname.Role) bool {
	if role.Ambiguous && strings.HasSuffix(a.text[:a.nameStart], "::") { // AWS::KMS::Key
		return true
	}
	if a.separator != separatorColon {
		return false
	}
	isGrepPath := a.precedingByte() == '/' && a.valueStart == a.nameStart+len(a.name)+1
	isARN := a.precedingByte() == ':' && strings.Contains(lex.LineBefore(a.text, a.nameStart, lex.MaxNameLen), "arn:")
	return isGrepPath || isARN || a.isTestResult()
}

// isTestResult reports whether the assignment is a test runner's "PASS: suite/case".
func (a *assignment) isTestResult() bool {
	if a.name != "PASS" {
		return false
	}
	test := strings.TrimRight(a.text[a.valueStart:lex.Visible.RunEndMax(a.text, a.valueStart, lex.MaxNameLen)], ":")
	isPath := strings.Contains(test, "/") && strings.ContainsAny(test, ".-_") && (lex.Base64Any | lex.Dot).MatchesAll(test)
	return isPath || match.HasPrefixFold(test, "test")
}

// classifyContext returns the context that the syntax of the assignment gives an unquoted value.
func (a *assignment) classifyContext(role keyname.Role) keyname.ValueContext {
	switch a.separator {
	case separatorSpace, separatorTag:
		return keyname.InLiteral
	case separatorTightEquals:
		if !lex.Lower.MatchesAny(a.name) {
			return keyname.InEnvVariable
		}
		if a.name[0] == '-' || lex.IsOneOf(a.precedingByte(), "?&;") { // a flag or a URL parameter, not a keyword argument
			return keyname.InLiteral
		}
	case separatorColon:
		if role.IsPassword() && a.isYAMLScalar() {
			return keyname.InLiteral
		}
	}
	return keyname.InCode
}

// isYAMLScalar distinguishes "password: postgres" from a field that has a type or a variable as its value.
func (a *assignment) isYAMLScalar() bool {
	if a.name == "Password" || !lex.StartsLine(a.text, a.nameStart) {
		return false
	}
	valueEnd := lex.URLSafe.RunEnd(a.text, a.valueStart)
	value := a.text[a.valueStart:valueEnd]
	return lex.EndsLine(a.text, valueEnd) && (lex.Lower | lex.Digit | lex.Hyphen).MatchesAll(value) && !match.ContainsAnyFold(a.name, value)
}
