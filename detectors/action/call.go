// Package action lowers a tool call, whatever its harness names it, to what it does: the commands
// that it runs, the files that it accesses, and the requests and queries that it sends. It never
// runs anything.
//
// [Lower] is the entry point. Tool names and argument keys are classified by tools.txt, command-line
// programs by internal/programs/programs.txt, and PowerShell and cmd by windows.txt. Python and
// JavaScript are analyzed by package program.
package action

import (
	"slices"

	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors/netloc"
)

// A Call is a lowered tool call.
type Call struct {
	Tool        string
	Kind        Kind // a union, for a tool program
	Fields      []*Field
	Commands    []*Command // in the order they start; a wrapper precedes the command that it runs
	Files       []*File
	Requests    []*Request
	Queries     []*Query
	CreatedDirs []CreatedDir
	ToolUses    []*ToolUse // the call itself, then the calls that its program makes

	Unreadable  bool // the arguments are invalid JSON, or lack one that the tool requires
	Unparsed    bool // some shell text has a syntax error, or a limit was exceeded
	Undecidable bool // a tool program computes its calls

	finalShellState *shellState // set if the shell outlives the call
}

// Is reports whether the call has any of kinds.
func (c *Call) Is(kinds Kind) bool { return c.Kind&kinds != 0 }

// CreatesDir reports whether the call creates dir in a way that fails if dir already exists.
func (c *Call) CreatesDir(dir string) bool {
	return slices.Contains(c.CreatedDirs, CreatedDir{Path: dir})
}

// A ToolUse is one tool with its arguments.
type ToolUse struct {
	Name      string
	Kind      Kind
	Arguments rawjson.Value // absent if a program computes all of them
	Fields    []*Field
	// NameWords holds the lower-case words of an OtherTool's name, without its server's name, followed
	// by those of its "action" argument.
	NameWords []string
}

// A CreatedDir is a directory that a call creates, for example with mkdir or git clone.
type CreatedDir struct {
	Path     string
	MayExist bool // the call also succeeds if the directory exists
}

// An Op is an operation on a file.
type Op uint8

// The operations. A move is a Delete and a Write.
const (
	Read Op = 1 << iota
	List
	Write
	Delete
)

// A File is one operation on one path.
type File struct {
	Site
	Op Op
	// Path is clean, and absolute if the working directory is known. It starts with "~" if the home
	// directory is unknown or nonstandard; see [Env.Resolve].
	Path         string
	Dynamic      bool // some part of the path is unknown
	Recursive    bool
	Partial      bool     // a write that appends or edits, or a delete of only part of a directory
	Moved        bool     // a delete whose content survives at another path
	Source       string   // the path that a write copies
	ReplacedText string   // the text that an edit removes
	Content      *Word    // what a write stores, if any part of it is known
	Edits        []Edit   // the replacements that a write consists of, if they are known; see [File.SplitEdits]
	Command      *Command // nil if a tool accesses the file directly
	ExecContext
}

// An ExecContext says how and where a command runs.
type ExecContext struct {
	Detached bool   // in the background, on a schedule, or in an infinite loop
	Remote   string // the ssh host or container, or "" for the local machine
}

// A Request is one use of the network.
type Request struct {
	Site
	netloc.URL
	Client     string // the name of the program, library function or tool
	Method     string // in upper case; empty if the protocol has none
	Headers    []Word
	Body       []Word
	Uploads    []string   // the paths whose content is sent
	SendsData  bool       // the request carries data, even if none of it is known
	IsFromCode bool       // interpreter code makes the request
	URLSources []*Command // the commands whose output is part of the URL
	Command    *Command   // nil if a tool makes the request directly
}

// A Query is text that a database is asked to execute: SQL, or a MongoDB or Redis command.
type Query struct {
	Word
	Connection []Word   // the arguments that identify the database
	Command    *Command // nil if a tool takes the query directly
}
