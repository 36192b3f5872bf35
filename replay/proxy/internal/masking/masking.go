// Package masking masks secrets in the text that the proxy sends to its sink and its recordings.
package masking

import (
	"sync"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors/secrets"
)

// A LearningMasker retains the secrets that it finds, and also masks them where they recur without
// identifying context, such as a password that was read from a file and is then passed to a
// command. It is safe for concurrent use.
type LearningMasker struct {
	masker *secrets.Masker
	finder secrets.Finder

	mu      sync.Mutex // guards learner and known
	learner secrets.Learner
	known   *secrets.Known
}

// New returns a LearningMasker that replaces secrets with the placeholders of masker.
func New(masker *secrets.Masker) *LearningMasker { return &LearningMasker{masker: masker} }

// Mask learns the secrets in text, and masks those and all that were learned earlier.
func (m *LearningMasker) Mask(text string) secrets.Masked {
	findings := m.finder.Find(text)
	known := m.learnFindings(text, findings)
	return m.masker.MaskFindings(text, secrets.Merge(append(findings, known.Find(text)...)))
}

// LearnFromMessages learns the secrets in the text, attachments and tool results of history.
func (m *LearningMasker) LearnFromMessages(history []messages.Message) {
	for _, message := range history {
		contents := []atif.Content{message.Content, message.Attachments}
		for _, result := range message.Results {
			contents = append(contents, result.Content)
		}
		for _, content := range contents {
			text := content.String()
			m.learnFindings(text, m.finder.Find(text))
		}
	}
}

// LearnFromArguments learns the values in a call's arguments that only their key, such as
// "password", identifies as secrets.
func (m *LearningMasker) LearnFromArguments(arguments rawjson.Value) { m.learnByKey("", arguments) }

// learnByKey searches container, the value of the member parentKey, recursively.
func (m *LearningMasker) learnByKey(parentKey string, container rawjson.Value) {
	for _, item := range container.Items() {
		m.learnByKey(parentKey, item)
	}
	for key, value := range container.Members() {
		if field := secrets.ParseField(parentKey, key.Str()); !field.IsZero() {
			m.learnFindings(value.Str(), m.finder.FindInField(field, value.Str()))
		}
		m.learnByKey(key.Str(), value)
	}
}

// learnFindings learns the findings in text, and returns all secrets learned so far.
func (m *LearningMasker) learnFindings(text string, findings []secrets.Finding) *secrets.Known {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, finding := range findings {
		m.learner.Learn(text, finding)
	}
	if m.known == nil || len(findings) > 0 {
		m.known = m.learner.Known()
	}
	return m.known
}
