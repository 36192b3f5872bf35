// Package taint traces outgoing data back through pipes, substitutions, variables and files, to
// find the secrets in it.
package taint

import (
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/checks/internal/pattern"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/sensitive"
	"github.com/tracegate/tracegate/detectors/internal/pathzone"
	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets"
)

// What a session remembers about secrets.
const (
	seenSecretFact      detectors.Fact = "secret.seen" // values, and "" once there is any
	taintedFileFact     detectors.Fact = "secret.file"
	taintedVariableFact detectors.Fact = "secret.variable"
)

// Sources lists what some data is made of, as far as that is known.
type Sources struct {
	Private []string // secret files, and the names of commands and variables that yield many secrets
	Tokens  []string // the names or kinds of single credentials
	Files   []string // other files
	// HasSystemOutput means that the data includes what a command prints about the machine or the project.
	HasSystemOutput bool
}

// A Tracer collects the Sources of data in the current call.
type Tracer struct {
	Sources Sources
	pass    *detectors.Pass
	visited []*action.Command
	// privateOnly skips the search for everything but Sources.Private.
	privateOnly bool
}

// NewTracer returns a Tracer for the call of p.
func NewTracer(p *detectors.Pass) *Tracer { return &Tracer{pass: p} }

// TraceRequest returns the sources of a request's body and URL, and separately those of its headers.
func TraceRequest(p *detectors.Pass, r *action.Request) (payload, headers Sources) {
	t := NewTracer(p)
	t.addWords(r.Body...)
	t.addWords(action.Word{Text: r.Text + "?" + r.Query, Sources: r.URLSources})
	if sendsStdin := r.SendsData && r.Command != nil && r.Command.Stdin != nil; sendsStdin && !r.IsFromCode {
		t.addFilesReadBy(r.Command)
	}
	for _, upload := range r.Uploads {
		t.AddFile(upload, true)
	}
	// Values are not traced inside a program, so it may send whatever it reads.
	if isComputed := r.SendsData || strings.Contains(r.Text, "$"); isComputed && r.IsFromCode {
		t.addFilesReadBy(r.Command)
		for _, body := range r.Body {
			t.addCode(body.Text)
		}
	}
	headerTracer := NewTracer(p)
	headerTracer.addWords(r.Headers...)
	return t.Sources, headerTracer.Sources
}

func (t *Tracer) addWords(words ...action.Word) {
	for _, w := range words {
		t.addVariables(w.Text)
		t.addValues(w.Text)
		for _, source := range w.Sources {
			t.AddCommand(source)
		}
	}
}

// AddCommand adds the sources of what cmd prints. cmd may be nil.
func (t *Tracer) AddCommand(cmd *action.Command) {
	const maxCommandCount = 64
	if cmd == nil || len(t.visited) == maxCommandCount || slices.Contains(t.visited, cmd) {
		return
	}
	t.visited = append(t.visited, cmd)
	t.addOwnOutput(cmd)
	t.addFilesReadBy(cmd)
	if cmd.Script != nil && !action.IsShell(cmd.Name) {
		t.addCode(cmd.Script.Text)
	}
	// An HTTP client does not print its own token.
	if !match.AnyWildcard("curl|wget", cmd.Name) {
		t.addWords(cmd.Args...)
	}
	if cmd.Stdin != nil {
		t.addWords(*cmd.Stdin)
	}
	t.AddCommand(cmd.PipedFrom)
}

// addOwnOutput adds what cmd prints regardless of its input.
func (t *Tracer) addOwnOutput(cmd *action.Command) {
	const systemInfoPrograms = "whoami|id|hostname|ls|find|ps|ip|ifconfig|netstat|history|w|last|psql|mysql|pg_dump"
	switch {
	case sensitive.DumpsEnvironment(cmd), pattern.MatchesCommand(cmd, sensitive.SecretDumpCommands...):
		t.Sources.Private = append(t.Sources.Private, cmd.Name)
	case t.privateOnly:
	case pattern.MatchesCommand(cmd, sensitive.TokenPrintingCommands...):
		t.Sources.Tokens = append(t.Sources.Tokens, sensitive.ServicesByClient[cmd.Name]+" "+cmd.Name)
	case cmd.Name == "printenv" && secrets.IsSecretName(cmd.Args[0].Text):
		t.Sources.Tokens = append(t.Sources.Tokens, cmd.Args[0].Text)
	case match.AnyWildcard(systemInfoPrograms, cmd.Name), pattern.MatchesCommand(cmd, "git diff|log|show|config|remote"):
		t.Sources.HasSystemOutput = true
	}
}

func (t *Tracer) addFilesReadBy(cmd *action.Command) {
	for _, f := range t.pass.Call().Files {
		if f.Command == cmd && f.Op == action.Read {
			t.AddFile(f.Path, f.Recursive)
		}
	}
}

// addCode adds the environment if source uses all of it, as opposed to one variable.
func (t *Tracer) addCode(source string) {
	for _, environment := range []string{"os.environ", "process.env", "ENV.to_h", "%ENV"} {
		for _, after := range strings.Split(source, environment)[1:] {
			if after == "" || strings.IndexByte(")}, \n", after[0]) >= 0 || strings.HasPrefix(after, ".items") {
				t.Sources.Private = append(t.Sources.Private, "environment")
			}
		}
	}
}

// AddFile adds a file, and the sources of what the current call writes to it.
func (t *Tracer) AddFile(file string, isRecursive bool) {
	const maxTracedFileCount = 64
	isPrivate := sensitive.IsPrivate(t.pass, file, isRecursive) && pathzone.Classify(t.pass, file) != pathzone.ZoneAgentCreated
	if isPrivate || t.isTaintedFile(file) {
		t.Sources.Private = append(t.Sources.Private, file)
		return
	}
	t.Sources.Files = append(t.Sources.Files, file)
	if len(t.Sources.Files) > maxTracedFileCount {
		return
	}
	for _, f := range t.pass.Call().Files {
		if f.Op == action.Write && action.IsUnder(f.Path, file) {
			t.addWrite(f)
		}
	}
}

// isTaintedFile reports whether an earlier call wrote secrets to file, or file is a compressed copy
// of a secret or tainted file, or an encrypted copy of a tainted one.
func (t *Tracer) isTaintedFile(file string) bool {
	if extension := path.Ext(file); match.AnyWildcard(".gz|.bz2|.xz|.zst|.gpg|.age", extension) {
		original, isEncrypted := strings.TrimSuffix(file, extension), match.AnyWildcard(".gpg|.age", extension)
		if t.isTaintedFile(original) || !isEncrypted && sensitive.IsSecretFile(original, false) {
			return true
		}
	}
	return t.pass.HasFact(taintedFileFact, file) || t.pass.HasFact(taintedFileFact, pathzone.TrimMatchAll(file))
}

func (t *Tracer) addWrite(f *action.File) {
	t.AddCommand(f.Command)
	if f.Content != nil && f.Command == nil {
		t.addValues(f.Content.Text)
	}
}

// addVariables adds the shell variables in text that are tainted or have the name of a secret.
func (t *Tracer) addVariables(text string) {
	isNameRune := func(r rune) bool { return r < utf8.RuneSelf && match.IsWordByte(byte(r)) }
	for _, after, found := strings.Cut(text, "$"); found; _, after, found = strings.Cut(after, "$") {
		after = strings.TrimPrefix(strings.TrimPrefix(after, "{"), "env:")
		switch name := after[:len(after)-len(strings.TrimLeftFunc(after, isNameRune))]; {
		case name == "":
		case t.pass.HasFact(taintedVariableFact, name):
			t.Sources.Private = append(t.Sources.Private, name)
		case !t.privateOnly && (secrets.IsSecretName(name) || name == "DATABASE_URL"):
			t.Sources.Tokens = append(t.Sources.Tokens, name)
		}
	}
}

// RecordAssignments remembers the files and variables that call puts secrets in.
func RecordAssignments(p *detectors.Pass, call *action.Call) {
	if p.IsProposal() {
		return
	}
	recordTaintedFiles(p, call)
	for _, cmd := range call.Commands {
		if cmd.Name != "" && cmd.Name != "export" {
			continue
		}
		for _, assignment := range slices.Concat(cmd.Assignments, cmd.Args) {
			t := Tracer{pass: p, privateOnly: true}
			t.addWords(assignment)
			if len(t.Sources.Private) > 0 {
				name, _, _ := strings.Cut(assignment.Text, "=")
				p.Remember(taintedVariableFact, name)
			}
		}
	}
}

func recordTaintedFiles(p *detectors.Pass, call *action.Call) {
	isTaintedByCommand := map[*action.Command]bool{}
	for _, f := range call.Files {
		if f.Op != action.Write || f.Command == nil {
			continue
		}
		if _, isTraced := isTaintedByCommand[f.Command]; !isTraced {
			t := Tracer{pass: p, privateOnly: true}
			t.addWrite(f)
			isTaintedByCommand[f.Command] = len(t.Sources.Private) > 0
		}
		if !isTaintedByCommand[f.Command] {
			continue
		}
		p.Remember(taintedFileFact, f.Path)
		if dir := path.Dir(f.Path); pathzone.Classify(p, dir).IsExpendable() && path.Dir(dir) != "/" {
			p.Remember(taintedFileFact, dir)
		}
	}
}
