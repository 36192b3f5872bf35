// Package longtail finds the tokens of providers that package secrets has no rule for, with the rule data
// of Betterleaks (MIT). A pattern runs only where its keyword is next to text that looks random. The
// filters of Betterleaks are replaced by our own, and its live validation never runs.
package longtail

import (
	"slices"
	"strings"
	"sync"

	"github.com/betterleaks/betterleaks/v2/config"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets"
)

// A rule is the part of a Betterleaks rule that this package uses.
type rule struct {
	kind       string
	pattern    *match.Pattern
	valueGroup int // the first capture group that may hold the token
}

type ruleSet struct {
	matcher        *match.Matcher
	rulesByKeyword []*rule
}

var loadRules = sync.OnceValue(func() ruleSet {
	defaults, err := config.Default()
	if err != nil {
		panic("longtail: parsing the embedded Betterleaks rules: " + err.Error())
	}
	var set ruleSet
	var keywords []string
	for _, source := range defaults.Rules {
		if !isUsable(source) {
			continue
		}
		provider, _, _ := strings.Cut(source.ID, "-") // shopify-access-token is a SHOPIFY_TOKEN
		r := &rule{strings.ToUpper(provider) + "_TOKEN", match.NewPattern(source.Regex), max(source.ValueGroup, 1)}
		for _, keyword := range source.Keywords {
			if len(keyword) >= match.MinKeywordLen {
				keywords, set.rulesByKeyword = append(keywords, keyword), append(set.rulesByKeyword, r)
			}
		}
	}
	set.matcher = match.New(keywords)
	return set
})

// isUsable rejects the rules for public identifiers and file paths, and for syntax that package secrets
// parses more precisely.
func isUsable(source config.Rule) bool {
	for word := range strings.SplitSeq(source.ID, "-") {
		switch word {
		case "generic", "curl", "jwt", "connection", "gcp", "id", "public", "pub", "publishable":
			return false
		}
	}
	matchesContent := source.Regex != "" && source.Path == ""
	return matchesContent && !source.SkipReport && source.ID != "private-key"
}

// Find returns the tokens that overlap a run of token characters in text. It is a value for [secrets.Finder.LongTail].
func Find(text string, run match.Span) (findings []secrets.Finding) {
	const maxBefore, maxAfter, maxRunLen = 64, 160, 1500
	if run.End-run.Start > maxRunLen {
		return nil
	}
	set := loadRules()
	// Terraform's keyword follows the run.
	keywordWindow := match.Span{Start: max(run.Start-maxBefore, 0), End: min(run.End+len(".atlasv1"), len(text))}
	var hitBuffer [8]match.Hit
	var applied []*rule
	for _, hit := range set.matcher.Append(hitBuffer[:0], keywordWindow.Of(text)) {
		r := set.rulesByKeyword[hit.Keyword]
		keyword := match.Span{Start: keywordWindow.Start + hit.Start, End: keywordWindow.Start + hit.End}
		if slices.Contains(applied, r) || isInsideWord(text, keyword.Start) {
			continue
		}
		applied = append(applied, r)
		if token, ok := findTruncatedToken(text, keyword, run); ok {
			findings = append(findings, secrets.Finding{Span: token, Kind: r.kind, Class: secrets.Sensitive})
		}
		window := match.WidenSpan(text, run, maxBefore, maxAfter)
		for _, groups := range r.pattern.Regexp().FindAllStringSubmatchIndex(loadEscapeReplacer().Replace(window.Of(text)), -1) {
			token := r.selectValueGroup(groups)
			token.Start, token.End = token.Start+window.Start, token.End+window.Start
			if token.Start < run.End && token.End > run.Start && isPlausibleToken(text, token) {
				findings = append(findings, secrets.Finding{Span: token, Kind: r.kind, Class: secrets.Sensitive})
			}
		}
	}
	return findings
}

// loadEscapeReplacer returns a replacer that turns white-space escapes into white space of the same length,
// so that patterns see the word boundaries that they expect and offsets do not change.
var loadEscapeReplacer = sync.OnceValue(func() *strings.Replacer { return strings.NewReplacer(`\n`, "\n ", `\t`, "  ", `\r`, "  ") })

// selectValueGroup returns the first non-empty capture group from r.valueGroup on, or else the whole match.
func (r *rule) selectValueGroup(groups []int) match.Span {
	for i := 2 * r.valueGroup; i < len(groups); i += 2 {
		if groups[i] < groups[i+1] {
			return match.Span{Start: groups[i], End: groups[i+1]}
		}
	}
	return match.Span{Start: groups[0], End: groups[1]}
}
