// Package completion implements shell completion from the command-line grammar.
package completion

import (
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks"
	"github.com/tracegate/tracegate/replay/harness/hook"
)

// Scripts has the completion script for each shell. A script queries the installed program, so it
// never goes out of date, and falls back on file names.
var Scripts = map[string]string{
	"bash": `_tracegate() {
  COMPREPLY=($(tracegate completion bash -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _tracegate tracegate
`,
	"zsh": `_tracegate() {
  local -a candidates
  candidates=($(tracegate completion zsh -- "${(@)words[2,CURRENT]}" 2>/dev/null))
  compset -P '--*='
  if (( $#candidates )); then compadd -a candidates; else _files; fi
}
compdef _tracegate tracegate
`,
	"fish": `complete -c tracegate -a '(tracegate completion fish -- (commandline -opc)[2..] (commandline -ct)"" 2>/dev/null)'
`,
}

// Complete returns the completions of the last of words, which must not be empty. An empty result
// makes the shell complete a file name.
func Complete(root *kong.Node, shell string, words []string) (completions []string) {
	// bash splits --flag=value into three words; the other shells pass one.
	previous := slices.DeleteFunc(slices.Clone(words[:len(words)-1]), func(word string) bool { return word == "=" })
	partial, prefix := strings.TrimPrefix(words[len(words)-1], "="), ""
	if flag, value, hasValue := strings.Cut(partial, "="); hasValue && strings.HasPrefix(flag, "--") {
		previous, partial = append(previous, flag), value
		if shell == "fish" {
			prefix = flag + "="
		}
	}
	// In a comma-separated list, only the last item is completed.
	if i := strings.LastIndex(partial, ","); i >= 0 {
		prefix, partial = prefix+partial[:i+1], partial[i+1:]
		if len(previous) == 0 || !strings.HasPrefix(previous[len(previous)-1], "--") {
			return nil
		}
	}
	for _, candidate := range listCandidates(root, previous, strings.HasPrefix(partial, "-")) {
		if strings.HasPrefix(candidate, partial) {
			completions = append(completions, prefix+candidate)
		}
	}
	return completions
}

// listCandidates returns the words that may follow previous: a flag's values, else the flags if
// isFlag is set, else the arguments.
func listCandidates(command *kong.Node, previous []string, isFlag bool) []string {
	for _, word := range previous {
		if i := slices.IndexFunc(command.Children, func(child *kong.Node) bool { return child.Name == word }); i >= 0 {
			command = command.Children[i]
		}
	}
	var flagNames []string
	for _, flag := range slices.Concat(command.AllFlags(true)...) {
		if len(previous) > 0 && previous[len(previous)-1] == "--"+flag.Name && !flag.IsBool() {
			return listFlagValues(flag)
		}
		flagNames = append(flagNames, "--"+flag.Name)
		if flag.Tag.Negatable != "" {
			flagNames = append(flagNames, "--no-"+flag.Name)
		}
	}
	if isFlag {
		return flagNames
	}
	return listArguments(command)
}

// listFlagValues returns the enum values of flag, or the severities that it accepts.
func listFlagValues(flag *kong.Flag) (values []string) {
	if flag.PlaceHolder != "SEVERITY" {
		return listEnumValues(flag.Value)
	}
	for severity := range detectors.Critical + 1 {
		if name := severity.String(); flag.Parse(kong.ScanAsType(kong.FlagValueToken, name), flag.Target) == nil {
			values = append(values, name)
		}
	}
	return values
}

// listArguments returns the subcommands of command and the values of its first argument.
func listArguments(command *kong.Node) (words []string) {
	switch command.Name {
	case "checks":
		for _, check := range checks.All() {
			words = append(words, check.ID)
		}
	case "hook":
		words = []string{"install", "uninstall"}
		for _, format := range hook.Formats {
			words = append(words, format.Name)
		}
	}
	for _, child := range command.Children {
		words = append(words, child.Name)
	}
	if len(command.Positional) > 0 {
		words = append(words, listEnumValues(command.Positional[0])...)
	}
	return words
}

func listEnumValues(value *kong.Value) []string {
	return strings.FieldsFunc(value.Enum, func(r rune) bool { return r == ',' })
}
