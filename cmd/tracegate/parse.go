package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/config"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/hint"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/state"
	"github.com/tracegate/tracegate/replay/harness/launch"
)

// normalizeArgs rewrites `help [COMMAND]` and `version` as their flags, and no arguments as --help.
func normalizeArgs(args []string) []string {
	switch {
	case len(args) == 0:
		return []string{"--help"}
	case args[0] == "help" || args[0] == "version":
		return slices.Concat(args[1:], []string{"--" + args[0]})
	}
	return args
}

// parseArgs parses the command line alone. Required flags are not yet validated.
func parseArgs(args []string) (*kong.Context, error) {
	parser, err := newParser(narrowGrammar(args))
	if err != nil {
		return nil, err
	}
	parsed, err := parser.Parse(args)
	if parseErr, ok := errors.AsType[*kong.ParseError](err); ok {
		return nil, wrapUsageError(parseErr.Context, err)
	} else if err != nil {
		return nil, err
	}
	config.ExpandHomeInArgs(parsed)
	return parsed, nil
}

func newParser(grammarType reflect.Type) (*kong.Kong, error) {
	return kong.New(reflect.New(grammarType).Interface(),
		kong.Name("tracegate"),
		kong.Description("Scan what AI agents did, make the record safe to share, and stop the next bad tool call."),
		kong.Vars{
			"version":       "tracegate " + version,
			"hookNames":     formatHookNames(),
			"launcherNames": strings.Join(slices.Sorted(maps.Keys(launch.Launchers)), ","),
		},
		kong.WithBeforeApply(deferRequiredFlags),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true, WrapUpperBound: 110}),
	)
}

// narrowGrammar returns a grammar with only the command that args start with, or the full grammar
// if they start with none. kong needs milliseconds to model all commands, and a hook runs before
// every tool call.
func narrowGrammar(args []string) reflect.Type {
	full := reflect.TypeFor[grammar]()
	var globalFlags []reflect.StructField
	for field := range full.Fields() {
		if field.Type.Kind() != reflect.Struct {
			globalFlags = append(globalFlags, field)
		} else if len(args) > 0 && args[0] == strings.ToLower(field.Name) {
			return reflect.StructOf(append(globalFlags, field))
		}
	}
	return full
}

// loadFullGrammar returns the model of all commands.
func loadFullGrammar() (*kong.Node, error) {
	parser, err := newParser(reflect.TypeFor[grammar]())
	if err != nil {
		return nil, err
	}
	return parser.Model.Node, nil
}

// applySettings sets the flags of parsed from config files and environment variables. If
// overrideFile is not empty, it replaces the project's file and overrides the flags too.
func applySettings(parsed *kong.Context, overrideFile string) (config.Result, error) {
	userFile, _ := state.Path(state.ConfigFile) // with no home directory, there is no user file
	sources := config.Sources{
		UserFile: userFile, ProjectDir: config.FlagString(parsed, "workspace"),
		ExplicitFile: config.FlagString(parsed, "config"), OverrideFile: overrideFile, LoadGrammar: loadFullGrammar,
	}
	if command, isHook := selectedCommand[hookCommand](parsed); isHook {
		sources.ProjectDir = cmp.Or(sources.ProjectDir, command.findProjectDir())
	}
	result, err := sources.Apply(parsed)
	if err != nil {
		return result, hint.Wrap(err, "the settings are described in docs/configuration.md")
	}
	return result, nil
}

// deferRequiredFlags disables kong's check of required flags, because a config file or a variable
// may still set them. validateRequiredFlags checks them afterwards.
func deferRequiredFlags(parsed *kong.Context) error {
	for _, flag := range parsed.Flags() {
		flag.Required = false
	}
	return nil
}

func validateRequiredFlags(parsed *kong.Context) error {
	for _, flag := range parsed.Flags() {
		if flag.Tag.Required && flag.Target.IsZero() {
			return wrapUsageError(parsed, fmt.Errorf("missing flags: %s", flag.Summary()))
		}
	}
	return nil
}

// wrapUsageError adds to err a hint that points to the help of the selected command.
func wrapUsageError(parsed *kong.Context, err error) error {
	name := "tracegate"
	if command := parsed.Selected(); command != nil {
		name = command.FullPath()
	}
	return hint.Wrap(err, fmt.Sprintf("see `%s --help`", name))
}

// selectedCommand returns the selected command, if it is a T.
func selectedCommand[T any](parsed *kong.Context) (*T, bool) {
	return reflect.TypeAssert[*T](parsed.Selected().Target.Addr())
}
