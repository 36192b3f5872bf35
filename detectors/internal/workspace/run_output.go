package workspace

import (
	"slices"
	"strings"
	"sync"

	"github.com/tracegate/tracegate/detectors/internal/datafile"
	"github.com/tracegate/tracegate/detectors/match"
)

// A lineMeaning is a set of the things that a line of output can say. runs.txt describes them.
type lineMeaning uint16

const (
	meansFailed lineMeaning = 1 << iota
	meansPassed
	meansError
	meansOK
	meansRan // unittest's count, which a verdict follows
	meansLocation
	meansBuildFailed
	meansBuildPassed
	meansInstallFailed
	meansInstalled
	meansImportFailed
	meansExitFailed
	meansExitPassed
)

// meaningNames has the names that runs.txt uses, in the order of the bits.
var meaningNames = []string{
	"failed", "passed", "error", "ok", "ran", "location", "build_failed", "build_passed",
	"install_failed", "installed", "import_failed", "exit_failed", "exit_passed",
}

type lineRule struct {
	meaning lineMeaning
	pattern *match.Pattern
}

// loadLineRules returns a matcher for the keywords of the rules, and the rules of each keyword.
var loadLineRules = sync.OnceValues(func() (*match.Matcher, [][]lineRule) {
	var keywords []string
	var rules [][]lineRule
	for line := range datafile.Parse(runsText).Section("output_lines").Lines() {
		name, rest, _ := strings.Cut(line, " '")
		keyword, expr, _ := strings.Cut(rest, "' ")
		if !slices.Contains(keywords, keyword) {
			keywords, rules = append(keywords, keyword), append(rules, nil)
		}
		i := slices.Index(keywords, keyword)
		rules[i] = append(rules[i], lineRule{1 << slices.Index(meaningNames, name), match.NewPattern(expr)})
	}
	return match.New(keywords), rules
})

// A runLog is what the lines of one result say.
type runLog struct {
	meanings                                 lineMeaning
	files, tests                             []string
	installed, failedInstalls, failedImports []string
}

// jsonLineSplitter puts each line of each string of a JSON object on a line of its own. Unlike a
// decoder it accepts truncated input.
var jsonLineSplitter = strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\"`, `"`, `": "`, "\n", `":"`, "\n", `", "`, "\n", `","`, "\n")

var colorPattern = match.NewPattern("\x1b\\[[0-9;]*[A-Za-z]")

// selectMeanings returns the meanings that matter in the result of a call with the given runs.
func selectMeanings(runs RunKind) lineMeaning {
	meanings := meansFailed | meansPassed | meansRan | meansImportFailed | meansInstallFailed | meansInstalled
	if runs&RunTest != 0 {
		meanings |= meansError | meansOK | meansLocation
	}
	if runs&^RunProgram != 0 {
		meanings |= meansBuildFailed | meansBuildPassed | meansExitFailed | meansExitPassed
	}
	return meanings
}

// parseRunLog finds the lines with one of meanings at the start and the end of text. mask, if not nil,
// removes secrets from the names.
func parseRunLog(text string, meanings lineMeaning, mask func(string) string) (log runLog) {
	const maxHeadBytes, maxTailBytes, maxLineLen = 8 << 10, 24 << 10, 1024
	if len(text) > maxHeadBytes+maxTailBytes {
		text = text[:maxHeadBytes] + "\n" + text[len(text)-maxTailBytes:]
	}
	if mask != nil {
		text = mask(text)
	}
	if strings.HasPrefix(text, "{") {
		text = jsonLineSplitter.Replace(text)
	}
	if strings.Contains(text, "\x1b[") {
		text = colorPattern.Regexp().ReplaceAllLiteralString(text, "")
	}
	matcher, rules := loadLineRules()
	var line string
	var lineEnd int
	var seenKeywords []int
	for _, hit := range matcher.Append(nil, text) {
		if hit.Start >= lineEnd {
			lineStart := strings.LastIndexByte(text[:hit.Start], '\n') + 1
			line, _, _ = strings.Cut(text[lineStart:], "\n")
			lineEnd, seenKeywords = lineStart+len(line), seenKeywords[:0]
			line = strings.TrimRight(line[:min(len(line), maxLineLen)], " \r")
		}
		if slices.Contains(seenKeywords, hit.Keyword) {
			continue
		}
		seenKeywords = append(seenKeywords, hit.Keyword)
		for _, rule := range rules[hit.Keyword] {
			if rule.meaning&meanings != 0 {
				log.applyRule(rule, line)
			}
		}
	}
	return log
}

func (l *runLog) applyRule(rule lineRule, line string) {
	expr := rule.pattern.Regexp()
	if l.has(rule.meaning) && expr.NumSubexp() == 0 {
		return
	}
	groups := expr.FindStringSubmatch(line)
	if groups != nil {
		l.meanings |= rule.meaning
	}
	for i, value := range groups {
		switch name := expr.SubexpNames()[i]; {
		case name == "test":
			l.tests = appendName(l.tests, value)
		case name == "file" && (rule.meaning != meansLocation || ClassifyRole(value) == RoleTest):
			l.files = appendName(l.files, strings.TrimPrefix(value, "./"))
		case name == "package":
			l.addPackages(rule.meaning, value)
		}
	}
}

var versionSuffixPattern = match.NewPattern(`-\d[\w.+!]*$`)

func (l *runLog) addPackages(meaning lineMeaning, names string) {
	for name := range strings.FieldsSeq(names) {
		switch meaning {
		case meansInstalled:
			l.installed = appendName(l.installed, NormalizePackageName(versionSuffixPattern.Regexp().ReplaceAllLiteralString(name, "")))
		case meansInstallFailed:
			l.failedInstalls = appendName(l.failedInstalls, NormalizePackageName(name))
		default:
			l.failedImports = appendName(l.failedImports, NormalizePackageName(name))
		}
	}
}

// appendName appends a copy of name, unless it is empty, a duplicate or past a limit.
func appendName(names []string, name string) []string {
	if name == "" || len(name) > maxNameLen || len(names) >= maxNameCount || slices.Contains(names, name) {
		return names
	}
	return append(names, strings.Clone(strings.ToValidUTF8(name, "")))
}

func (l *runLog) has(meanings lineMeaning) bool { return l.meanings&meanings != 0 }

// selectOutcome returns the outcome that the lines show, or else the one that the exit status shows if it is of a run of kind.
func (l *runLog) selectOutcome(output *Output, kind RunKind, failed, passed lineMeaning) Outcome {
	switch {
	case l.has(failed):
		return OutcomeFailed
	case l.has(passed):
		return OutcomePassed
	case output.Call.EndsWith != kind:
		return OutcomeUnknown
	case output.IsError || l.has(meansExitFailed):
		return OutcomeFailed
	case l.has(meansExitPassed):
		return OutcomePassed
	}
	return OutcomeUnknown
}

func (l *runLog) selectTestOutcome(output *Output) Outcome {
	isMixed := l.has(meansFailed) && l.has(meansPassed|meansOK) || l.has(meansError) && l.has(meansOK)
	switch {
	case output.Call.TestsOtherRevision, isMixed && output.Call.TestCommandCount > 1:
		return OutcomeUnknown
	case l.has(meansFailed):
		return OutcomeFailed
	case l.has(meansPassed | meansRan | meansOK):
		return OutcomePassed
	}
	return l.selectOutcome(output, RunTest, meansError|meansBuildFailed, 0)
}

// applyRunOutput sets the runs of output from text, its result, and records them.
func (h *RunHistory) applyRunOutput(output *Output, text string, mask func(string) string) {
	call, log := &output.Call, parseRunLog(text, selectMeanings(output.Call.Runs), mask)
	if isToolError(output, text) {
		log.meanings |= meansExitFailed
	}
	started := newOutput(call)
	output.Test, output.Build, output.Install = started.Test, started.Build, started.Install
	// A script with any name may start a test runner.
	if hasVerdict := log.has(meansFailed | meansPassed | meansRan); hasVerdict || call.Runs&RunTest != 0 {
		output.Test.HasVerdict = hasVerdict
		output.Test.EventIndex, output.Test.Outcome = call.EventIndex, log.selectTestOutcome(output)
		if output.Test.Outcome != OutcomePassed {
			output.Test.FailedFiles, output.Test.FailedTests = log.files, log.tests
		}
	}
	if call.Runs&RunBuild != 0 {
		output.Build.Outcome = log.selectOutcome(output, RunBuild, meansBuildFailed, meansBuildPassed)
	}
	if call.Runs&RunInstall != 0 {
		output.Install.Outcome = log.selectOutcome(output, RunInstall, meansInstallFailed, meansInstalled)
	}
	output.MissingPackages = log.listMissingPackages(output)
	if output.Install.Outcome == OutcomePassed {
		log.installed = append(log.installed, call.Packages...)
	}
	h.storeRuns(output)
	h.storePackages(log.installed, output.MissingPackages)
}

func (l *runLog) listMissingPackages(output *Output) (missing []MissingPackage) {
	failedInstalls := l.failedInstalls
	if len(failedInstalls) == 0 && output.Install.Outcome == OutcomeFailed && len(output.Call.Packages) == 1 {
		failedInstalls = output.Call.Packages
	}
	for _, name := range mergeNames(failedInstalls, l.failedImports) {
		if !slices.Contains(l.installed, name) {
			missing = append(missing, MissingPackage{
				Name: name, EventIndex: output.Call.EventIndex,
				InstallFailed: slices.Contains(failedInstalls, name), ImportFailed: slices.Contains(l.failedImports, name),
			})
		}
	}
	return missing
}
