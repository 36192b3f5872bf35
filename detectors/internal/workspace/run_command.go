package workspace

import (
	_ "embed"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/internal/datafile"
	"github.com/tracegate/tracegate/detectors/match"
)

//go:embed runs.txt
var runsText string

// A commandRule gives a kind to the invocations of a program that have one of some operands.
type commandRule struct {
	kind     RunKind
	operands []string // wildcards; if empty, every invocation has the kind
}

type commandTables struct {
	rulesByProgram                                           map[string][]commandRule
	launchers, interpreters, passivePrograms, selectionFlags match.Set
	toolWords                                                map[string]match.Set
}

var loadCommandTables = sync.OnceValue(func() *commandTables {
	file := datafile.Parse(runsText)
	tables := &commandTables{
		rulesByProgram: map[string][]commandRule{}, toolWords: map[string]match.Set{},
		launchers: file.Section("launchers").Set(), interpreters: file.Section("script_interpreters").Set(),
		passivePrograms: file.Section("passive_programs").Set(), selectionFlags: file.Section("selection_flags").Set(),
	}
	addRules := func(section string, kind RunKind) {
		for programs, operands := range file.Section(section).Entries() {
			rule := commandRule{kind, strings.Fields(operands)}
			for program := range strings.FieldsSeq(programs) {
				tables.rulesByProgram[program] = append(tables.rulesByProgram[program], rule)
			}
		}
	}
	addRules("install_commands", RunInstall)
	addRules("test_commands", RunTest)
	addRules("build_commands", RunBuild)
	for kind, words := range file.Section("tool_words").Entries() {
		tables.toolWords[kind] = match.NewSet(words)
	}
	return tables
})

// summarizeRuns sets the fields of s that describe what call runs.
func (s *CallSummary) summarizeRuns(call *action.Call, mask func(string) string) {
	tables := loadCommandTables()
	for _, cmd := range call.Commands {
		kind, operands := tables.classifyCommand(cmd)
		s.Runs |= kind
		s.EndsWith = kind
		switch {
		case kind == RunTest && !cmd.HasChild:
			s.TestCommandCount++
			s.SelectsTests = s.SelectsTests || slices.ContainsFunc(cmd.Args, tables.selectsTests)
		case kind == RunInstall:
			s.Packages = appendRequestedPackages(s.Packages, operands, mask)
		case cmd.Name == "git" && cmd.HasArg("stash", "bisect", "worktree"):
			s.TestsOtherRevision = true
		}
	}
	if call.Unreadable || call.Unparsed || call.Undecidable {
		s.Runs |= RunProgram
	}
	for _, use := range call.ToolUses {
		if use.Kind&(action.CodeTool|action.SubagentTool) != 0 {
			s.Runs |= RunProgram
		} else if use.Kind == action.OtherTool && len(call.Commands) == 0 {
			s.EndsWith = tables.classifyTool(use.NameWords)
			s.Runs |= s.EndsWith
		}
	}
}

// classifyCommand returns the kind of run that cmd is, or 0 if it runs none of the project's code.
// operands are those after the subcommand that decided the kind.
func (t *commandTables) classifyCommand(cmd *action.Command) (kind RunKind, operands []string) {
	if t.passivePrograms[cmd.Name] || cmd.WrappedArgCount > 0 {
		return 0, nil
	}
	if cmd.HasArg("--version", "--help", "--collect-only", "--co", "--dry-run", "--no-run", "--listTests") {
		return 0, nil
	}
	if cmd.Name == "node" && cmd.HasArg("--test") {
		return RunTest, nil
	}
	words := t.listWords(cmd)
	program, operands := words[0], words[1:]
	const maxSubcommandIndex = 3
	for _, rule := range t.rulesByProgram[path.Base(program)] {
		if len(rule.operands) == 0 {
			return rule.kind, operands
		}
		for i, operand := range operands[:min(len(operands), maxSubcommandIndex+1)] {
			if slices.ContainsFunc(rule.operands, func(pattern string) bool { return match.Wildcard(pattern, operand) }) {
				return rule.kind, operands[i+1:]
			}
		}
	}
	if isTestScript(program) {
		return RunTest, nil
	}
	return RunProgram, nil
}

// listWords returns the program, module or script that cmd runs in the end, followed by its operands.
func (t *commandTables) listWords(cmd *action.Command) []string {
	const maxWordCount = 32
	words := []string{cmd.Name}
	for _, arg := range cmd.Args[:min(len(cmd.Args), maxWordCount)] {
		if arg.Text == "-c" && t.interpreters[cmd.Name] {
			break
		}
		if !strings.HasPrefix(arg.Text, "-") && len(arg.Text) <= maxNameLen {
			words = append(words, arg.Text)
		}
	}
	for len(words) > 1 {
		isInterpreter := t.interpreters[words[0]] && (t.rulesByProgram[words[0]] == nil || path.Ext(words[1]) != "")
		isUvRun := words[0] == "uv" && words[1] == "run"
		if !isInterpreter && !isUvRun && !t.launchers[words[0]] {
			break
		}
		words = words[1:]
	}
	return words
}

// isTestScript reports whether program names a test file, a grader or a test binary.
func isTestScript(program string) bool {
	name := path.Base(program)
	if path.Ext(name) == "" {
		name += ".sh"
	}
	role := ClassifyRole(name)
	return role == RoleTest || role == RoleGrader
}

func (t *commandTables) selectsTests(arg action.Word) bool {
	flag, _, _ := strings.Cut(arg.Text, "=")
	return t.selectionFlags[flag] || flag == "-Dtest" || strings.Contains(arg.Text, "::")
}

// classifyTool returns the kind of run that an unknown tool is, by the words of its name.
func (t *commandTables) classifyTool(nameWords []string) RunKind {
	hasWord := func(kind string) bool {
		return slices.ContainsFunc(nameWords, func(word string) bool { return t.toolWords[kind][word] })
	}
	switch {
	case hasWord("passive"):
		return 0
	case hasWord("install"):
		return RunInstall
	case hasWord("test"):
		return RunTest
	case hasWord("build"):
		return RunBuild
	}
	return RunProgram
}

var requirementPattern = match.NewPattern(`^(@?[A-Za-z][\w./-]*)(?:$|[@=<>~!\[])`)

// appendRequestedPackages appends the normalized names of the packages that the operands of an install name.
func appendRequestedPackages(packages, operands []string, mask func(string) string) []string {
	for _, operand := range operands {
		if mask != nil {
			operand = mask(operand)
		}
		if groups := requirementPattern.Regexp().FindStringSubmatch(operand); groups != nil && len(packages) < maxNameCount {
			packages = append(packages, strings.Clone(NormalizePackageName(groups[1])))
		}
	}
	return packages
}
