package config

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// commandFlags are the configurable flags of the selected command.
type commandFlags struct {
	context       *kong.Context
	name          string
	flags         map[string]*kong.Flag
	onCommandLine map[string]bool // by flag name
	result        Result
}

func newCommandFlags(parsed *kong.Context) *commandFlags {
	c := &commandFlags{context: parsed, flags: map[string]*kong.Flag{}, onCommandLine: map[string]bool{}}
	c.name, _, _ = strings.Cut(parsed.Command(), " ")
	for _, flag := range parsed.Flags() {
		if !nonSettingFlags[flag.Name] {
			c.flags[flag.Name] = flag
		}
	}
	for _, step := range parsed.Path {
		if step.Flag != nil {
			c.onCommandLine[step.Flag.Name] = true
		}
	}
	return c
}

// findFlag returns the flag that s sets, or nil if s does not apply to this command.
func (c *commandFlags) findFlag(s setting) *kong.Flag {
	if s.command != "" && s.command != c.name {
		return nil
	}
	return c.flags[s.name]
}

// presetName returns the value of --preset, or "" for the default preset.
func (c *commandFlags) presetName() string {
	if flag := c.flags["preset"]; flag != nil && flag.Target.String() != flag.Default {
		return flag.Target.String()
	}
	return ""
}

// applySettings applies settings in order. One that its source may not set is skipped with a
// warning.
func (c *commandFlags) applySettings(settings []setting) error {
	for _, s := range settings {
		flag := c.findFlag(s)
		if flag == nil {
			continue
		}
		if isOverridden := c.onCommandLine[s.name] && s.source != sourceOverride; isOverridden && !isAccumulating(flag) {
			continue
		}
		value, err := s.parseValue(flag)
		if err != nil {
			return fmt.Errorf("%s: %w", s.location, err)
		}
		switch reason := c.findRejectionReason(s, flag, value); {
		case reason != "":
			c.result.Warnings = append(c.result.Warnings, fmt.Sprintf("%s: %s is ignored: %s", s.location, s.name, reason))
		case s.source == sourceProject && s.name == "rules" && c.isGate():
			c.result.ProjectRules = append(c.result.ProjectRules, FormatValues(value)...)
		case isAccumulating(flag):
			flag.Apply(reflect.AppendSlice(flag.Target, value))
		default:
			c.setFlag(flag, value)
		}
	}
	return nil
}

// setFlag sets flag to value and clears the flags that are mutually exclusive with it. If one of
// those is on the command line, flag is cleared instead.
func (c *commandFlags) setFlag(flag *kong.Flag, value reflect.Value) {
	conflicting := slices.DeleteFunc(c.context.Flags(), func(other *kong.Flag) bool {
		return other == flag || !slices.ContainsFunc(other.Xor, func(group string) bool { return slices.Contains(flag.Xor, group) })
	})
	switch {
	case len(conflicting) == 0:
		flag.Apply(value)
	case value.IsZero() || slices.ContainsFunc(conflicting, func(other *kong.Flag) bool { return c.onCommandLine[other.Name] }):
		clearFlag(flag)
	default:
		for _, other := range conflicting {
			clearFlag(other)
		}
		flag.Apply(value)
	}
}

func clearFlag(flag *kong.Flag) {
	flag.Target.SetZero()
	flag.Set = false
}

// isAccumulating reports whether flag is a list that collects the values of all sources. For
// replacedListFlags, a later source replaces the earlier ones.
func isAccumulating(flag *kong.Flag) bool {
	return flag.IsSlice() && !slices.Contains(replacedListFlags, flag.Name)
}

var replacedListFlags = []string{"judge-model", "packs", "category"}

// parseValue parses the setting's values with flag's own decoder.
func (s setting) parseValue(flag *kong.Flag) (reflect.Value, error) {
	value := reflect.New(flag.Target.Type()).Elem()
	if len(s.values) != 1 && !flag.IsCumulative() {
		return value, fmt.Errorf("%s: expected one value", s.name)
	}
	for _, text := range s.resolveValues(flag) {
		if flag.Enum != "" && !flag.IsSlice() && !flag.EnumMap()[text] {
			return value, fmt.Errorf("%s: expected one of %s", s.name, strings.ReplaceAll(strings.Trim(flag.Enum, ","), ",", ", "))
		}
		if err := flag.Parse(kong.ScanAsType(kong.FlagValueToken, text), value); err != nil {
			return value, fmt.Errorf("%s: %w", s.name, errors.Unwrap(err))
		}
	}
	return value, nil
}

// FormatValues returns a flag's value, or each element of a list, in command-line syntax.
func FormatValues(value reflect.Value) []string {
	if value.Kind() != reflect.Slice {
		return []string{fmt.Sprint(reflect.Indirect(value))}
	}
	var texts []string
	for _, item := range value.Seq2() {
		texts = append(texts, fmt.Sprint(item))
	}
	return texts
}
