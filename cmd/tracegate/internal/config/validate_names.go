package config

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/alecthomas/kong"
)

// validateNames returns an error for a setting that no command has. Otherwise a misspelt policy
// setting would be silently ignored.
func (s Sources) validateNames(c *commandFlags, settings []setting) error {
	loadGrammar := sync.OnceValues(s.LoadGrammar)
	for _, setting := range settings {
		if c.findFlag(setting) != nil {
			continue
		}
		root, err := loadGrammar()
		if err != nil {
			return err
		}
		if err := setting.validateName(root); err != nil {
			return err
		}
	}
	return nil
}

func (s setting) validateName(scope *kong.Node) error {
	if s.command != "" {
		index := slices.IndexFunc(scope.Children, func(n *kong.Node) bool { return n.Name == s.command })
		if index < 0 {
			return fmt.Errorf("%s: tracegate has no command %.40q", s.location, s.command)
		}
		scope = scope.Children[index]
	}
	names := listSettingNames(scope)
	if slices.Contains(names, s.name) {
		return nil
	}
	// List flags have singular names, so a plural is a likely mistake.
	if singular := strings.TrimSuffix(s.name, "s"); slices.Contains(names, singular) {
		return fmt.Errorf("%s: unknown setting %q; did you mean %q?", s.location, s.name, singular)
	}
	return fmt.Errorf("%s: unknown setting %.40q; settings have the names of flags", s.location, s.name)
}

// listSettingNames returns the configurable flags of n and its subcommands.
func listSettingNames(n *kong.Node) (names []string) {
	for _, flag := range n.Flags {
		if !nonSettingFlags[flag.Name] {
			names = append(names, flag.Name)
		}
	}
	for _, child := range n.Children {
		names = append(names, listSettingNames(child)...)
	}
	return names
}
