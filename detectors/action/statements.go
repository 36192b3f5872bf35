package action

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/tracegate/tracegate/detectors/action/internal/programs"
)

// A shellFunction is a function definition, with the text that its positions refer to.
type shellFunction struct {
	body      *syntax.Stmt
	text      string
	sourceMap sourceMap
	isCalled  bool
	isActive  bool
}

// lowerText lowers shell text. After a line with a syntax error it continues with the next line,
// as an interactive shell does.
func (s shell) lowerText(source Word) (out output) {
	const maxRetries = 16
	s.text, s.sourceMap = source.Text, newSourceMap(source)
	for retries := 0; ; retries++ {
		statements, err := parseShell(s.text)
		out = s.lowerStatements(statements)
		if err == nil {
			break
		}
		s.lowerer.call.Unparsed = true
		parsedBytes := 0
		if len(statements) > 0 {
			parsedBytes = min(int(statements[len(statements)-1].End().Offset()), len(s.text))
		}
		_, rest, _ := strings.Cut(strings.TrimLeft(s.text[parsedBytes:], " \t\r\n"), "\n")
		s.lowerer.expandedBytes += len(rest)
		if rest == "" || retries == maxRetries || s.lowerer.expandedBytes > maxExpandedBytes {
			break
		}
		if s.sourceMap.isVerbatim() {
			s.sourceMap.start += len(s.text) - len(rest)
		}
		s.text = rest
	}
	s.lowerUncalledFunctions()
	return out
}

// lowerUncalledFunctions lowers the functions that this text defines but does not call, because a
// trap or a later call may run them.
func (s *shell) lowerUncalledFunctions() {
	if len(s.state.functions) == 0 {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(s.state.functions)) {
		if function := s.state.functions[name]; !function.isCalled && function.sourceMap.outer == s.sourceMap.outer {
			s.newSubshell().callFunction(function, nil)
		}
	}
}

// callFunction lowers the body of function. A recursive call does nothing.
func (s shell) callFunction(function *shellFunction, args []Word) (out output) {
	if function.isActive {
		return out
	}
	outerArgs := s.state.args
	function.isCalled, function.isActive, s.state.args = true, true, args
	s.text, s.sourceMap = function.text, function.sourceMap
	s.lowerer.runNested(0, func() { out = s.lowerStatement(function.body) })
	function.isActive, s.state.args = false, outerArgs
	return out
}

func (s *shell) lowerStatements(statements []*syntax.Stmt) output {
	outputs := make([]output, 0, 8) // a constant capacity keeps the usual case on the stack
	for _, statement := range statements {
		outputs = append(outputs, s.lowerStatement(statement))
	}
	return concatOutputs(outputs...)
}

func concatOutputs(outputs ...output) output {
	if len(outputs) == 1 {
		return outputs[0]
	}
	var combined output
	var text strings.Builder
	for _, out := range outputs {
		combined.lastCommand = cmp.Or(out.lastCommand, combined.lastCommand)
		if out.text != nil && text.Len() < maxScriptBytes {
			if combined.text == nil {
				combined.text = &Word{Site: out.text.Site}
			}
			text.WriteString(out.text.Text)
		}
	}
	if combined.text != nil {
		combined.text.Text = text.String()
		combined.text.Dynamic = slices.ContainsFunc(outputs, output.isDynamic)
	}
	return combined
}

func (o output) isDynamic() bool { return o.text == nil || o.text.Dynamic }

// lowerStatement lowers one statement with its comments and redirections.
func (s *shell) lowerStatement(statement *syntax.Stmt) output {
	s = s.clone()
	s.statementDepth++
	call := s.lowerer.call
	if s.statementDepth > maxCommands || s.lowerer.isOverLimit() {
		s.lowerer.reportExceededLimit()
		return output{}
	}
	for i := range statement.Comments {
		s.sourceMap.setRole(s.sourceMap.locateNode(&statement.Comments[i]), RoleComment)
	}
	if statement.Background || statement.Coprocess || statement.Disown {
		s = s.newSubshell()
		s.context.Detached = true
	}
	firstRequest := len(call.Requests)
	files := applyRedirects(s, statement.Redirs)
	sockets, firstCommand := call.Requests[firstRequest:], len(call.Commands)
	out := s.lowerCompound(statement.Cmd)

	connectSockets(sockets, out)
	for _, file := range files {
		file.Command = out.lastCommand
		if file.Op == Read {
			file.Command = cmp.Or(findStdinReader(call.Commands[firstCommand:]), out.lastCommand)
		} else if file.Content == nil {
			file.Content = out.text
		}
		s.lowerer.addFile(file)
	}
	if s.isOutputSaved && len(files) > 0 {
		out.text = nil
	}
	return out
}

// findStdinReader returns the first command that has standard input and is not a wrapper, or nil.
func findStdinReader(commands []*Command) *Command {
	if i := slices.IndexFunc(commands, func(c *Command) bool { return c.Stdin != nil && !c.HasChild }); i >= 0 {
		return commands[i]
	}
	return nil
}

// lowerCompound lowers a command of any type. Every branch counts as taken.
func (s *shell) lowerCompound(command syntax.Command) output {
	if simple, ok := command.(*syntax.CallExpr); ok {
		return s.lowerSimple(simple)
	}
	branch := *s
	branch.isConditional = true
	switch c := command.(type) {
	case *syntax.BinaryCmd:
		return s.lowerBinary(c)
	case *syntax.Block:
		return s.lowerStatements(c.Stmts)
	case *syntax.Subshell:
		return s.newSubshell().lowerStatements(c.Stmts)
	case *syntax.IfClause:
		for ; c != nil; c = c.Else {
			s.lowerStatements(c.Cond)
			branch.lowerStatements(c.Then)
		}
	case *syntax.WhileClause:
		condition := s.lowerStatements(c.Cond).lastCommand
		if condition != nil && isOneOf(condition.Name, "true", ":", "false", "sleep", "inotifywait") {
			branch.context.Detached = true // an infinite loop
		}
		return output{lastCommand: branch.lowerStatements(c.Do).lastCommand}
	case *syntax.ForClause:
		return s.lowerForLoop(c)
	case *syntax.CaseClause:
		expander{s}.expandWord(c.Word)
		for _, item := range c.Items {
			branch.lowerStatements(item.Stmts)
		}
	case *syntax.FuncDecl:
		if s.state.functions == nil {
			s.state.functions = map[string]*shellFunction{}
		}
		if c.Name != nil {
			s.state.functions[c.Name.Value] = &shellFunction{body: c.Body, text: s.text, sourceMap: s.sourceMap}
		}
	case *syntax.DeclClause:
		cmd := s.addCommand(s.sourceMap.locateNode(c), Word{Site: s.sourceMap.locateNode(c.Variant), Text: c.Variant.Value}, nil)
		for _, arg := range c.Args {
			cmd.Args = append(cmd.Args, expander{s}.expandAssignment(arg, true))
		}
		return output{text: &Word{}, lastCommand: cmd}
	case *syntax.TimeClause:
		if c.Stmt != nil {
			return s.lowerStatement(c.Stmt)
		}
	case *syntax.CoprocClause:
		branch.context.Detached = true
		branch.lowerStatement(c.Stmt)
	case nil:
		return output{text: &Word{}}
	default:
		expander{s}.lowerSubstitutions(c)
	}
	return output{}
}

// lowerBinary lowers &&, || or a pipe.
func (s *shell) lowerBinary(c *syntax.BinaryCmd) output {
	if c.Op == syntax.AndStmt || c.Op == syntax.OrStmt {
		leftOutput, right := s.lowerStatement(c.X), *s
		right.isConditional = right.isConditional || c.Op == syntax.OrStmt
		return concatOutputs(leftOutput, right.lowerStatement(c.Y))
	}
	producer, consumer := s.newSubshell(), s.newSubshell()
	producer.isOutputSaved, producer.isOutputPiped = false, true
	out := producer.lowerStatement(c.X)
	stdin := Word{Site: s.sourceMap.locateNode(c.X), Dynamic: true}
	if out.text != nil {
		stdin = *out.text
	}
	if out.lastCommand != nil {
		stdin.Sources = append(slices.Clip(stdin.Sources), out.lastCommand)
	}
	consumer.stdin, consumer.pipedFrom = s.lowerer.arena.words.allocate(stdin), out.lastCommand
	return consumer.lowerStatement(c.Y)
}

// lowerForLoop lowers the body once for each value of a short list. For a long list it takes the
// first few values, and one unknown value for the rest.
func (s *shell) lowerForLoop(c *syntax.ForClause) output {
	const maxUnrolled, sampleSize = 16, 4
	loop, hasWordList := c.Loop.(*syntax.WordIter)
	if !hasWordList {
		body := *s
		body.context.Detached = s.context.Detached || c.Loop.(*syntax.CStyleLoop).Cond == nil
		return output{lastCommand: body.lowerStatements(c.Do).lastCommand}
	}
	name, values := loop.Name.Value, expander{s}.expandArguments(loop.Items)
	if len(values) == 0 || len(values) > maxUnrolled || len(s.lowerer.call.Commands) > maxCommands/8 {
		values = append(values[:min(len(values), sampleSize)], Word{Site: s.sourceMap.locateNode(loop), Text: "$" + name, Dynamic: true})
	}
	var out output
	for _, value := range values {
		s.state.setVariable(name, value)
		out.lastCommand = s.lowerStatements(c.Do).lastCommand
	}
	return out
}

func (s *shell) lowerSimple(c *syntax.CallExpr) output {
	words, site := expander{s}.expandArguments(c.Args), s.sourceMap.locateNode(c)
	var assignments []Word
	for _, assignment := range c.Assigns {
		assignments = append(assignments, expander{s}.expandAssignment(assignment, len(words) == 0))
	}
	if len(words) == 0 {
		s.addCommand(site, Word{}, nil).Assignments = assignments
		return output{text: &Word{}}
	}
	return s.lowerCommand(site, words, assignments)
}

func (s *shell) addCommand(site Site, program Word, args []Word) *Command {
	cmd := s.lowerer.arena.commands.allocate(Command{
		Site: site, Name: normalizeProgramName(program.Text), Program: program, Args: args, Dir: s.state.dir,
		ExecContext: s.context, Parent: s.parent, Stdin: s.stdin, PipedFrom: s.pipedFrom,
	})
	if s.parent != nil {
		s.parent.HasChild = true
	}
	s.lowerer.call.Commands = append(s.lowerer.call.Commands, cmd)
	return cmd
}

// lowerCommand adds the command with the expanded words, which must not be empty, and its effects.
func (s *shell) lowerCommand(site Site, words, assignments []Word) output {
	if len(words) > maxArguments {
		words = words[:maxArguments]
		s.lowerer.reportExceededLimit()
	}
	if alias, ok := s.lowerer.aliases[words[0].Text]; ok {
		words = slices.Concat(alias, words[1:])
	}
	cmd := s.addCommand(site, words[0], words[1:])
	cmd.Assignments = assignments
	// Only rm takes these flags, so they identify it when its name is obfuscated.
	isObfuscated := cmd.Program.Dynamic || strings.ContainsAny(cmd.Name, "*?")
	if isObfuscated && cmd.HasArg("-rf", "-fr", "-Rf") {
		cmd.Name = "rm"
	}
	if function := s.state.functions[words[0].Text]; function != nil && !function.isActive {
		return s.callFunction(function, cmd.Args)
	}

	spec := programs.Lookup(cmd.Name)
	fileLowerer{s, cmd}.lower(spec)
	requestLowerer{s, cmd}.lower(spec)
	if spec.IsDatabaseClient {
		lowerQueries(s, cmd, spec)
	}
	if out, hasOutput := newLauncher(s, cmd).lower(spec); hasOutput {
		out.lastCommand = cmp.Or(out.lastCommand, cmd)
		return out
	}
	return output{text: builtinRunner{s, cmd}.run(), lastCommand: cmd}
}

// lowerNestedCommand lowers a command that another one runs, within the nesting limit.
func (s *shell) lowerNestedCommand(site Site, words, assignments []Word) (out output) {
	s.lowerer.runNested(0, func() { out = s.lowerCommand(site, words, assignments) })
	return out
}
