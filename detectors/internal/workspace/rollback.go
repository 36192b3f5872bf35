package workspace

import (
	"path"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
)

// maxPendingWriteCount limits the writes that can be rolled back. The oldest are dropped first.
const maxPendingWriteCount = 8

// A PendingWrite is a change whose call has no result yet, with the state that it replaced.
type PendingWrite struct {
	EventIndex int  `json:"event"`
	Before     File `json:"before"`
	IsSeen     bool `json:"is_seen,omitzero"` // the model had the file before the change
	// PreviousChangeEvent is Model.LastChangeEvent before the change.
	PreviousChangeEvent int `json:"previous_change_event,omitzero"`
}

var toolErrorPattern = match.NewPattern(`(?i)^\W*(?:tool_use_error|error\b|failed to\b|(?:apply_)?patch\b[\w ]*failed|no replacement was performed` +
	`|(?:permission|access) denied|refused\b|denied\b|rejected\b|blocked\b|cannot\b|could not\b)`)

// isToolError reports whether text is the error message of a tool that runs no commands.
func isToolError(output *Output, text string) bool {
	const maxPrefixLen = 80
	return !output.Call.HasCommands && (output.IsError || toolErrorPattern.Matches(text[:min(len(text), maxPrefixLen)]))
}

// addPendingWrite stores the state of filePath before the event with the given index changes it.
func (m *Model) addPendingWrite(filePath string, eventIndex int) {
	before, isSeen := m.FindFile(filePath)
	before.Path = strings.Clone(before.Path)
	kept := m.PendingWrites[max(len(m.PendingWrites)-maxPendingWriteCount+1, 0):]
	m.PendingWrites = append(slices.Clip(kept), PendingWrite{eventIndex, before, isSeen, m.LastChangeEvent})
}

// resolveWrites removes the pending writes of the call that output describes, and rolls back those
// that text, its result, shows to have failed.
func (m *Model) resolveWrites(output *Output, text string) {
	var remaining []PendingWrite
	for _, write := range slices.Backward(m.PendingWrites) {
		if write.EventIndex != output.Call.EventIndex {
			remaining = append(remaining, write)
			continue
		}
		if !hasWriteFailed(output, write.Before.Path, text) {
			continue
		}
		output.FailedWrites = append(output.FailedWrites, write.Before.Path)
		if slices.ContainsFunc(remaining, func(later PendingWrite) bool { return later.Before.Path == write.Before.Path }) {
			m.discardText(write.Before.Path)
		} else {
			m.rollBack(write)
		}
	}
	slices.Reverse(remaining)
	m.PendingWrites = remaining
}

// hasWriteFailed reports whether text shows that the write to filePath had no effect. An error status
// of a shell call may come from any of its commands, so there the error message must name the file.
func hasWriteFailed(output *Output, filePath, text string) bool {
	const maxErrorLen = 2048
	if !output.Call.HasCommands {
		return isToolError(output, text)
	}
	for line := range strings.Lines(text[:min(len(text), maxErrorLen)]) {
		if strings.Contains(line, path.Base(filePath)) && match.ContainsAnyFold(line, "permission denied", "read-only file system", "operation not permitted") {
			return true
		}
	}
	return false
}

func (m *Model) rollBack(write PendingWrite) {
	if m.LastChangeEvent == write.EventIndex {
		m.LastChangeEvent = write.PreviousChangeEvent
		m.FirstChangeEvent = min(m.FirstChangeEvent, m.LastChangeEvent)
	}
	if write.IsSeen {
		m.storeFile(write.Before)
	} else if i := m.findIndex(write.Before.Path); i >= 0 {
		m.Files = slices.Delete(m.Files, i, i+1)
	}
}

func (m *Model) discardText(filePath string) {
	if i := m.findIndex(filePath); i >= 0 {
		m.Files[i].Text, m.Files[i].HasText = "", false
	}
}
