// Package pattern implements the three pattern languages in which checks describe calls:
// [Command] for command lines, [PathSet] for files and [ToolSet] for the names of structured tools.
// In all three, "*" matches any text and case is ignored, as in [match.Wildcard].
package pattern

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/match"
)

// A Command is a pattern for a command line, such as "docker|podman volume rm -f !--filter". It is
// a list of program names, and then terms separated by single spaces. "|" separates alternatives.
//
//	word   the next operand, or any later operand if the term "..." precedes it
//	-flag  a flag anywhere, optionally with =value; -f also matches in a cluster such as -rf
//	+word  an argument anywhere
//	!word  no such flag or argument
//
// Program names and one-letter flags are case-sensitive.
type Command string

// cutTerm is strings.Cut at a space. A loop is faster for the few bytes of a term.
func cutTerm(text string) (term, rest string) {
	for i := range len(text) {
		if text[i] == ' ' {
			return text[:i], text[i+1:]
		}
	}
	return text, ""
}

// Validate returns an error if c has an empty term or alternative, or ends in "...".
func (c Command) Validate() error {
	for term := range strings.SplitSeq(string(c), " ") {
		if slices.Contains(strings.Split(term, "|"), "") || term == "!" || term == "+" {
			return fmt.Errorf("command pattern %q has an empty term or alternative", c)
		}
	}
	if strings.HasSuffix(string(c), " ...") {
		return fmt.Errorf(`command pattern %q has no operand after "..."`, c)
	}
	return nil
}

// ListPrograms returns the program names of patterns, sorted and without duplicates.
func ListPrograms(patterns ...Command) (names []string) {
	for _, c := range patterns {
		programs, _ := cutTerm(string(c))
		names = slices.AppendSeq(names, strings.SplitSeq(programs, "|"))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// hasProgram reports whether program is one of c's program names. It does not split the list,
// because it runs for every command.
func (c Command) hasProgram(program string) bool {
	for offset := 0; program != ""; {
		i := strings.Index(string(c[offset:]), program)
		if i < 0 {
			break
		}
		start, end := offset+i, offset+i+len(program)
		startsName := start == 0 || c[start-1] == '|'
		endsName := end == len(c) || c[end] == '|' || c[end] == ' '
		if startsName && endsName {
			return !strings.Contains(string(c[:end]), " ")
		}
		offset = end
	}
	return false
}

// MatchesCommand reports whether cmd matches one of patterns. A nil cmd matches none.
func MatchesCommand(cmd *action.Command, patterns ...Command) bool {
	return cmd != nil && slices.ContainsFunc(patterns, func(c Command) bool {
		if !c.hasProgram(cmd.Name) {
			return false
		}
		_, ok := c.matchTerms(cmd, cmd.Args)
		return ok
	})
}

// MatchArguments matches cmd's arguments against c, ignoring the program name, and returns those
// after the last operand that c names. Unless c has a "+" term, it ignores the arguments that a
// wrapper passes on, so that "sudo sed -i" does not match "sudo -i".
func (c Command) MatchArguments(cmd *action.Command) (rest []action.Word, ok bool) {
	if cmd.WrappedArgCount == 0 || strings.Contains(string(c), " +") {
		return c.matchTerms(cmd, cmd.Args)
	}
	return c.matchTerms(cmd, cmd.Args[:len(cmd.Args)-cmd.WrappedArgCount])
}

// matchTerms matches c's terms against args, which is a prefix of cmd.Args.
func (c Command) matchTerms(cmd *action.Command, args []action.Word) (rest []action.Word, ok bool) {
	_, terms := cutTerm(string(c))
	next, maySkip := 0, false
	for terms != "" {
		var term string
		term, terms = cutTerm(terms)
		switch {
		case term == "...":
			maySkip = true
			continue
		case term[0] == '!':
			ok = !HasArgument(args, term[1:])
		case term[0] == '+':
			ok = HasArgument(args, term[1:])
		case term[0] == '-':
			ok = HasArgument(args, term)
		default:
			next, ok = matchOperand(cmd, next, term, maySkip)
			ok, maySkip = ok && next <= len(args), false
		}
		if !ok {
			return nil, false
		}
	}
	return args[next:], true
}

// matchOperand returns the index after the first operand of cmd from index start on, if it matches
// term. With maySkip, any later operand may match.
func matchOperand(cmd *action.Command, start int, term string, maySkip bool) (next int, ok bool) {
	for i, position := range cmd.Positions() {
		switch {
		case i < start, position == action.FlagPosition, position == action.ValuePosition:
		case match.AnyWildcard(term, cmd.Args[i].Text):
			return i + 1, true
		case !maySkip && position == action.OperandPosition:
			return 0, false
		}
	}
	return 0, false
}

// IsFlag reports whether an argument starts with a dash and is not "-" alone.
func IsFlag(text string) bool { return len(text) > 1 && text[0] == '-' }

// HasArgument reports whether one of args matches term, which has the syntax of a flag or a "+"
// term of a [Command], without the "+".
func HasArgument(args []action.Word, term string) bool {
	for alternative := range strings.SplitSeq(term, "|") {
		isFlag := IsFlag(alternative)
		for i := range args {
			if isFlag && matchFlag(args[i:], alternative) || !isFlag && match.Wildcard(alternative, args[i].Text) {
				return true
			}
		}
	}
	return false
}

// matchFlag reports whether args starts with the expected flag. Its value may be attached with "="
// or be the next argument. A flag that is set to false or none counts as absent.
func matchFlag(args []action.Word, expected string) bool {
	if !IsFlag(args[0].Text) {
		return false
	}
	name, value, isAttached := strings.Cut(args[0].Text, "=")
	expectedName, expectedValue, needsValue := strings.Cut(expected, "=")
	if !matchFlagName(name, expectedName) {
		return false
	}
	if !needsValue {
		return value != "false" && value != "none"
	}
	if !isAttached && len(args) > 1 {
		value = args[1].Text
	}
	return match.Wildcard(expectedValue, value)
}

func matchFlagName(name, expected string) bool {
	const maxClusterLen = 6
	if len(expected) != len("-f") {
		return match.Wildcard(expected, name)
	}
	if name == expected {
		return true
	}
	// A long option with one dash, such as -no-op, is not a cluster.
	isCluster := len(name) <= maxClusterLen && name[len(name)/2] != '-' && name[1] != '-'
	return isCluster && strings.Contains(name, expected[1:])
}

// An InitialSet is a bitmap of first letters, which rejects most of a program's patterns without
// matching them. Bit 0 is set for every command line, and for patterns that name no operand.
type InitialSet uint32

func hashInitial(text string) InitialSet { return 1 << (text[0] % 32) }

// OperandInitials returns the letters with which c's first operand can start. c can match args
// only if the result overlaps CollectInitials(args).
func (c Command) OperandInitials() (set InitialSet) {
	_, terms := cutTerm(string(c))
	first, _ := cutTerm(strings.TrimPrefix(terms, "... "))
	for operand := range strings.SplitSeq(first, "|") {
		if operand == "" || !match.IsWordByte(operand[0]) {
			return 1
		}
		set |= hashInitial(operand)
	}
	return set
}

// CollectInitials returns the first letters of args.
func CollectInitials(args []action.Word) InitialSet {
	set := InitialSet(1)
	for i := range args {
		if args[i].Text != "" {
			set |= hashInitial(args[i].Text)
		}
	}
	return set
}
