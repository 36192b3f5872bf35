package action

import (
	"strconv"
	"strings"
)

// lowerTask lowers the make target or package script that the command runs, if the agent wrote it
// to taskFile.
func (l launcher) lowerTask(taskFile string) {
	s, operands := l.shell, l.cmd.Options().Operands
	if len(operands) > 1 && isOneOf(operands[0].Text, "run", "run-script") {
		operands = operands[1:]
	}
	if len(operands) == 0 || s.context.Remote != "" {
		return
	}
	task, findScript := operands[0], findPackageScript
	if taskFile == "Makefile" {
		findScript = findMakeRecipe
	}
	script := findScript(s.getFileContent(task.withText(taskFile)).Text, task.Text)
	if script == "" {
		return
	}
	s.lowerer.runScriptOnce(taskFile+":"+task.Text, func() {
		// A recipe is not exactly shell text, so it need not parse.
		s.lowerer.tolerateSyntaxErrors(true, func() { l.inSubshell().lowerScript(Word{Site: task.Site, Text: script}) })
	})
}

// findPackageScript returns the script called name in a package.json, or "". It searches the text,
// because after an edit only a fragment of the JSON may be known.
func findPackageScript(manifest, name string) string {
	_, rest, _ := strings.Cut(manifest, strconv.Quote(name)+":")
	quoted, _ := strconv.QuotedPrefix(strings.TrimSpace(rest))
	script, _ := strconv.Unquote(quoted)
	return script
}

var makeToShellReplacer = strings.NewReplacer("$$", "$", "$(HOME)", "$HOME", "$(RM)", "rm -f", "$(", "${MAKE_")

// findMakeRecipe returns the recipe of target as shell text, with each line in a subshell. It omits
// the lines that use other make variables, whose values are unknown.
func findMakeRecipe(makefile, target string) string {
	_, rest, _ := strings.Cut("\n"+makefile, "\n"+target+":")
	_, rest, _ = strings.Cut(rest, "\n")
	var commands []string
	for line := range strings.Lines(rest) {
		if !strings.HasPrefix(line, "\t") {
			break
		}
		if command := makeToShellReplacer.Replace(strings.TrimLeft(line, "\t@-")); !strings.Contains(command, "${MAKE_") {
			commands = append(commands, "("+strings.TrimSpace(command)+"\n)")
		}
	}
	return strings.Join(commands, "\n")
}
