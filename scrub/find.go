package scrub

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets"
)

// findSecrets returns the findings to mask in decoded text, each with its canonical Value. In pass 1 it also
// learns them. hasEncodedText reports whether a value that is learned later could be encoded in text.
func (s *scrubber) findSecrets(field secrets.Field, text string) (findings []secrets.Finding, hasEncodedText bool) {
	return s.findSecretsCached(cacheSlot{}, field, text)
}

// findSecretsCached is findSecrets that reads and updates the cached result of the rules in slot.
func (s *scrubber) findSecretsCached(slot cacheSlot, field secrets.Field, text string) (findings []secrets.Finding, hasEncodedText bool) {
	findings, hasEncodedText, ok := slot.loadFindings()
	if !ok {
		findings, hasEncodedText = s.searchInChunks(text, (*scrubber).applyRules)
		slot.storeFindings(findings, hasEncodedText)
	}
	if !field.IsZero() {
		findings = append(findings, s.finder.FindInField(field, text)...)
	}
	switch {
	case s.isLearning():
	case hasEncodedText:
		learned, _ := s.searchInChunks(text, (*scrubber).findLearnedValues)
		findings = append(findings, learned...)
	default:
		findings = append(findings, s.known.FindVerbatim(text)...)
	}
	if len(findings) == 0 {
		return nil, hasEncodedText
	}
	findings = s.removeAllowed(text, secrets.Merge(findings))
	if s.isLearning() {
		s.learnValues(text, findings)
	}
	for i, f := range findings {
		findings[i].Value = secrets.Canonicalize(f.Kind, f.ValueIn(text))
		if !s.isLearning() {
			findings[i].Kind, findings[i].Class = s.known.Classify(f, findings[i].Value)
		}
	}
	return findings, hasEncodedText
}

// applyRules is the searchFunc for the rules.
func (s *scrubber) applyRules(text string) ([]secrets.Finding, bool) { return s.finder.Scan(text) }

// findLearnedValues is the searchFunc for learned values in a text that has encoded parts.
func (s *scrubber) findLearnedValues(text string) ([]secrets.Finding, bool) {
	return s.known.Find(text), true
}

// findCandidates returns the ranges of undecoded text in which a learned value may occur.
func (s *scrubber) findCandidates(rawText string) scanRanges {
	return newScanRanges(s.known.AppendCandidates(nil, rawText, match.Span{End: len(rawText)}))
}

func (s *scrubber) learnValues(text string, findings []secrets.Finding) {
	for _, f := range findings {
		s.learner.Learn(text, f)
	}
}

// removeAllowed deletes, in place, the findings whose value or text is in Options.Allow.
func (s *scrubber) removeAllowed(text string, findings []secrets.Finding) []secrets.Finding {
	if len(s.allowedValues) == 0 {
		return findings
	}
	return slices.DeleteFunc(findings, func(f secrets.Finding) bool {
		return s.allowedValues[strings.ToLower(f.ValueIn(text))] || s.allowedValues[strings.ToLower(f.Of(text))]
	})
}

// scrubMetadata masks a short text that is not file content, such as a name. In pass 2 it records the
// redactions in stats, which may be nil.
func (s *scrubber) scrubMetadata(text string, stats *redactionStats) string {
	findings, _ := s.findSecrets(secrets.Field{}, text)
	masked := s.options.Masker.ReplaceFindings(text, findings)
	if stats != nil && !s.isLearning() {
		redactions := make([]redaction, len(findings))
		for i, f := range findings {
			redactions[i].finding = f
		}
		s.recordRedactions(stats, redactions, masked)
	}
	return masked
}

// maskForDisplay masks the credentials in a path or message. It keeps user names, so that the path can be
// opened, and the values in Options.Allow, which Masker.MaskFindings would mask.
func (s *scrubber) maskForDisplay(text string) secrets.Masked {
	findings, _ := s.findSecrets(secrets.Field{}, text)
	findings = slices.DeleteFunc(findings, func(f secrets.Finding) bool { return f.Class == secrets.Personal })
	return secrets.AssumeMasked(s.options.Masker.ReplaceFindings(text, findings))
}
