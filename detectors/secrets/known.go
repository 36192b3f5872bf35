package secrets

import (
	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/decode"
	"github.com/tracegate/tracegate/detectors/secrets/internal/index"
	"github.com/tracegate/tracegate/detectors/secrets/internal/search"
)

// Known finds learned values: whole or in fragments, verbatim or encoded. It is safe for concurrent use.
type Known struct {
	labels map[string]index.Label // by canonical value
	index  *index.Index
}

// Classify returns the kind and class that value has in every file. If value was not learned, they are those of f.
func (k *Known) Classify(f Finding, value string) (kind string, class Class) {
	if label, ok := k.labels[value]; ok && (label.Class == Personal) == (f.Class == Personal) {
		return label.Kind, label.Class
	}
	return f.Kind, f.Class
}

// Find returns the learned values in text, sorted and without overlaps.
func (k *Known) Find(text string) []Finding {
	if k.index.IsEmpty() {
		return nil
	}
	scanner := decode.Scanner{Detector: indexDetector{k.index}}
	return scanner.Scan(text)
}

// FindVerbatim is Find without decoding. Findings may overlap and are not sorted.
func (k *Known) FindVerbatim(text string) []Finding { return k.index.Find(text) }

// AppendCandidates appends the spans of undecoded JSON, in and next to the sorted spans near, at which a
// string may contain a learned value. It misses only escapes of bytes for which IsCommonlyEscaped is false.
func (k *Known) AppendCandidates(candidates []match.Span, rawJSON string, near ...match.Span) []match.Span {
	return k.index.AppendCandidates(candidates, rawJSON, near...)
}

// indexDetector implements decode.Detector for learned values.
type indexDetector struct{ index *index.Index }

func (d indexDetector) Detect(s *search.State) []Finding { return d.index.Find(s.Text) }

// DetectInRun adds nothing, because Detect has already searched the run.
func (indexDetector) DetectInRun(findings []Finding, _ string, _ match.Span, _ []Finding) []Finding {
	return findings
}
