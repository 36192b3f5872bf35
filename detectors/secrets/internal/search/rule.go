package search

import (
	"slices"

	"github.com/tracegate/tracegate/detectors/match"
)

// A Rule examines the text around each occurrence of its keyword, which matches in any ASCII case.
type Rule struct {
	Keyword string
	Handler Handler
}

// A Handler adds to s the findings around one occurrence of a keyword.
type Handler func(s *State, keyword match.Span)

// NewRules returns one rule with the given handler for each keyword.
func NewRules(handler Handler, keywords ...string) []Rule {
	rules := make([]Rule, len(keywords))
	for i, keyword := range keywords {
		rules[i] = Rule{keyword, handler}
	}
	return rules
}

// ListKeywords returns the keyword of each rule.
func ListKeywords(rules []Rule) []string {
	keywords := make([]string, len(rules))
	for i, rule := range rules {
		keywords[i] = rule.Keyword
	}
	return keywords
}

// ApplyRules runs the rule of each hit. Hit.Keyword is an index into rules.
func (s *State) ApplyRules(rules []Rule, hits []match.Hit) {
	for _, hit := range hits {
		rules[hit.Keyword].Handler(s, hit.Span)
	}
}

// A RuleSet is a list of rules and the matcher for their keywords.
type RuleSet struct {
	rules   []Rule
	matcher *match.Matcher
}

// NewRuleSet concatenates the given lists. Rules whose keywords start at the same offset run in list order.
func NewRuleSet(lists ...[]Rule) RuleSet {
	rules := slices.Concat(lists...)
	return RuleSet{rules, match.New(ListKeywords(rules))}
}

// Apply makes the keyword pass over s.Text and runs the rule of each hit.
func (set RuleSet) Apply(s *State) { s.ApplyRules(set.rules, s.FindKeywords(set.matcher)) }
