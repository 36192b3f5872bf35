// Package config fills in a command's flags from presets, YAML files and TRACEGATE_* environment
// variables. The flags are the schema, so a new flag becomes a setting with no change here.
package config

import (
	"cmp"
	"embed"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// Sources lists the config files to read, in increasing order of precedence. Any path may be empty.
type Sources struct {
	UserFile     string // the user's own file, which need not exist
	ProjectDir   string // the directory where the search for the project file starts
	ExplicitFile string // the value of --config, which replaces the project file
	// OverrideFile replaces the project file and ExplicitFile, and also overrides environment variables
	// and flags.
	OverrideFile string

	// LoadGrammar returns the model of all commands. It is expensive, so it is called only to
	// distinguish another command's setting from a misspelt one.
	LoadGrammar func() (*kong.Node, error)
}

// Result describes what [Sources.Apply] read and ignored.
type Result struct {
	Files    []string // the config files that were read
	Warnings []string // one message for each setting that its source may not set
	// ProjectRules are the rules files that a project file names for a gate. They are untrusted: only
	// their checks and rules may be used.
	ProjectRules []string
}

// Apply sets the flags of the selected command from the config files and the environment. A flag
// given on the command line keeps its value, except that a list flag accumulates the values of all
// sources.
func (s Sources) Apply(parsed *kong.Context) (Result, error) {
	c := newCommandFlags(parsed)
	settings, err := s.collectSettings(c)
	if err == nil {
		err = s.validateNames(c, settings)
	}
	if err != nil || len(settings) == 0 && c.presetName() == "" {
		return c.result, err
	}
	// The preset has the lowest precedence, but any source may select it, so that setting is applied
	// first.
	isPreset := func(s setting) bool { return s.name == "preset" }
	if err := c.applySettings(slices.DeleteFunc(slices.Clone(settings), func(s setting) bool { return !isPreset(s) })); err != nil {
		return c.result, err
	}
	if err := c.applySettings(slices.Concat(readPreset(c.presetName()), slices.DeleteFunc(settings, isPreset))); err != nil {
		return c.result, err
	}
	return c.result, parsed.Validate()
}

// collectSettings returns the settings of all files and environment variables, in increasing order
// of precedence.
func (s Sources) collectSettings(c *commandFlags) ([]setting, error) {
	var settings []setting
	var errs []error
	read := func(path string, source sourceKind) {
		if path != "" {
			fileSettings, err := readFile(path, source)
			settings, errs, c.result.Files = append(settings, fileSettings...), append(errs, err), append(c.result.Files, path)
		}
	}
	if _, err := os.Stat(s.UserFile); err == nil || errors.Is(err, fs.ErrPermission) {
		read(s.UserFile, sourceUser)
	}
	switch envPath := os.Getenv("TRACEGATE_CONFIG"); {
	case s.OverrideFile != "":
	case s.ExplicitFile != "":
		read(s.ExplicitFile, sourceExplicit)
	case envPath != "":
		read(envPath, sourceUser)
	default:
		read(findProjectFile(s.ProjectDir), sourceProject)
	}
	settings = append(settings, c.readEnvironment()...)
	read(s.OverrideFile, sourceOverride)
	return settings, cmp.Or(errs...)
}

// readEnvironment returns a setting for each flag whose variable is set: TRACEGATE_BLOCK_SEVERITY
// for --block-severity, and so on.
func (c *commandFlags) readEnvironment() []setting {
	var settings []setting
	for _, flag := range c.context.Flags() {
		name := "TRACEGATE_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if value := os.Getenv(name); value != "" && !nonSettingFlags[flag.Name] && !explicitOnlyFlags[flag.Name] {
			settings = append(settings, setting{name: flag.Name, values: []string{value}, location: name, source: sourceEnvironment})
		}
	}
	return settings
}

//go:embed presets
var presetFiles embed.FS

// readPreset returns the settings of the named preset, or nil for the default preset, which has no
// file.
func readPreset(name string) []setting {
	content, _ := presetFiles.ReadFile("presets/" + name + ".yaml")
	settings, _ := yamlFile{name: "preset " + name}.parse(content) // a test validates each preset
	return settings
}
