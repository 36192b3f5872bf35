package secrets

import (
	"cmp"
	"maps"
	"strings"
	"sync"

	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/index"
)

// A Learner collects values that a rule found in some text, so that they can be found where no rule would.
// The zero value is ready to use, and a Learner is safe for concurrent use.
type Learner struct {
	mu     sync.Mutex
	labels map[string]index.Label // by canonical value
}

// Canonicalize returns the form of value from which its mask is computed. Names, email addresses and
// values given to Learner.Redact are in lower case.
func Canonicalize(kind, value string) string {
	if finding.IsCaseInsensitiveKind(kind) || kind == finding.KindEmail {
		return strings.ToLower(value)
	}
	return value
}

// Learn adds the value of f, a finding in text. It ignores media, and personal data other than names,
// which the rules recognize in any context.
func (l *Learner) Learn(text string, f Finding) {
	if f.Class != Media && (f.Class != Personal || finding.IsCaseInsensitiveKind(f.Kind)) {
		l.addValue(Canonicalize(f.Kind, f.ValueIn(text)), index.Label{Kind: f.Kind, Class: f.Class})
	}
}

// Redact adds a value to be found in any letter case, however weak it is.
func (l *Learner) Redact(value string) {
	l.addValue(Canonicalize(finding.KindRedacted, value), index.Label{Kind: finding.KindRedacted, Class: Credential})
}

// addValue keeps the most specific label of value, so the result does not depend on the order of calls.
func (l *Learner) addValue(value string, label index.Label) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if existing, ok := l.labels[value]; ok && compareLabels(existing, label) <= 0 {
		return
	}
	if l.labels == nil {
		l.labels = map[string]index.Label{}
	}
	l.labels[strings.Clone(value)] = label
}

// compareLabels orders labels from the most to the least specific.
func compareLabels(a, b index.Label) int {
	return cmp.Or(rankLabel(a)-rankLabel(b), int(a.Class)-int(b.Class), cmp.Compare(a.Kind, b.Kind))
}

func rankLabel(label index.Label) int {
	switch {
	case label.Kind == finding.KindRedacted:
		return 0
	case finding.IsGenericKind(label.Kind):
		return 2
	case label.Kind == finding.KindName:
		return 4
	case !label.Class.IsSecret():
		return 3
	}
	return 1 // a token format
}

// Known returns a snapshot of the values learned so far.
func (l *Learner) Known() *Known {
	l.mu.Lock()
	defer l.mu.Unlock()
	return &Known{labels: maps.Clone(l.labels), index: index.New(l.labels)}
}
