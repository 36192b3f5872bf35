package action

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/action/internal/programs"
)

// switchToRemote makes the shell a new process on host, with no known directory or variables.
func (l launcher) switchToRemote(host string) {
	l.shell.context.Remote, l.shell.state = host, &shellState{}
}

// lowerRemoteScripts lowers the shell text that a client sends to another machine in a flag.
func (l launcher) lowerRemoteScripts(client *programs.Program) {
	if client.RemoteSubcommand != "" && !l.cmd.HasArg(client.RemoteSubcommand) {
		return
	}
	l.switchToRemote(l.cmd.Name)
	for _, script := range l.cmd.Options().Values(client.RemoteScriptFlags...) {
		l.inSubshell().lowerScript(script)
	}
}

// lowerWrapped lowers the command that a wrapper runs. hasOutput is false if it runs none.
func (l launcher) lowerWrapped(wrapper *programs.Program) (out output, hasOutput bool) {
	s, cmd := l.shell, l.cmd
	options, args, isWrapping := l.parseWrapperArgs(wrapper)
	if !isWrapping {
		return out, false
	}
	var assignments []Word
	for len(args) > 0 && isAssignment(args[0].Text) {
		assignments, args = append(assignments, args[0]), args[1:]
	}
	cmd.WrappedArgCount = len(args)
	s.context.Detached = s.context.Detached || wrapper.Detaches
	if dir := options.Value("-C", "--chdir").Text; dir != "" && cmd.Name == "env" {
		s.state = s.newSubshell().state
		s.state.dir = s.resolvePath(dir)
	}
	switch script := options.Value(wrapper.ScriptFlags...); {
	case options.Has(wrapper.NoRunFlags...):
	case script.Text != "":
		return l.inSubshell().lowerScript(script), true
	case len(args) == 0 && cmd.Name == "ssh" && cmd.Stdin != nil:
		return l.inSubshell().lowerScript(*cmd.Stdin), true
	case len(args) == 0:
	case wrapper.JoinsArguments:
		return l.inSubshell().lowerScript(joinWords(args)), true
	default:
		if cmd.Name == "xargs" {
			args, s.stdin = addXargsItems(cmd, options, args), nil
		}
		return s.lowerNestedCommand(joinWords(args).Site, args, assignments), true
	}
	return out, false
}

// parseWrapperArgs separates a wrapper's own flags from the wrapped command, and switches to the
// host that the wrapper names. isWrapping is false for a subcommand that runs nothing.
func (l launcher) parseWrapperArgs(wrapper *programs.Program) (options Options, wrapped []Word, isWrapping bool) {
	g, args := grammar{program: wrapper}, l.cmd.Args
	if len(wrapper.WrappingSubcommands) > 0 {
		g.subcommand, args = l.cmd.Subcommand()
		if g.isCommandGroup() {
			_, args = g.parseLeading(args)
			if len(args) > 0 {
				g.subcommand, args = args[0].Text, args[1:]
			}
		}
		if !slices.Contains(wrapper.WrappingSubcommands, g.subcommand) {
			return options, nil, false
		}
	}
	options, args = g.parseLeading(args)
	for operandCount := 0; operandCount < wrapper.OwnOperandCount && len(args) > 0; {
		if args[0].Text == "-" { // su - user
			args = args[1:]
			continue
		}
		if wrapper.IsRemote {
			l.switchToRemote(args[0].Text)
		}
		more, rest := g.parseLeading(args[1:])
		options.Flags, args = append(options.Flags, more.Flags...), rest
		operandCount++
	}
	return options, args, true
}

func isAssignment(text string) bool {
	name, _, found := strings.Cut(text, "=")
	return found && name != "" && !strings.ContainsAny(name, "/ -.")
}

// addXargsItems returns args with the items that xargs reads, appended or in place of -I's placeholder.
func addXargsItems(xargs *Command, options Options, args []Word) []Word {
	items := listXargsItems(xargs)
	if placeholder := options.Value("-I").Text; placeholder != "" {
		return replacePlaceholder(args, placeholder, items[0])
	}
	return append(slices.Clip(args), items...)
}

// listXargsItems returns the items of a short, known input, and otherwise one word that represents them.
func listXargsItems(xargs *Command) (items []Word) {
	const maxItems = 64
	unknown, stdin := Word{Site: xargs.Site, Text: "$ITEM", Dynamic: true}, xargs.Stdin
	if stdin == nil {
		return []Word{unknown}
	}
	if fields := strings.Fields(stdin.Text); !stdin.Dynamic && len(fields) > 0 && len(fields) <= maxItems {
		for _, field := range fields {
			items = append(items, stdin.withText(field))
		}
		return items
	}
	if glob, ok := describeListedPaths(xargs.PipedFrom); ok {
		return []Word{glob}
	}
	unknown.Sources = stdin.Sources
	return []Word{unknown}
}
