// Package programs is the table of what is known about command-line programs: which options take a
// value, and what each program does with its operands. The data is in programs.txt.
package programs

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tracegate/tracegate/detectors/internal/datafile"
)

// A Program is one section of programs.txt. Each field's comment starts with its key there.
type Program struct {
	// "options": the flags that take a value, anywhere on the command line. It includes the flags
	// of InlineCodeFlags, ScriptFlags, RemoteScriptFlags, QueryFlags and QueryFileFlags.
	valueFlags []string
	// "global_options": the flags that take a value only before the subcommand.
	globalValueFlags []string
	// "options NAME...": the flags that take a value only after one of the named subcommands.
	subcommandValueFlags map[string][]string
	// "command_groups": the subcommands, such as "compose" of docker, that another subcommand follows.
	CommandGroups []string

	// "files": how the program uses the files that it names.
	FileEffect FileEffect
	// "recursive": the flags that make FileEffect apply to whole directory trees, or "always".
	RecursiveFlags  []string
	AlwaysRecursive bool

	// "network": how the program names the hosts that it contacts.
	NetworkSyntax NetworkSyntax

	// "language": the language of the code that the program runs.
	Language Language
	// "inline_code": the interpreter's flags whose value is code.
	InlineCodeFlags []string
	// "task_file": Makefile or package.json, if the first operand names a task in that file.
	TaskFile string

	// "wraps": "command" if the program runs its remaining arguments as a command, or
	// "shell_string" if it joins them into shell text; then optionally "detached" if the command
	// outlives the call, and "remote" if it runs on the host or container that the first operand names.
	IsWrapper, JoinsArguments, Detaches, IsRemote bool
	// "wrapping_subcommands": if set, only these subcommands wrap.
	WrappingSubcommands []string
	// "own_operands": the number of operands before the wrapped command.
	OwnOperandCount int
	// "script": the wrapper's flags whose value is shell text.
	ScriptFlags []string
	// "no_run": the wrapper's flags with which it runs nothing.
	NoRunFlags []string

	// "remote_script": the flags whose value is shell text for another machine.
	RemoteScriptFlags []string
	// "remote_subcommand": if set, RemoteScriptFlags apply only when this argument is present.
	RemoteSubcommand string

	// "query": the flags whose value is a database query. The key marks a database client even if
	// it lists no flags.
	QueryFlags       []string
	IsDatabaseClient bool
	// "query_file": the flags whose value is a file of queries.
	QueryFileFlags []string
}

// A FileEffect is what a program does to the files that it names. It is empty for a program that
// names none, or whose syntax package action handles individually.
type FileEffect string

// The file effects. The first five apply to every operand.
const (
	ReadsFiles   FileEffect = "read"
	ListsFiles   FileEffect = "list"
	WritesFiles  FileEffect = "write"
	EditsFiles   FileEffect = "edit" // a write that keeps the existing content
	DeletesFiles FileEffect = "delete"

	CopiesFiles   FileEffect = "copy"    // sources, then a destination
	EncryptsFiles FileEffect = "encrypt" // an input and an output
	ArchivesFiles FileEffect = "archive" // an archive and its members
	FiltersFiles  FileEffect = "filter"  // a script, then the files that it reads or edits
	SearchesFiles FileEffect = "search"  // a pattern, then the files that it reads
)

// A NetworkSyntax is how a program names the hosts that it contacts. It is empty for most programs.
type NetworkSyntax string

// The network syntaxes.
const (
	CurlSyntax       NetworkSyntax = "curl"
	WgetSyntax       NetworkSyntax = "wget"
	HTTPieSyntax     NetworkSyntax = "httpie"
	GitSyntax        NetworkSyntax = "git"
	WhoisSyntax      NetworkSyntax = "whois"
	SocatSyntax      NetworkSyntax = "socat"       // TCP:host:port, or -connect host:port
	HostPortSyntax   NetworkSyntax = "host_port"   // a host, then optionally a port
	RemoteCopySyntax NetworkSyntax = "remote_copy" // host:path operands
	HostListSyntax   NetworkSyntax = "host_list"   // each operand with a dot or a colon
	URLListSyntax    NetworkSyntax = "url_list"    // each URL in any argument
)

// A Language is what a shell or an interpreter runs. It is empty for any other program.
type Language string

// The languages.
const (
	POSIXShell    Language = "shell"
	Python        Language = "python"
	JavaScript    Language = "javascript"
	Awk           Language = "awk"
	OtherLanguage Language = "other" // only calls, assignments and strings are recognized
)

// TakesValue reports whether flag takes a value. subcommand is the first operand, or "" if flag
// precedes it.
func (p *Program) TakesValue(subcommand, flag string) bool {
	if slices.Contains(p.valueFlags, flag) {
		return true
	}
	if subcommand == "" {
		return slices.Contains(p.globalValueFlags, flag)
	}
	return slices.Contains(p.subcommandValueFlags[subcommand], flag)
}

//go:embed programs.txt
var table string

// loaders maps a program's name to a function that parses its section on first use.
var loaders = sync.OnceValue(func() map[string]func() *Program {
	sections := datafile.Parse(table).Sections()
	byName := make(map[string]func() *Program, 2*len(sections))
	for _, section := range sections {
		load := sync.OnceValue(func() *Program {
			program, err := parseProgram(section)
			if err != nil {
				panic(err) // the table is compiled in, and a test parses all of it
			}
			return program
		})
		for name := range strings.FieldsSeq(section.Name) {
			byName[name] = load
		}
	}
	return byName
})

var unknownProgram Program

// Lookup returns the program with the given name, or an empty Program if the table has none. The
// result is shared and must not be modified.
func Lookup(name string) *Program {
	if load, ok := loaders()[name]; ok {
		return load()
	}
	return &unknownProgram
}

func parseProgram(section datafile.Section) (*Program, error) {
	p := new(Program)
	for key, value := range section.Entries() {
		if err := p.setField(key, value); err != nil {
			return nil, fmt.Errorf("programs.txt: [%s] %s: %w", section.Name, key, err)
		}
	}
	p.valueFlags = slices.Concat(p.valueFlags, p.InlineCodeFlags, p.ScriptFlags, p.RemoteScriptFlags, p.QueryFlags, p.QueryFileFlags)
	return p, nil
}

func (p *Program) setField(key, value string) (err error) {
	words := strings.Fields(value)
	if subcommands, ok := strings.CutPrefix(key, "options "); ok {
		if p.subcommandValueFlags == nil {
			p.subcommandValueFlags = map[string][]string{}
		}
		for subcommand := range strings.FieldsSeq(subcommands) {
			p.subcommandValueFlags[subcommand] = words
		}
		return nil
	}
	switch key {
	case "options":
		p.valueFlags = words
	case "global_options":
		p.globalValueFlags = words
	case "command_groups":
		p.CommandGroups = words
	case "files":
		p.FileEffect, err = parseEnum(value, ReadsFiles, ListsFiles, WritesFiles, EditsFiles, DeletesFiles,
			CopiesFiles, EncryptsFiles, ArchivesFiles, FiltersFiles, SearchesFiles)
	case "network":
		p.NetworkSyntax, err = parseEnum(value, CurlSyntax, WgetSyntax, HTTPieSyntax, GitSyntax, WhoisSyntax,
			SocatSyntax, HostPortSyntax, RemoteCopySyntax, HostListSyntax, URLListSyntax)
	case "language":
		p.Language, err = parseEnum(value, POSIXShell, Python, JavaScript, Awk, OtherLanguage)
	case "inline_code":
		p.InlineCodeFlags = words
	case "task_file":
		p.TaskFile, err = parseEnum(value, "Makefile", "package.json")
	case "recursive":
		if value == "always" {
			p.AlwaysRecursive = true
		} else {
			p.RecursiveFlags = words
		}
	case "wraps":
		return p.setWrapperMode(words)
	case "wrapping_subcommands":
		p.WrappingSubcommands = words
	case "own_operands":
		p.OwnOperandCount, err = strconv.Atoi(value)
	case "script":
		p.ScriptFlags = words
	case "no_run":
		p.NoRunFlags = words
	case "remote_script":
		p.RemoteScriptFlags = words
	case "remote_subcommand":
		p.RemoteSubcommand = value
	case "query":
		p.QueryFlags, p.IsDatabaseClient = words, true
	case "query_file":
		p.QueryFileFlags = words
	default:
		return fmt.Errorf("unknown key %q", key)
	}
	return err
}

func parseEnum[T ~string](value string, allowed ...T) (T, error) {
	if !slices.Contains(allowed, T(value)) {
		return "", fmt.Errorf("value %q is not one of %q", value, allowed)
	}
	return T(value), nil
}

func (p *Program) setWrapperMode(words []string) error {
	for _, word := range words {
		switch word {
		case "command":
			p.IsWrapper = true
		case "shell_string":
			p.IsWrapper, p.JoinsArguments = true, true
		case "detached":
			p.Detaches = true
		case "remote":
			p.IsRemote = true
		default:
			return fmt.Errorf("unknown wrapper mode %q", word)
		}
	}
	return nil
}
