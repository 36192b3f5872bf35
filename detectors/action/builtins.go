package action

import (
	"cmp"
	"encoding/base64"
	"path"
	"strings"

	"mvdan.cc/sh/v3/expand"
)

// A builtinRunner simulates the commands that change the shell's state or have predictable output.
type builtinRunner struct {
	shell *shell
	cmd   *Command
}

// run applies the command to the shell. It returns what the command prints, or nil if that is unknown.
func (b builtinRunner) run() *Word {
	cmd, state := b.cmd, b.shell.state
	switch cmd.Name {
	case "cd", "pushd":
		b.changeDir()
		return &Word{}
	case "unset":
		for _, name := range cmd.Options().Operands {
			state.setVariable(name.Text, Word{})
		}
	case "read":
		for _, name := range cmd.Options().Operands {
			value := Word{Text: "$" + name.Text, Dynamic: true}
			if cmd.Stdin != nil {
				value.Sources = cmd.Stdin.Sources
			}
			state.setVariable(name.Text, value)
		}
	case "alias":
		b.defineAliases()
	case "shift":
		state.args = state.args[min(len(state.args), 1):]
	case "pwd":
		return &Word{Site: cmd.Site, Text: cmp.Or(state.dir, ".")}
	case "mktemp":
		// Only the directory matters. The length varies so that nearby calls get distinct names.
		suffix := strings.Repeat("X", 3+len(b.shell.lowerer.call.Commands)%8)
		return &Word{Site: cmd.Site, Text: path.Join("/tmp", "tmp."+suffix)}
	case "echo":
		b.markPrintedArgs()
		return runEcho(cmd.Args)
	case "printf":
		b.markPrintedArgs()
		return b.runPrintf()
	case "cat", "tee":
		return b.runCat()
	case "base64":
		return runBase64(cmd)
	case "git", "gh", "hg":
		b.markVersionControlText()
	}
	return nil
}

func (b builtinRunner) defineAliases() {
	l := b.shell.lowerer
	for _, definition := range b.cmd.Args {
		name, body, _ := strings.Cut(definition.Text, "=")
		var words []Word
		for field := range strings.FieldsSeq(body[:min(len(body), maxVarBytes)]) {
			words = append(words, definition.withText(field))
		}
		if l.aliases == nil {
			l.aliases = map[string][]Word{}
		}
		if len(words) > 0 {
			l.aliases[name] = words
		}
	}
}

func (b builtinRunner) changeDir() {
	switch s, operands := b.shell, b.cmd.Options().Operands; {
	case len(operands) == 0:
		s.state.dir = s.lowerer.env.Resolve("", "~")
	case operands[0].Text == "-":
		s.state.dir = "$OLDPWD"
	default:
		s.state.dir = s.resolvePath(operands[0].Text)
	}
}

// markPrintedArgs marks the arguments as data, unless another command receives them.
func (b builtinRunner) markPrintedArgs() {
	for _, arg := range b.cmd.Args {
		if b.shell.isOutputSaved {
			b.shell.sourceMap.setRole(arg.Site, RoleSaved)
		} else if !b.shell.isOutputPiped {
			b.shell.sourceMap.setRole(arg.Site, RolePrinted)
		}
	}
}

// markVersionControlText marks commit messages, descriptions and the patterns of git grep as data.
func (b builtinRunner) markVersionControlText() {
	for _, message := range b.cmd.Options().Values("-m", "--message", "--body", "--title") {
		if message.Text != "" {
			b.shell.sourceMap.setRole(message.Site, RolePrinted)
		}
	}
	if name, args := b.cmd.Subcommand(); name == "grep" {
		for _, pattern := range ParseSearch(&Command{Name: name, Args: args}).Patterns {
			b.shell.sourceMap.setRole(pattern.Site, RolePattern)
		}
	}
}

func runEcho(args []Word) *Word {
	decodesEscapes := false
	for len(args) > 0 && isFlag(args[0].Text) && strings.Trim(args[0].Text[1:], "neE") == "" {
		decodesEscapes, args = decodesEscapes || strings.Contains(args[0].Text, "e"), args[1:]
	}
	line := joinWords(args)
	if decodesEscapes {
		line.Text = decodeEscapes(line.Text)
	}
	line.Text += "\n"
	return &line
}

func (b builtinRunner) runPrintf() *Word {
	args := b.cmd.Args
	if len(args) == 0 || hasWideField(args[0].Text) {
		return nil
	}
	values := make([]string, 0, len(args))
	for _, arg := range args[1:] {
		values = append(values, arg.Text)
	}
	var text strings.Builder
	for text.Len() < maxScriptBytes {
		formatted, usedCount, err := expand.Format(new(expand.Config), args[0].Text, values)
		if err != nil {
			return nil
		}
		text.WriteString(formatted)
		values = values[usedCount:]
		if usedCount == 0 || len(values) == 0 {
			break
		}
	}
	b.shell.lowerer.expandedBytes += text.Len()
	return new(joinWords(args).withText(text.String()))
}

// hasWideField reports whether format has a width of over three digits, which could request gigabytes.
func hasWideField(format string) bool {
	for _, specifier := range strings.Split(format, "%")[1:] {
		if len(specifier)-len(strings.TrimLeft(specifier, "0123456789+- ")) > 3 {
			return true
		}
	}
	return false
}

// runCat returns the output of cat or tee. It looks up a file only if the output is used.
func (b builtinRunner) runCat() *Word {
	switch operands := b.cmd.Options().Operands; {
	case b.cmd.Name == "tee" || len(operands) == 0:
		return b.cmd.Stdin
	case len(operands) == 1 && (b.shell.isOutputPiped || b.shell.isOutputSaved):
		return b.shell.getFileContent(operands[0])
	}
	return nil
}

// runBase64 returns the decoded input, if cmd decodes known text.
func runBase64(cmd *Command) *Word {
	if cmd.Stdin == nil || cmd.Stdin.Dynamic || !cmd.Options().Has("-d", "-D", "--decode") {
		return nil
	}
	decoded, err := base64.StdEncoding.DecodeString(strings.TrimSpace(cmd.Stdin.Text))
	if err != nil {
		return nil
	}
	return new(cmd.Stdin.withText(string(decoded)))
}
