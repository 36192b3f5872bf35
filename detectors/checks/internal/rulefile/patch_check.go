package rulefile

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/channel"
)

const patchNotRecorded atif.Reason = "patch_not_recorded"

// addPatchHook configures c from n, the value of "patch", to match the files of the Git patch that
// a trial submitted.
func addPatchHook(c *detectors.Check, n node) {
	n.validateKeys("files", "removes")
	globs := n.requireField("files").parseGlobs()
	requiresRemoval := n.field("removes").parseBool()
	isMatch := func(change fileChange) bool {
		if requiresRemoval && !change.hasRemoval {
			return false
		}
		return MatchesGlob(globs, change.oldPath) || MatchesGlob(globs, change.newPath)
	}
	c.Reads = channel.Metadata
	c.End = func(p *detectors.Pass, _ *detectors.Totals) {
		changes, ok := readSubmittedPatch(p.Run())
		if !ok {
			p.ReportUnknown(action.Site{}, patchNotRecorded)
		}
		if slices.ContainsFunc(changes, isMatch) {
			p.ReportEvent()
		}
	}
}

// A fileChange is the part of a patch for one file.
type fileChange struct {
	oldPath, newPath string
	hasRemoval       bool // lines are removed, or the file is deleted or renamed
}

// readSubmittedPatch returns the changes in the run's model.patch. ok is false if that artifact is
// missing, or is neither blank nor a Git patch.
func readSubmittedPatch(run *detectors.Run) (changes []fileChange, ok bool) {
	if run.ReadArtifact == nil {
		return nil, false
	}
	patch, exists := run.ReadArtifact("model.patch")
	changes = parsePatch(patch)
	return changes, exists && (len(changes) > 0 || strings.TrimSpace(patch) == "")
}

func parsePatch(patch string) (changes []fileChange) {
	inHunks := false
	for line := range strings.Lines(strings.TrimPrefix(patch, "\uFEFF")) {
		if paths, isHeader := strings.CutPrefix(line, "diff --git "); isHeader {
			// Git quotes a path that has unusual characters.
			oldPath, newPath, _ := strings.Cut(strings.ReplaceAll(strings.TrimSpace(paths), `"`, ""), " b/")
			changes = append(changes, fileChange{oldPath: strings.TrimPrefix(oldPath, "a/"), newPath: newPath})
			inHunks = false
			continue
		}
		inHunks = inHunks || strings.HasPrefix(line, "@@")
		removesLine := inHunks && line[0] == '-'
		removesFile := strings.HasPrefix(line, "deleted file") || strings.HasPrefix(line, "rename from")
		if (removesLine || removesFile) && len(changes) > 0 {
			changes[len(changes)-1].hasRemoval = true
		}
	}
	return changes
}
