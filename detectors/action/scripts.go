package action

import (
	"path"
	"strings"

	"github.com/tracegate/tracegate/atif/program"
	"github.com/tracegate/tracegate/detectors/action/internal/programs"
)

// IsShell reports whether a command name is a POSIX shell.
func IsShell(name string) bool { return programs.Lookup(name).Language == programs.POSIXShell }

// getCodeLanguage returns the language in which package program analyzes an interpreter's code.
// ok is false for any other program.
func getCodeLanguage(spec *programs.Program) (language program.Language, ok bool) {
	switch spec.Language {
	case programs.Python:
		return program.Python, true
	case programs.JavaScript:
		return program.JavaScript, true
	case programs.OtherLanguage:
		return program.Generic, true
	}
	return 0, false
}

// lowerShell lowers the script that a POSIX shell takes from -c, a file or standard input.
func (l launcher) lowerShell() output {
	state := l.shell.state
	options, operands := l.cmd.getGrammar().parseLeading(l.cmd.Args)
	state.args = operands[min(len(operands), 1):]
	switch {
	case options.Has("-n"): // a syntax check
	case options.Has("-c") && len(operands) > 0:
		state.args = state.args[min(len(state.args), 1):] // the first is $0
		return l.lowerScript(operands[0])
	case len(operands) > 0 && operands[0].Text != "-" && !options.Has("-s"):
		l.lowerScriptFile(operands[0], "sh")
	case l.cmd.Stdin != nil:
		l.shell.clearInput()
		return l.lowerScript(*l.cmd.Stdin)
	}
	return output{}
}

// lowerInterpreter lowers the code that an interpreter takes from a flag, a file or standard input.
// "python -m module" is lowered as the command "module".
func (l launcher) lowerInterpreter(spec *programs.Program) output {
	cmd := l.cmd
	options, operands := cmd.getGrammar().parseLeading(cmd.Args)
	if cmd.Name == "python" && options.Has("-m") {
		if flag := indexWord(cmd.Args, "-m"); flag >= 0 && flag+1 < len(cmd.Args) {
			return l.shell.lowerNestedCommand(cmd.Site, cmd.Args[flag+1:], nil)
		}
	}
	language, _ := getCodeLanguage(spec)
	switch inlineCode := options.Values(spec.InlineCodeFlags...); {
	case len(inlineCode) > 0:
		if language == program.Python && len(operands) > 0 { // sys.argv starts with "-c"
			operands = append([]Word{{Text: "-c"}}, operands...)
		}
		l.lowerCode(inlineCode[0], language, operands...)
	case len(operands) > 0 && operands[0].Text != "-":
		l.lowerScriptFile(operands[0], cmd.Name, operands[1:]...)
	case cmd.Stdin != nil:
		l.lowerCode(*cmd.Stdin, language, operands...)
	}
	return output{}
}

// lowerScriptFile lowers the file called name, if the agent wrote it or a command produces it.
// If interpreter is empty, the file's shebang line or extension selects one. args are passed to
// interpreter code; a shell script takes its arguments from the shell state.
func (l launcher) lowerScriptFile(name Word, interpreter string, args ...Word) {
	s := l.shell
	file := s.newFile(Read, name)
	content := s.lowerer.getWrittenContent(file)
	if len(name.Sources) > 0 {
		content = &Word{Site: name.Site, Dynamic: true, Sources: name.Sources}
	}
	isUnknown := content.Text == "" && len(content.Sources) == 0
	if isUnknown || s.context.Remote != "" {
		return
	}
	if interpreter == "" {
		interpreter = detectInterpreter(file.Path, content.Text)
	}
	s.lowerer.runScriptOnce(file.Path, func() {
		switch language, isCode := getCodeLanguage(programs.Lookup(interpreter)); {
		case path.Ext(file.Path) == ".ps1":
			l.lowerWindowsScript(*content)
		case isCode:
			l.lowerCode(*content, language, append([]Word{name}, args...)...)
		default:
			// Edits to a file whose full content is unknown need not parse.
			s.lowerer.tolerateSyntaxErrors(content.Dynamic, func() { l.lowerScript(*content) })
		}
	})
}

// detectInterpreter returns the program that runs an executable script.
func detectInterpreter(file, content string) string {
	if firstLine := cutBefore(content, "\n"); strings.HasPrefix(firstLine, "#!") {
		for word := range strings.FieldsSeq(firstLine) {
			name := normalizeProgramName(word)
			if _, isInterpreter := getCodeLanguage(programs.Lookup(name)); isInterpreter {
				return name
			}
		}
		return "sh"
	}
	switch path.Ext(file) {
	case ".py":
		return "python"
	case ".js", ".mjs":
		return "node"
	case ".rb":
		return "ruby"
	case ".pl":
		return "perl"
	}
	return "sh"
}

// lowerScript lowers shell text that the command runs.
func (l launcher) lowerScript(source Word) (out output) {
	l.cmd.Script = &source
	// The commands inside such a substitution have been lowered already.
	isUnknownOutput := source.Dynamic && len(source.Sources) > 0 && strings.HasPrefix(source.Text, "$(")
	if source.Text == "" || isUnknownOutput {
		return out
	}
	l.shell.lowerer.runNested(len(source.Text), func() { out = l.shell.lowerText(l.shell.exposeCode(source)) })
	return out
}

// lowerCode lowers interpreter code that the command runs. args holds the script's name, if it has
// one, and its arguments.
func (l launcher) lowerCode(source Word, language program.Language, args ...Word) {
	l.cmd.Script = new(source)
	var argv []program.Argument
	if language == program.JavaScript && len(args) > 0 { // process.argv starts with the interpreter
		argv = append(argv, program.Argument{Text: "node"})
	}
	for _, arg := range args {
		argv = append(argv, program.Argument{Text: arg.Text, IsDynamic: arg.Dynamic})
	}
	lowerCode(l.shell, l.cmd, source, language, program.Script, argv...)
}
