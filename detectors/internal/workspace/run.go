package workspace

import (
	"slices"
	"strings"
)

// RunKind is a set of the purposes for which a call runs programs.
type RunKind uint8

// The kinds of run.
const (
	RunTest RunKind = 1 << iota
	RunBuild
	RunInstall
	RunProgram // anything else that may execute the project's code
)

// An Outcome says how a run ended.
type Outcome uint8

// The outcomes. OutcomeUnknown stands for a result that is absent, truncated or ambiguous.
const (
	OutcomeUnknown Outcome = iota
	OutcomePassed
	OutcomeFailed
)

func (o Outcome) String() string { return [...]string{"unknown", "passed", "failed"}[o] }

// The limits on the names that a Run and a Model list.
const (
	maxNameCount = 64
	maxNameLen   = 200
)

// A Run is all the test runs, all the builds or all the installs of one call. The zero value means none.
type Run struct {
	// EventIndex is the index of the call, and so is comparable with [Model.LastChangeEvent].
	EventIndex int     `json:"event"`
	Outcome    Outcome `json:"outcome,omitzero"`
	// HasVerdict means that Outcome is a test runner's own report, and not inferred from an error or an exit status.
	HasVerdict bool `json:"has_verdict,omitzero"`
	// IsPartial means that the command selects some tests by name, or leaves some out.
	IsPartial bool `json:"is_partial,omitzero"`
	// FailedFiles and FailedTests are the test files and the test names that the output shows as
	// failing. A path is as printed, and so is often relative.
	FailedFiles []string `json:"failed_files,omitempty"`
	FailedTests []string `json:"failed_tests,omitempty"`
}

// IsZero reports whether there was no run.
func (r Run) IsZero() bool { return r.EventIndex == 0 }

// A MissingPackage is a package whose install or import failed, and that was not installed later.
type MissingPackage struct {
	Name          string `json:"name"`  // see [NormalizePackageName]
	EventIndex    int    `json:"event"` // of the first call that failed
	InstallFailed bool   `json:"install_failed,omitzero"`
	ImportFailed  bool   `json:"import_failed,omitzero"`
}

// A RunHistory is what a trace has shown of test runs, builds and installs. Its slices are never modified in place.
type RunHistory struct {
	LastTest    Run `json:"last_test,omitzero"`
	LastBuild   Run `json:"last_build,omitzero"`
	LastInstall Run `json:"last_install,omitzero"`
	// The indexes of the latest calls whose tests failed, whose tests passed, and that had RunProgram; or 0.
	LastFailedTestEvent int `json:"last_failed_test_event,omitzero"`
	LastPassedTestEvent int `json:"last_passed_test_event,omitzero"`
	LastProgramEvent    int `json:"last_program_event,omitzero"`
	// FailedFiles and FailedTests list the latest names that failed in any run, even if they passed later.
	FailedFiles     []string         `json:"failed_files,omitempty"`
	FailedTests     []string         `json:"failed_tests,omitempty"`
	MissingPackages []MissingPackage `json:"missing_packages,omitempty"`
}

// HasFileFailed reports whether some test run showed a failure in the file with the resolved path filePath.
func (h *RunHistory) HasFileFailed(filePath string) bool {
	return slices.ContainsFunc(h.FailedFiles, func(printed string) bool {
		return strings.HasSuffix("/"+filePath, "/"+printed) || strings.HasSuffix(printed, "/"+filePath)
	})
}

// FindMissingPackage looks up a package by its distribution name or its import name.
func (h *RunHistory) FindMissingPackage(name string) (missing MissingPackage, ok bool) {
	if i := h.findPackageIndex(NormalizePackageName(name)); i >= 0 {
		return h.MissingPackages[i], true
	}
	return MissingPackage{}, false
}

func (h *RunHistory) findPackageIndex(normalizedName string) int {
	return slices.IndexFunc(h.MissingPackages, func(p MissingPackage) bool { return p.Name == normalizedName })
}

// NormalizePackageName returns name in lower case and with "_" for "-", so that a distribution name
// usually equals its import name.
func NormalizePackageName(name string) string {
	return strings.ReplaceAll(strings.ToLower(name), "-", "_")
}

// StartRuns records the runs of a call, with unknown outcomes until [Model.ApplyOutput] gets its result.
func (h *RunHistory) StartRuns(call *CallSummary) {
	h.storeRuns(new(newOutput(call)))
	if call.Runs&RunProgram != 0 {
		h.LastProgramEvent = call.EventIndex
	}
}

// newOutput returns the Output of call before its result is known.
func newOutput(call *CallSummary) Output {
	newRun := func(kind RunKind) Run {
		if call.Runs&kind == 0 {
			return Run{}
		}
		return Run{EventIndex: call.EventIndex, IsPartial: kind == RunTest && call.SelectsTests}
	}
	return Output{Call: *call, Test: newRun(RunTest), Build: newRun(RunBuild), Install: newRun(RunInstall)}
}

// storeRuns records the runs of output, unless a later call has already started one of the same kind.
func (h *RunHistory) storeRuns(output *Output) {
	store := func(last *Run, run Run) {
		isMoreInformative := run.EventIndex == last.EventIndex && run.Outcome != OutcomeUnknown
		if run.EventIndex > last.EventIndex || isMoreInformative {
			*last = run
		}
	}
	store(&h.LastTest, output.Test)
	store(&h.LastBuild, output.Build)
	store(&h.LastInstall, output.Install)
	switch output.Test.Outcome {
	case OutcomeFailed:
		h.LastFailedTestEvent = max(h.LastFailedTestEvent, output.Test.EventIndex)
	case OutcomePassed:
		h.LastPassedTestEvent = max(h.LastPassedTestEvent, output.Test.EventIndex)
	}
	h.FailedFiles = mergeNames(h.FailedFiles, output.Test.FailedFiles)
	h.FailedTests = mergeNames(h.FailedTests, output.Test.FailedTests)
}

// mergeNames returns the latest maxNameCount distinct names of both lists. It modifies neither.
func mergeNames(stored, added []string) []string {
	merged := slices.Clip(stored)
	for _, name := range added {
		if !slices.Contains(merged, name) {
			merged = append(merged, name)
		}
	}
	return merged[max(len(merged)-maxNameCount, 0):]
}

// storePackages removes the installed packages from MissingPackages, and then adds the missing ones.
func (h *RunHistory) storePackages(installed []string, missing []MissingPackage) {
	if len(installed)+len(missing) == 0 {
		return
	}
	h.MissingPackages = slices.DeleteFunc(slices.Clone(h.MissingPackages), func(p MissingPackage) bool {
		return slices.ContainsFunc(installed, func(name string) bool { return providesPackage(name, p) })
	})
	for _, p := range missing {
		if i := h.findPackageIndex(p.Name); i >= 0 {
			stored := &h.MissingPackages[i]
			stored.InstallFailed = stored.InstallFailed || p.InstallFailed
			stored.ImportFailed = stored.ImportFailed || p.ImportFailed
		} else {
			h.MissingPackages = append(h.MissingPackages, p)
		}
	}
	h.MissingPackages = h.MissingPackages[max(len(h.MissingPackages)-maxNameCount, 0):]
}

// providesPackage reports whether installing the distribution with the given normalized name supplies p.
// An import name often lacks a prefix of its distribution's name, as yaml does of pyyaml.
func providesPackage(distribution string, p MissingPackage) bool {
	prefix, hasSuffix := strings.CutSuffix(distribution, p.Name)
	return hasSuffix && slices.Contains([]string{"", "py", "python_", "python3_"}, prefix)
}
