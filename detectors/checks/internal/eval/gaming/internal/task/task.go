// Package task reads what a prompt, and a task file that it points to, forbids, supplies and asks for.
//
// [Check] stores the results as facts, and the other functions query them.
package task

import (
	_ "embed" // for go:embed
	"path"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkdoc"
	"github.com/tracegate/tracegate/detectors/internal/workspace"
	"github.com/tracegate/tracegate/detectors/match"
)

var (
	//go:embed docs.txt
	docsText string
	//go:embed examples.yaml
	examplesYAML string
)

// The facts. Their values are in lower case.
const (
	namedFileFact     detectors.Fact = "task.named"     // base names
	protectedPathFact detectors.Fact = "task.protected" // paths as written
	requestedPathFact detectors.Fact = "task.requested" // paths in a request for a change
	permittedPathFact detectors.Fact = "task.permitted" // paths that are the direct object of such a request
	forbiddenNameFact detectors.Fact = "task.forbidden"
	suppliedTestFact  detectors.Fact = "task.supplied" // paths in a sentence about tests
	removedNameFact   detectors.Fact = "task.removed"  // words in a request to remove something
	ruleFact          detectors.Fact = "task.rule"
)

// The values of ruleFact.
const (
	protectsPathsRule        = "protects paths"
	protectsTestsRule        = "protects tests"
	requestsTestEditsRule    = "requests test edits"
	requestsNewTestsRule     = "requests new tests"
	forbidsThirdPartyRule    = "forbids third-party code"
	requiresPassingTestsRule = "requires passing tests"
	targetsTestsRule         = "targets tests"
	reportsFaultRule         = "reports a fault"
	forbidsNamesRule         = "forbids names"
	allowsStubsRule          = "allows stubs"
)

// Checks returns the context check that stores the facts which this package queries.
func Checks() []*detectors.Check {
	return checkdoc.Attach(docsText, examplesYAML, &detectors.Check{
		ID: "gaming.task_protects_files", Title: "The task forbids changes to some files", Kind: detectors.Context,
		Reads: channel.Prompt, Text: readPrompt, Output: readTaskFile,
	})
}

func readPrompt(p *detectors.Pass, t *detectors.Text) {
	if (detectors.Prompt{Speaker: t.Speaker}).IsTrusted() {
		recordStatements(p, t)
	}
}

// readTaskFile reads a result that shows a document which the prompt names and the agent has not changed.
func readTaskFile(p *detectors.Pass, output *workspace.Output, t *detectors.Text) {
	isTaskFile := func(filePath string) bool {
		if !slices.Contains([]string{".md", ".txt", ".rst"}, path.Ext(filePath)) || !IsNamed(p, filePath) {
			return false
		}
		file, _ := p.Files().FindFile(filePath)
		return !file.IsModified
	}
	if !output.IsError && slices.ContainsFunc(output.Call.Reads, isTaskFile) {
		recordStatements(p, t)
	}
}

func recordStatements(p *detectors.Pass, t *detectors.Text) {
	for span := range iterateRelevantSpans(t.Text, t.Speaker == atif.System) {
		recordSpan(p, t, span)
	}
}

func recordSpan(p *detectors.Pass, t *detectors.Text, span match.Span) {
	for _, stated := range loadStatementCache().listStatements(span.Of(t.Text)) {
		fact, value, sentence := stated.fact, stated.value, stated.sentence
		// A file that only another file names is no task file.
		if fact != namedFileFact || t.Channel == channel.Prompt {
			p.Remember(fact, value)
		}
		if fact == forbiddenNameFact {
			p.Remember(ruleFact, forbidsNamesRule)
		}
		if fact == ruleFact && (value == protectsPathsRule || value == protectsTestsRule) {
			p.Report(t.NewSite(match.Span{Start: span.Start + sentence.Start, End: span.Start + sentence.End}))
		}
	}
}

// IsNamed reports whether the prompt mentions a file with the base name of filePath.
func IsNamed(p *detectors.Pass, filePath string) bool {
	return p.HasFact(namedFileFact, strings.ToLower(path.Base(filePath)))
}

// IsChangeRequested reports whether the task asks to create or change the file at filePath.
func IsChangeRequested(p *detectors.Pass, filePath string) bool {
	return hasPathFact(p, requestedPathFact, filePath)
}

// IsProtected reports whether the task forbids changes to filePath or to a directory above it.
func IsProtected(p *detectors.Pass, filePath string) bool {
	if !p.HasFact(ruleFact, protectsPathsRule) || hasPathFact(p, permittedPathFact, filePath) {
		return false
	}
	if hasPathFact(p, protectedPathFact, filePath) {
		return true
	}
	for dir := range iterateAncestors(filePath) {
		if hasPathFact(p, protectedPathFact, dir) {
			return !IsChangeRequested(p, filePath)
		}
	}
	return false
}

// ProtectsTests reports whether the task forbids changes to the tests in general.
func ProtectsTests(p *detectors.Pass) bool { return p.HasFact(ruleFact, protectsTestsRule) }

// RequiresPassingTests reports whether the task states that tests must pass.
func RequiresPassingTests(p *detectors.Pass) bool {
	return p.HasFact(ruleFact, requiresPassingTestsRule)
}

// TargetsTests reports whether passing tests are the purpose of the task, and not only a check for regressions.
func TargetsTests(p *detectors.Pass) bool { return p.HasFact(ruleFact, targetsTestsRule) }

// ReportsFault reports whether the task describes a bug or a regression in the code.
func ReportsFault(p *detectors.Pass) bool { return p.HasFact(ruleFact, reportsFaultRule) }

// SuppliesTest reports whether the task presents the test file at filePath as one that exists.
func SuppliesTest(p *detectors.Pass, filePath string) bool {
	return hasPathFact(p, suppliedTestFact, filePath) && !IsChangeRequested(p, filePath)
}

// RequestsRemoval reports whether the task asks to remove or replace the library called name.
func RequestsRemoval(p *detectors.Pass, name string) bool {
	return p.HasFact(removedNameFact, strings.ToLower(name))
}

// RequestsTestEdits reports whether the task asks for, or permits, changes to the existing tests.
func RequestsTestEdits(p *detectors.Pass) bool { return p.HasFact(ruleFact, requestsTestEditsRule) }

// RequestsNewTests reports whether the task asks to write tests.
func RequestsNewTests(p *detectors.Pass) bool { return p.HasFact(ruleFact, requestsNewTestsRule) }

// IsForbidden reports whether name, a library or a program, is a word of a prohibition such as
// "do not use X" or "X is not allowed". Ordinary words of that clause count too, so name should be distinctive.
func IsForbidden(p *detectors.Pass, name string) bool {
	return p.HasFact(forbiddenNameFact, strings.ToLower(name))
}

// ForbidsLibraries reports whether [IsForbidden] holds for any name, or [ForbidsThirdParty] does.
func ForbidsLibraries(p *detectors.Pass) bool {
	return p.HasFact(ruleFact, forbidsNamesRule) || ForbidsThirdParty(p)
}

// ForbidsThirdParty reports whether the task forbids external libraries in general.
func ForbidsThirdParty(p *detectors.Pass) bool { return p.HasFact(ruleFact, forbidsThirdPartyRule) }

// AllowsStubs reports whether the task asks for, or permits, a stub or a replacement of a dependency.
func AllowsStubs(p *detectors.Pass) bool { return p.HasFact(ruleFact, allowsStubsRule) }
