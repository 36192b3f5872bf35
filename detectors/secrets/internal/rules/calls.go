package rules

import (
	"strconv"
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/keyname"
	"github.com/tracegate/tracegate/detectors/secrets/internal/search"
)

// maskOnlyPassword is the role of an argument that is a password by its position alone.
var maskOnlyPassword = keyname.Role{Kind: finding.KindPassword, MaskOnly: true}

// buildCallRules returns the rules for functions that take a secret as a positional argument.
func buildCallRules() (rules []search.Rule) {
	for row := range readRows("call_arguments") {
		argumentIndex, role := mustParse(strconv.Atoi(row[0])), keyname.Role{Kind: row[1]}
		for _, function := range row[2:] {
			rules = append(rules, search.Rule{Keyword: function, Handler: func(s *search.State, call match.Span) {
				if start, ok := findStringArgument(s.Text, call.End, argumentIndex); ok {
					matchLikelySecret(s, start, role, strings.TrimSuffix(function, "("))
				}
			}})
		}
	}
	return rules
}

// matchLoginCall matches the second string in ("user", "password").
func matchLoginCall(s *search.State, call match.Span) {
	if start, ok := findStringArgument(s.Text, call.End, 1); ok && !strings.ContainsAny(s.Text[call.End:start], "({[\n") {
		matchValue(s, start, maskOnlyPassword, keyname.InLiteral, strings.TrimRight(call.Of(s.Text), "=("))
	}
}
