package rules

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/detectors/internal/datafile/datafiletest"
	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/search"
)

func TestKeywordsFile_IsValid(t *testing.T) {
	datafiletest.CheckSections(t, parseKeywordsFile())
	for _, rule := range slices.Concat(Reportable(), MaskOnly()) {
		if len(rule.Keyword) < match.MinKeywordLen {
			t.Errorf("keyword %q is shorter than %d bytes", rule.Keyword, match.MinKeywordLen)
		}
	}
	datafiletest.CheckUnique(t, "reportable keywords", search.ListKeywords(Reportable()))
	datafiletest.CheckUnique(t, "mask-only keywords", search.ListKeywords(MaskOnly()))
}

// Each positional rule must find a value in the simplest text that its row describes.
func TestKeywordsFile_EveryPositionalRuleMatches(t *testing.T) {
	const secret = "Vn3quiet8Lk2Wm4x9Zr7"
	type example struct{ text, kind string }
	var examples []example
	for row := range readRows("password_flags") {
		user := ""
		if row[1] != "" {
			user = "bob" + row[1]
		}
		for _, flag := range row[2:] {
			command := row[0] + flag
			if strings.HasSuffix(row[0], flag) {
				command = row[0]
			}
			examples = append(examples, example{command + user + secret, finding.KindPassword})
		}
	}
	for _, section := range []struct{ name, filler, argument string }{
		{"command_operands", "x ", secret},
		{"call_arguments", "x, ", strconv.Quote(secret) + ")"},
	} {
		for row := range readRows(section.name) {
			if !finding.IsGenericKind(row[1]) {
				t.Errorf("section %s: invalid kind %q", section.name, row[1])
			}
			for _, keyword := range row[2:] {
				examples = append(examples, example{keyword + strings.Repeat(section.filler, mustParse(strconv.Atoi(row[0]))) + section.argument, row[1]})
			}
		}
	}
	ruleSet := search.NewRuleSet(Reportable(), MaskOnly())
	for _, example := range examples {
		t.Run(example.text, func(t *testing.T) {
			s := &search.State{Text: example.text}
			ruleSet.Apply(s)
			if !slices.ContainsFunc(s.Findings, func(f finding.Finding) bool { return f.Of(s.Text) == secret && f.Kind == example.kind }) {
				t.Errorf("got %+v, want the secret as %s", s.Findings, example.kind)
			}
		})
	}
}
