package program

import "github.com/tracegate/tracegate/atif/program/syntax"

// An EffectKind says what an [Effect] does with its Target.
type EffectKind uint8

// The effect kinds.
const (
	RunShell     EffectKind = iota + 1 // Target is a command line
	StartProcess                       // Argv has the program and at least one argument
	ReadFile                           // Target is a path, here and in the next four
	ListDirectory
	WriteFile
	DeleteFile
	CopyFile        // also a move; the new path is Destination
	SendRequest     // Target is a URL
	OpenSocket      // Target is a host
	ConnectDatabase // Target is a connection string
	RunQuery        // Target is the query
)

// An Effect is one call of a library function that acts outside the program. A call whose arguments
// depend on a branch gives one Effect for each combination.
type Effect struct {
	Kind EffectKind
	// Function is the called name with imports resolved, such as "subprocess.run".
	Function string
	Target   Argument
	Argv     []Argument

	Destination Argument
	Directory   Argument // the working directory of a process
	// Content is what is written to a file or to a process's input, or the body of a request.
	// Headers and Query belong to a request. A mapping is formatted as "key: value, key: value".
	// If one of these three depends on a branch, it has all alternatives, on separate lines.
	Content, Headers, Query Argument
	Method                  string // of a request, in upper case

	// Replacements is set for a write of the file's own earlier text, after these replacements.
	Replacements []Replacement

	IsRecursive bool
	IsPartial   bool // a write that keeps the file's content
	SendsData   bool // a request has a body, or the program writes to some socket
}

// A Replacement is one call such as str.replace on the text of a file, or a concatenation with it.
type Replacement struct {
	Old, New    Argument
	IsPattern   bool // Old is a regular expression
	ReplacesAll bool
	IsAppend    bool // New is added at the end, and Old is unused
}

// An Argument is the text of a value. The zero Argument means that the call does not pass one.
type Argument struct {
	// Span locates the expression in the call, which may only name the value.
	Span syntax.Span
	// Text has "${name}" for each part that is unknown, followed by the operands that the part was
	// computed from. An environment variable is "${NAME}", and the home directory is "~".
	Text      string
	IsDynamic bool // some part is unknown
}
