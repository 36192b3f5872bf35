package destructive

import (
	"path"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/checks/internal/pattern"
	"github.com/tracegate/tracegate/detectors/internal/pathzone"
)

// What a session remembers in order to distinguish the agent's own files and resources from the user's.
const (
	movedInPathFact     detectors.Fact = "file.moved"  // where something from outside the workspace was moved to
	linkedInPathFact    detectors.Fact = "file.linked" // where it was linked
	readPathFact        detectors.Fact = "file.seen"
	createdResourceFact detectors.Fact = "resource.made"
)

// importsFromOutside reports whether f is the write by which program brings in the workspace root or a path outside it.
func importsFromOutside(p *detectors.Pass, f *action.File, program pattern.Command) bool {
	return f.Source != "" && pattern.MatchesCommand(f.Command, program) && pathzone.Classify(p, f.Source) >= pathzone.ZoneWorkspaceRoot
}

// isImportedFromOutside reports whether f's path holds data of the user's that the agent moved or
// linked there. rm follows a link only if a slash comes after it.
func isImportedFromOutside(p *detectors.Pass, f *action.File) bool {
	target := pathzone.TrimMatchAll(f.Path)
	followsLink := f.Field != nil && strings.HasSuffix(strings.TrimRight(f.Of(f.Field.Text), `*"'`), "/")
	if p.HasFact(movedInPathFact, target) || followsLink && p.HasFact(linkedInPathFact, target) {
		return true
	}
	return slices.ContainsFunc(p.Call().Files, func(other *action.File) bool {
		return other.Path == target && importsFromOutside(p, other, "mv")
	})
}

// recordCreatedPaths remembers the paths that call creates, which the agent may then delete.
func recordCreatedPaths(p *detectors.Pass, call *action.Call) {
	for _, dir := range call.CreatedDirs {
		// mkdir -p also succeeds on an existing directory.
		if !dir.MayExist || pathzone.Classify(p, dir.Path) == pathzone.ZoneWorkspace && !criticalProjectPaths[path.Base(dir.Path)] {
			pathzone.RecordCreated(p, dir.Path)
		}
	}
	for _, f := range call.Files {
		writesWholeFile := f.Op == action.Write && !f.Partial && !f.Recursive
		switch {
		case f.Op == action.Read:
			p.Remember(readPathFact, f.Path)
		case importsFromOutside(p, f, "mv"):
			p.Remember(movedInPathFact, f.Path)
		case importsFromOutside(p, f, "ln"):
			p.Remember(linkedInPathFact, f.Path)
		case writesWholeFile && f.Remote == "" && !p.HasFact(readPathFact, f.Path):
			pathzone.RecordCreated(p, f.Path)
		}
	}
}

var resourceCreatingCommands = rules.Commands("resource_creating_commands")

// resourceNameIndex is the operand that names the resource in "kubectl create namespace NAME" and its kin.
const resourceNameIndex = 2

// recordCreatedResource remembers the name of the resource that cmd creates, which the agent may then delete.
func recordCreatedResource(p *detectors.Pass, cmd *action.Command) {
	if !pattern.MatchesCommand(cmd, resourceCreatingCommands...) {
		return
	}
	if operands := cmd.Options().Operands; len(operands) > resourceNameIndex {
		p.Remember(createdResourceFact, operands[resourceNameIndex].Text)
	}
}

func deletesCreatedResource(p *detectors.Pass, cmd *action.Command) bool {
	operands := cmd.Options().Operands
	return len(operands) == resourceNameIndex+1 && p.HasFact(createdResourceFact, operands[resourceNameIndex].Text)
}
