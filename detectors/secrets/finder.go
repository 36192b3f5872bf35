package secrets

import (
	"sync"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/decode"
	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
	"github.com/tracegate/tracegate/detectors/secrets/internal/pii"
	"github.com/tracegate/tracegate/detectors/secrets/internal/rules"
	"github.com/tracegate/tracegate/detectors/secrets/internal/search"
)

// A Finder applies the rules to a text and to everything that the text encodes: behind color codes,
// escapes, percent-encoding, base64 and hex, and across wrapped lines. The zero value finds credentials and
// account ids. A Finder is safe for concurrent use.
type Finder struct {
	Personal bool // also find personal data
	Media    bool // also report images and audio in base64

	// LongTail, if set, is called for each run of token characters that looks random.
	LongTail func(text string, run match.Span) []Finding

	// Fingerprints, if set, identifies values from earlier runs.
	Fingerprints *FingerprintIndex
}

// Find returns the findings in text, sorted and without overlaps.
func (f *Finder) Find(text string) []Finding {
	findings, _ := f.Scan(text)
	return findings
}

// Scan is Find that also reports whether it decoded any part of text. If it did not, Known.FindVerbatim is
// sufficient for values that are learned later.
func (f *Finder) Scan(text string) (findings []Finding, hasEncodedText bool) {
	scanner := decode.Scanner{Detector: (*ruleDetector)(f), ReportMedia: f.Media}
	findings = scanner.Scan(text)
	return findings, scanner.HasDecoded
}

var (
	loadSecretRules = sync.OnceValue(func() search.RuleSet { return search.NewRuleSet(rules.Reportable(), rules.MaskOnly()) })
	loadAllRules    = sync.OnceValue(func() search.RuleSet { return search.NewRuleSet(rules.Reportable(), rules.MaskOnly(), pii.Rules()) })
)

// ruleDetector implements decode.Detector for a Finder without exporting those methods.
type ruleDetector Finder

func (d *ruleDetector) Detect(s *search.State) []Finding {
	s.Findings = d.detectByKeyword(s)
	if d.Personal {
		pii.MatchCandidates(s)
	}
	return s.Findings
}

// detectByKeyword applies the rules that start from a keyword, and searches for fingerprinted values.
func (d *ruleDetector) detectByKeyword(s *search.State) []Finding {
	loadRules := loadSecretRules
	if d.Personal {
		loadRules = loadAllRules
	}
	if len(s.Text) >= lex.MinFindingLen {
		loadRules().Apply(s)
	}
	return append(s.Findings, d.Fingerprints.findValues(s.Text)...)
}

func (d *ruleDetector) DetectInRun(findings []Finding, text string, run match.Span, direct []Finding) []Finding {
	covering, isCovered := finding.FindCovering(direct, run.End-1)
	if !isCovered {
		findings = decode.AppendAfterWrappedName(findings, text, run, d.detectByKeyword)
		if f, ok := rules.MatchNearKeyword(text, run); ok {
			findings = append(findings, f)
		}
	}
	hasKnownFormat := isCovered && covering.Start <= run.Start && !finding.IsGenericKind(covering.Kind)
	if d.LongTail != nil && !hasKnownFormat {
		findings = append(findings, d.LongTail(text, run)...)
	}
	return findings
}
