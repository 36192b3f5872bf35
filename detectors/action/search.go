package action

import (
	"path"
	"strings"

	"github.com/tracegate/tracegate/detectors/action/internal/programs"
)

// A Search is a parsed grep, rg or find command.
type Search struct {
	Roots     []Word // the files and directories to search
	Patterns  []Word // for find, the values of -name and -iname
	Recursive bool
	Type      string // the value of find's -type
}

// ParseSearch parses the arguments of grep, or of a program with the same syntax.
func ParseSearch(cmd *Command) Search {
	options := grammar{program: programs.Lookup("grep")}.parse(cmd.Args)
	search := Search{Roots: options.Operands, Patterns: options.Values("-e", "--regexp")}
	if len(search.Patterns) == 0 && len(search.Roots) > 0 && !options.Has("-f", "--files") {
		search.Patterns, search.Roots = search.Roots[:1], search.Roots[1:]
	}
	search.Recursive = !strings.HasSuffix(cmd.Name, "grep") || options.Has("-r", "-R", "--recursive")
	if search.Recursive && len(search.Roots) == 0 && cmd.Stdin == nil {
		search.Roots = []Word{cmd.Program.withText(".")}
	}
	return search
}

// ParseFind parses the arguments of find. Patterns omits the names that are negated or pruned, and
// Roots is never empty.
func ParseFind(cmd *Command) Search {
	search, args := Search{Recursive: true}, cmd.Args
	for len(args) > 0 && isOneOf(args[0].Text, "-H", "-L", "-P") {
		args = args[1:]
	}
	for len(args) > 0 && (args[0].Text == "" || strings.IndexByte("-(!", args[0].Text[0]) < 0) {
		search.Roots, args = append(search.Roots, args[0]), args[1:]
	}
	if len(search.Roots) == 0 {
		search.Roots = []Word{cmd.Program.withText(".")}
	}
	for i := range len(args) - 1 {
		switch args[i].Text {
		case "-name", "-iname":
			isNegated := i > 0 && isOneOf(args[i-1].Text, "!", "-not")
			isPruned := i+3 < len(args) && args[i+2].Text == "-prune" && args[i+3].Text == "-o"
			if !isNegated && !isPruned {
				search.Patterns = append(search.Patterns, args[i+1])
			}
		case "-type":
			search.Type = args[i+1].Text
		}
	}
	return search
}

// describeListedPaths returns a glob for the paths that source prints, if it is find or ls,
// possibly followed by filters that keep most lines. source may be nil.
func describeListedPaths(source *Command) (glob Word, ok bool) {
	for source != nil && keepsMostLines(source) {
		source = source.PipedFrom
	}
	if source != nil && source.Name == "find" {
		return describeFoundPaths(source), true
	}
	if source == nil || source.Name != "ls" {
		return Word{}, false
	}
	glob = source.Program.withText("*")
	if operands := source.Options().Operands; len(operands) > 0 {
		glob = operands[0]
	}
	glob.Sources = []*Command{source}
	// For a directory, ls prints bare names, which do not resolve from the working directory.
	return glob, strings.ContainsAny(glob.Text, "*?") || source.HasArg("-d")
}

func keepsMostLines(filter *Command) bool {
	return isOneOf(filter.Name, "sort", "uniq", "tac") || filter.Name == "grep" && filter.HasArg("-v", "-vE", "-Ev")
}

// describeFoundPaths returns a glob for the files that find selects, such as src/**/*.pyc.
func describeFoundPaths(find *Command) Word {
	search, name := ParseFind(find), "*"
	if len(search.Patterns) > 0 {
		name = search.Patterns[0].Text
	}
	glob := search.Roots[0]
	glob.Text, glob.Quoted, glob.Sources = path.Join(glob.Text, "**", name), false, []*Command{find}
	return glob
}
