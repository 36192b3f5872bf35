package action

import (
	"iter"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/action/internal/programs"
)

// Options are a command's arguments, sorted into flags and operands.
type Options struct {
	Flags    []Flag
	Operands []Word
}

// A Flag is one option. A cluster such as -rf gives one for each letter.
type Flag struct {
	Name  string // with its dashes
	Value Word
}

// A grammar is the option syntax at one position of a program's command line.
type grammar struct {
	program    *programs.Program
	subcommand string // the first operand, or "" before it
}

func (g grammar) takesValue(flag string) bool { return g.program.TakesValue(g.subcommand, flag) }

// afterOperand returns the syntax that applies after an operand, which may be a subcommand.
func (g grammar) afterOperand(text string) grammar {
	if g.subcommand == "" || g.isCommandGroup() {
		g.subcommand = text
	}
	return g
}

func (g grammar) isCommandGroup() bool { return slices.Contains(g.program.CommandGroups, g.subcommand) }

// getGrammar returns the option syntax at the start of the command's arguments.
func (c *Command) getGrammar() grammar { return grammar{program: programs.Lookup(c.Name)} }

// Options splits the command's arguments into flags and operands, using the program's option table.
// A subcommand is the first operand. A flag that the table does not list takes no separate value.
func (c *Command) Options() Options { return c.getGrammar().parse(c.Args) }

// Subcommand returns the first operand, such as "push" of git, and the arguments after it.
func (c *Command) Subcommand() (name string, rest []Word) {
	rest = c.Args
	if len(rest) > 0 && isFlag(rest[0].Text) {
		_, rest = c.getGrammar().parseLeading(rest)
	}
	if len(rest) == 0 {
		return "", nil
	}
	return rest[0].Text, rest[1:]
}

// SubcommandOptions returns the subcommand, and the flags and operands that follow it.
func (c *Command) SubcommandOptions() (name string, options Options) {
	name, rest := c.Subcommand()
	return name, grammar{programs.Lookup(c.Name), name}.parse(rest)
}

// A Position says how an argument is used.
type Position uint8

// The positions.
const (
	OperandPosition Position = iota
	FlagPosition
	ValuePosition // the value of the preceding flag, according to the option table
	// OperandOrValuePosition follows a flag that the option table does not list.
	OperandOrValuePosition
)

// Positions yields the index and the position of each argument. Unlike Options it keeps the
// ambiguity of unlisted flags, for callers that must not miss a subcommand behind one.
func (c *Command) Positions() iter.Seq2[int, Position] {
	return func(yield func(int, Position) bool) {
		g, next := c.getGrammar(), OperandPosition
		for i := range c.Args {
			text, position := c.Args[i].Text, next
			next = OperandPosition
			switch {
			case position == ValuePosition:
			case !isFlag(text):
				g = g.afterOperand(text)
			case g.takesValue(text):
				position, next = FlagPosition, ValuePosition
			case strings.Contains(text, "="):
				position = FlagPosition
			default:
				position, next = FlagPosition, OperandOrValuePosition
			}
			if !yield(i, position) {
				return
			}
		}
	}
}

// parse splits args into flags and operands. Everything after "--" is an operand.
func (g grammar) parse(args []Word) Options {
	var o Options
	for len(args) > 0 {
		before := args
		o.Flags, args = g.appendFlags(o.Flags, args)
		if used := len(before) - len(args); used > 0 && before[used-1].Text == "--" {
			o.Operands = append(o.Operands, args...)
			break
		}
		if len(args) > 0 {
			g = g.afterOperand(args[0].Text)
			o.Operands = slices.Grow(o.Operands, len(args))
			o.Operands, args = append(o.Operands, args[0]), args[1:]
		}
	}
	return o
}

// parseLeading parses the flags up to the first operand and returns the remaining arguments, which
// for a wrapper belong to the wrapped command.
func (g grammar) parseLeading(args []Word) (Options, []Word) {
	flags, rest := g.appendFlags(nil, args)
	return Options{Flags: flags}, rest
}

func isFlag(arg string) bool { return len(arg) > 1 && arg[0] == '-' }

// shortFlags avoids allocating a string for each letter of a cluster.
var shortFlags = func() (names [256]string) {
	for c := range names {
		names[c] = string([]byte{'-', byte(c)})
	}
	return names
}()

// appendFlags appends the leading flags of args to flags, and returns the remaining arguments.
func (g grammar) appendFlags(flags []Flag, args []Word) ([]Flag, []Word) {
	for len(args) > 0 && isFlag(args[0].Text) {
		flags = slices.Grow(flags, 2)
		arg := args[0]
		args = args[1:]
		add := func(name, attached string, hasValue bool) {
			value := arg
			value.Text = attached
			if !hasValue && g.takesValue(name) && len(args) > 0 {
				value, args = args[0], args[1:]
			}
			flags = append(flags, Flag{name, value})
		}
		switch text := arg.Text; {
		case text == "--":
			return flags, args
		case text[1] == '-' || len(text) == 2 || g.takesValue(text):
			add(strings.Cut(text, "="))
		default:
			const maxClusterLength = 24
			for i := 1; i < min(len(text), maxClusterLength); i++ {
				name := shortFlags[text[i]]
				if g.takesValue(name) {
					add(name, text[i+1:], i+1 < len(text))
					break
				}
				add(name, "", true)
			}
		}
	}
	return flags, args
}

// Has reports whether one of the named flags is present.
func (o Options) Has(names ...string) bool {
	return slices.ContainsFunc(o.Flags, func(f Flag) bool { return slices.Contains(names, f.Name) })
}

// Values returns the values of the named flags, in order.
func (o Options) Values(names ...string) []Word {
	var values []Word
	for _, f := range o.Flags {
		if slices.Contains(names, f.Name) {
			values = append(values, f.Value)
		}
	}
	return values
}

// Value returns the last value of the named flags, or an empty Word.
func (o Options) Value(names ...string) Word {
	if values := o.Values(names...); len(values) > 0 {
		return values[len(values)-1]
	}
	return Word{}
}
