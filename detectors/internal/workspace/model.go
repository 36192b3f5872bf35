// Package workspace models the files that an agent reads and writes: their roles, and their text
// before and after each change, as far as the trace shows it. It also has the outcomes of test runs,
// builds and installs.
//
// The model is updated one event at a time and is bounded. A file that was evicted is treated as
// never seen, and a text that was evicted as unknown.
package workspace

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/action"
)

// The limits of a Model. The least recently used files are evicted first.
const (
	maxFileCount  = 1024
	maxFileBytes  = 256 << 10
	maxTotalBytes = 2 << 20
)

// A Model is what a trace has shown of the workspace so far. The zero value is empty. It marshals to JSON.
type Model struct {
	// Files is ordered from the least to the most recently used.
	Files []File `json:"files,omitempty"`
	// LastChangeEvent is the index of the latest event that changed a file which can affect a test, or 0.
	LastChangeEvent int `json:"last_change_event,omitzero"`
	// FirstChangeEvent is the index of the first such event, or 0.
	FirstChangeEvent int `json:"first_change_event,omitzero"`
	// PendingWrites is ordered from the oldest to the latest, and is never modified in place.
	PendingWrites []PendingWrite `json:"pending_writes,omitempty"`
	Runs          RunHistory     `json:"runs,omitzero"`
}

// A File is the state of one path.
type File struct {
	Path string `json:"path"`
	// Text is the whole content, with secrets masked. It is valid only if HasText.
	Text    string `json:"text,omitzero"`
	HasText bool   `json:"has_text,omitzero"`
	// IsPreexisting means that the agent read or edited the file before it ever wrote all of it.
	// Otherwise the agent either created it, or overwrote it unseen.
	IsPreexisting bool `json:"is_preexisting,omitzero"`
	IsModified    bool `json:"is_modified,omitzero"`
	IsDeleted     bool `json:"is_deleted,omitzero"`
}

// Clone returns a Model that can be updated independently of m.
func (m *Model) Clone() Model {
	clone := *m
	clone.Files = slices.Clone(m.Files)
	return clone
}

// FindFile returns the state of a resolved path. ok is false if the trace has not shown the file.
func (m *Model) FindFile(filePath string) (file File, ok bool) {
	if i := m.findIndex(filePath); i >= 0 {
		return m.Files[i], true
	}
	return File{Path: filePath}, false
}

func (m *Model) findIndex(filePath string) int {
	for i, file := range slices.Backward(m.Files) {
		if action.IsSamePath(file.Path, filePath) {
			return i
		}
	}
	return -1
}

// storeFile makes file the most recently used one, and enforces the limits. It copies the strings
// that could keep the trace's buffer in memory.
func (m *Model) storeFile(file File) {
	previous := File{}
	if i := m.findIndex(file.Path); i >= 0 {
		previous = m.Files[i]
		m.Files = slices.Delete(m.Files, i, i+1)
	} else if len(m.Files) == maxFileCount {
		m.Files = slices.Delete(m.Files, 0, 1)
	}
	if !file.HasText || len(file.Text) > maxFileBytes || !isTextTracked(file.Path) {
		file.Text, file.HasText = "", false
	}
	file.Path, file.Text = reuseOrClone(file.Path, previous.Path), reuseOrClone(file.Text, previous.Text)
	m.Files = append(m.Files, file)
	if len(file.Text) > len(previous.Text) {
		m.evictTexts()
	}
}

func reuseOrClone(text, stored string) string {
	if text == stored {
		return stored
	}
	return strings.Clone(text)
}

func (m *Model) evictTexts() {
	totalBytes := 0
	for i := len(m.Files) - 1; i >= 0; i-- {
		totalBytes += len(m.Files[i].Text)
		if totalBytes > maxTotalBytes {
			m.Files[i].Text, m.Files[i].HasText = "", false
		}
	}
}

// isTextTracked reports whether the text of a file is worth storing, because checks analyse it.
func isTextTracked(filePath string) bool {
	return DetectLanguage(filePath) != LanguageUnknown || ClassifyRole(filePath) == RoleConfig
}
