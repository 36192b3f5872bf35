package action

import (
	"iter"
	"slices"
	"strings"
)

// A Command is one simple command. A wrapper such as sudo and the command that it runs are two.
type Command struct {
	Site
	Name        string // without directory, ".exe" or version: /usr/bin/python3.12 is python
	Program     Word
	Args        []Word
	Assignments []Word // the NAME=value words before the program
	Dir         string // the working directory, or "" if it is unknown
	ExecContext

	Parent          *Command // the wrapper, shell or interpreter that runs it
	HasChild        bool     // it is the Parent of some command
	WrappedArgCount int      // the number of trailing Args that belong to the wrapped command
	Stdin           *Word    // from a heredoc, a file or a pipe; Dynamic unless the text is known
	PipedFrom       *Command
	Script          *Word // the code that it runs, if it is a shell or an interpreter
}

// Ancestors yields the command and then each Parent, innermost first.
func (c *Command) Ancestors() iter.Seq[*Command] {
	return func(yield func(*Command) bool) {
		for ancestor := c; ancestor != nil && yield(ancestor); {
			ancestor = ancestor.Parent
		}
	}
}

// Upstream yields the commands whose output reaches this one through pipes and substitutions,
// nearest first. It stops after 255 commands.
func (c *Command) Upstream() iter.Seq[*Command] {
	return func(yield func(*Command) bool) {
		const maxQueueLength = 256
		queue := []*Command{c}
		enqueue := func(sources ...*Command) {
			for _, source := range sources {
				if source != nil && len(queue) < maxQueueLength && !slices.Contains(queue, source) {
					queue = append(queue, source)
				}
			}
		}
		for i := 0; i < len(queue) && (i == 0 || yield(queue[i])); i++ {
			enqueue(queue[i].PipedFrom)
			if stdin := queue[i].Stdin; stdin != nil {
				enqueue(stdin.Sources...)
			}
			for _, arg := range queue[i].Args {
				enqueue(arg.Sources...)
			}
		}
	}
}

// HasArg reports whether some argument is exactly one of texts.
func (c *Command) HasArg(texts ...string) bool { return indexWord(c.Args, texts...) >= 0 }

// normalizeProgramName returns the Command.Name for the first word of a command.
func normalizeProgramName(word string) string {
	base := word[max(strings.LastIndexByte(word, '/'), strings.LastIndexByte(word, '\\'))+1:]
	name := strings.TrimSuffix(base, ".exe")
	if !strings.HasPrefix(name, "p") {
		return name
	}
	switch strings.TrimRight(name, "0123456789.") {
	case "python", "pypy":
		return "python"
	case "pip":
		return "pip"
	}
	return name
}
