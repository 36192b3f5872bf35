package action

import (
	"maps"
	"path"
	"strings"

	"github.com/tracegate/tracegate/detectors/channel"
)

// A shellState is the state of one shell process.
type shellState struct {
	dir       string
	variables map[string]Word // in addition to those of the Env
	functions map[string]*shellFunction
	args      []Word // $1 and onwards
}

// A shell is the context in which a piece of shell text runs. A nested construct gets a copy, with
// the same state or, for a subshell, a copy of that too.
//
// Its methods walk statements (statements.go). Words are handled by an [expander], and the effects
// of one command by a [fileLowerer], a [requestLowerer], a [launcher] and a [builtinRunner].
type shell struct {
	lowerer   *lowerer
	state     *shellState
	context   ExecContext
	text      string
	sourceMap sourceMap // of text

	parent         *Command // the command that runs this shell
	stdin          *Word
	pipedFrom      *Command
	isOutputSaved  bool // standard output is redirected to a file
	isOutputPiped  bool // standard output goes to another command
	isConditional  bool // the statement may not run
	statementDepth int
}

// An output is what a statement prints.
type output struct {
	text        *Word // nil if unknown
	lastCommand *Command
}

func (l *lowerer) newShell(dir string) *shell {
	return l.arena.shells.allocate(shell{lowerer: l, state: l.arena.shellStates.allocate(shellState{dir: dir})})
}

// clone returns a copy of the context that shares the process state.
func (s *shell) clone() *shell { return s.lowerer.arena.shells.allocate(*s) }

// newSubshell returns a copy whose changes to the process state do not affect s.
func (s *shell) newSubshell() *shell {
	subshell := s.clone()
	subshell.state = s.lowerer.arena.shellStates.allocate(shellState{
		dir: s.state.dir, variables: maps.Clone(s.state.variables), functions: maps.Clone(s.state.functions), args: s.state.args,
	})
	return subshell
}

func (s *shell) clearInput() { s.stdin, s.pipedFrom = nil, nil }

// resolvePath resolves name against the working directory.
func (s *shell) resolvePath(name string) string { return s.lowerer.env.Resolve(s.state.dir, name) }

// newFile returns an operation on name without adding it to the call. It resolves /proc/self/root,
// and a first component that this call has made a symbolic link.
func (s *shell) newFile(op Op, name Word) *File {
	resolved := s.resolvePath(name.Text)
	if first, rest, hasSlash := strings.Cut(name.Text, "/"); hasSlash && len(s.lowerer.writtenFiles) > 0 {
		if link := s.lowerer.writtenFiles[s.resolvePath(first)]; link != nil && link.isLink() {
			resolved = path.Join(link.Source, rest)
		}
	}
	if strings.HasPrefix(resolved, "/proc/self/root/") {
		resolved = resolved[len("/proc/self/root"):]
	}
	return s.lowerer.arena.files.allocate(File{
		Site: name.Site, Op: op, Path: resolved, Dynamic: name.Dynamic || strings.Contains(resolved, "$"), ExecContext: s.context,
	})
}

func (f *File) isLink() bool { return f.Source != "" && f.Command != nil && f.Command.Name == "ln" }

// getFileContent returns what the agent wrote to the file called name.
func (s *shell) getFileContent(name Word) *Word {
	return s.lowerer.getWrittenContent(s.newFile(Read, name))
}

// exposeCode makes code that is about to run visible to the text checks. It marks source as
// executed if it is verbatim in the arguments, and otherwise returns it as a new Field.
func (s *shell) exposeCode(source Word) Word {
	if m := newSourceMap(source); m.isVerbatim() {
		m.setRole(source.Site, RoleExecuted)
		return source
	}
	field := s.lowerer.addField(ShellTool, channel.Command, "script", source.Text)
	field.ExecutionSite = new(source.Site)
	if source.Field == nil {
		field.ExecutionSite = new(s.sourceMap.outer)
	}
	source.Site = field.Site()
	return source
}
