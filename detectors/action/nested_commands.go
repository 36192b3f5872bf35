package action

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif/program"
	"github.com/tracegate/tracegate/detectors/action/internal/programs"
)

// A launcher lowers the commands, scripts and code that one command runs.
type launcher struct {
	shell *shell // a copy whose parent is cmd
	cmd   *Command
}

func newLauncher(s *shell, cmd *Command) launcher {
	s = s.clone()
	s.parent = cmd
	return launcher{s, cmd}
}

// inSubshell returns a launcher whose changes to the shell's state do not outlive the command.
func (l launcher) inSubshell() launcher { return launcher{l.shell.newSubshell(), l.cmd} }

// lower lowers what the command runs. hasOutput reports that out is the command's own output.
func (l launcher) lower(spec *programs.Program) (out output, hasOutput bool) {
	switch cmd := l.cmd; {
	case spec.TaskFile != "" && !cmd.HasArg("exec", "dlx", "-n"):
		l.lowerTask(spec.TaskFile)
	case spec.IsWrapper:
		return l.lowerWrapped(spec)
	case spec.Language == programs.POSIXShell:
		return l.inSubshell().lowerShell(), true
	case spec.Language == programs.Awk:
		for _, arg := range cmd.Args {
			if strings.Contains(arg.Text, "system(") {
				l.inSubshell().lowerCode(arg, program.Generic)
			}
		}
	case spec.Language != "":
		return l.lowerInterpreter(spec), true
	case isOneOf(strings.ToLower(cmd.Name), "powershell", "pwsh", "cmd"):
		return l.inSubshell().lowerWindowsShell(), true
	case len(spec.RemoteScriptFlags) > 0:
		l.lowerRemoteScripts(spec)
	case cmd.Name == "eval":
		return l.lowerScript(joinWords(cmd.Args)), true
	default:
		l.lowerSpecialSyntax()
	}
	return output{}, false
}

// lowerSpecialSyntax handles the programs that share their syntax with no other, and scripts that
// are run by path.
func (l launcher) lowerSpecialSyntax() {
	switch cmd := l.cmd; {
	case cmd.Name == "trap" && len(cmd.Args) > 1:
		l.inSubshell().lowerScript(cmd.Args[0])
	case isOneOf(cmd.Name, "source", ".") && len(cmd.Args) > 0:
		l.lowerScriptFile(cmd.Args[0], "sh")
	case isOneOf(cmd.Name, "fd", "fdfind"):
		l.lowerFdExec()
	case cmd.Name == "git":
		l.lowerGitAlias()
		l.lowerGitForeach()
	case cmd.Name == "find":
		l.lowerFindExec()
	case isOneOf(cmd.Name, "crontab", "at") && cmd.Stdin != nil:
		l.shell.context.Detached = true
		l.inSubshell().lowerScript(stripSchedules(*cmd.Stdin))
	case cmd.Name == "apply_patch" && (cmd.Stdin != nil || len(cmd.Args) > 0):
		l.shell.lowerer.lowerPatch(*cmp.Or(cmd.Stdin, new(joinWords(cmd.Args))), l.shell.state.dir, cmd)
	case strings.Contains(cmd.Program.Text, "/"):
		script := l.inSubshell()
		script.shell.state.args = cmd.Args
		script.lowerScriptFile(cmd.Program, "", cmd.Args...)
	}
}

func (l launcher) lowerFindExec() {
	for args := l.cmd.Args; ; {
		flag := indexWord(args, "-exec", "-execdir", "-ok", "-okdir")
		if flag < 0 {
			return
		}
		args = args[flag+1:]
		end := indexWord(args, ";", "+")
		if end < 0 {
			end = len(args)
		}
		if words := args[:end]; len(words) > 0 {
			l.shell.lowerNestedCommand(joinWords(words).Site, replacePlaceholder(words, "{}", describeFoundPaths(l.cmd)), nil)
		}
		args = args[end:]
	}
}

// lowerFdExec lowers the command of fd -x, with a glob for the matched files as its last argument.
func (l launcher) lowerFdExec() {
	cmd := l.cmd
	flag := indexWord(cmd.Args, "-x", "-X", "--exec", "--exec-batch")
	if flag < 0 || flag == len(cmd.Args)-1 {
		return
	}
	options := cmd.getGrammar().parse(cmd.Args[:flag])
	root, name := ".", "*"
	if len(options.Operands) > 1 {
		root = options.Operands[1].Text
	}
	if extension := options.Value("-e", "--extension").Text; extension != "" {
		name = "*." + extension
	} else if len(options.Operands) > 0 && options.Operands[0].Text != "." {
		name = options.Operands[0].Text
	}
	glob := Word{Site: cmd.Site, Text: path.Join(root, "**", name)}
	l.shell.lowerNestedCommand(cmd.Site, append(slices.Clone(cmd.Args[flag+1:]), glob), nil)
}

// lowerGitAlias lowers an alias that the same command line defines with -c.
func (l launcher) lowerGitAlias() {
	subcommand, _ := l.cmd.Subcommand()
	for _, arg := range l.cmd.Args {
		if !strings.HasPrefix(arg.Text, "alias.") {
			continue
		}
		if body, ok := strings.CutPrefix(arg.Text, "alias."+subcommand+"="); ok {
			l.inSubshell().lowerScript(arg.withText(strings.TrimPrefix("git "+body, "git !")))
		}
	}
}

func (l launcher) lowerGitForeach() {
	subcommand, args := l.cmd.Subcommand()
	if subcommand != "submodule" {
		return
	}
	submodule := l.cmd.getGrammar().afterOperand(subcommand)
	_, args = submodule.parseLeading(args)
	if len(args) > 1 && args[0].Text == "foreach" {
		_, args = submodule.parseLeading(args[1:])
		l.inSubshell().lowerScript(joinWords(args))
	}
}

// stripSchedules returns the commands of a crontab without their time fields.
func stripSchedules(crontab Word) Word {
	const timeFieldCount = 5
	var commands []string
	for line := range strings.Lines(crontab.Text) {
		fields := strings.Fields(line)
		if len(fields) > 1 && fields[0][0] == '@' {
			fields = fields[1:]
		} else if len(fields) > timeFieldCount && strings.Trim(fields[0], "0123456789*/,-") == "" {
			fields = fields[timeFieldCount:]
		}
		commands = append(commands, strings.Join(fields, " "))
	}
	return crontab.withText(strings.Join(commands, "\n"))
}
