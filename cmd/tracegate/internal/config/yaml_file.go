package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v4"
)

const maxFileVersion = 1

// A setting assigns values to one flag.
type setting struct {
	command  string // empty for every command that has the flag
	name     string
	values   []string
	location string // "file:line" or the variable's name, for error messages
	baseDir  string // the base of relative paths; empty for the working directory
	source   sourceKind
}

// A sourceKind is the origin of a setting, which determines what it may set.
type sourceKind uint8

const (
	sourceUser    sourceKind = iota // a preset, or a file of the user's that the command line does not name
	sourceProject                   // part of a checkout, and so untrusted
	sourceEnvironment
	sourceExplicit // named by --config
	sourceOverride // named by replay --against; overrides flags too
)

// readFile returns the settings in the YAML file at path. A project file must be a regular file,
// since reading a FIFO could block.
func readFile(path string, source sourceKind) ([]setting, error) {
	const maxFileBytes = 1 << 20
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	isAcceptedType := info.Mode().IsRegular() || source != sourceProject && !info.IsDir()
	if !isAcceptedType || info.Size() > maxFileBytes {
		return nil, fmt.Errorf("%s: expected a YAML file of at most 1 MiB", path)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return yamlFile{path, filepath.Dir(path), source}.parse(content)
}

// A yamlFile identifies the config file being parsed.
type yamlFile struct {
	name, dir string
	source    sourceKind
}

// parse returns the settings in content. Top-level settings come before per-command ones, which
// override them.
func (f yamlFile) parse(content []byte) ([]setting, error) {
	var documents []yaml.Node
	err := yaml.Load(content, &documents, yaml.WithAllDocuments())
	if loadErr, ok := errors.AsType[*yaml.LoadError](err); ok {
		return nil, fmt.Errorf("%s:%d: %s", f.name, max(loadErr.Mark.Line, 1), loadErr.Message)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", f.name, err)
	}
	hasContent := func(document yaml.Node) bool { return !isNull(document.Content[0]) }
	if len(documents) > 1 && slices.ContainsFunc(documents[1:], hasContent) {
		return nil, fmt.Errorf("%s: expected one YAML document, found more", f.name)
	}
	if len(documents) == 0 || !hasContent(documents[0]) {
		return nil, nil
	}
	settings, err := f.parseSection("", documents[0].Content[0])
	slices.SortStableFunc(settings, func(a, b setting) int { return strings.Compare(a.command, b.command) })
	return settings, err
}

func isNull(n *yaml.Node) bool { return n.ShortTag() == "!!null" }

func (f yamlFile) formatLocation(n *yaml.Node) string { return f.name + ":" + strconv.Itoa(n.Line) }

// parseSection returns the settings of the mapping n. command is empty for the top level.
func (f yamlFile) parseSection(command string, n *yaml.Node) ([]setting, error) {
	if n.Kind != yaml.MappingNode {
		return nil, fmt.Errorf("%s: expected settings such as `block-severity: high`", f.formatLocation(n))
	}
	// The version is checked first, because a later version may have another structure.
	for pair := range slices.Chunk(n.Content, 2) {
		if command == "" && pair[0].Value == "version" {
			if err := checkVersion(f.formatLocation(pair[0]), resolveAlias(pair[1]).Value); err != nil {
				return nil, err
			}
		}
	}
	var settings []setting
	seen := map[string]bool{}
	for pair := range slices.Chunk(n.Content, 2) {
		key, value := pair[0], resolveAlias(pair[1])
		name := strings.ReplaceAll(key.Value, "_", "-")
		if seen[name] {
			return nil, fmt.Errorf("%s: %.40q is given twice", f.formatLocation(key), name)
		}
		seen[name] = true
		entrySettings, err := f.parseEntry(setting{command: command, name: name, location: f.formatLocation(key), baseDir: f.dir, source: f.source}, value)
		if err != nil {
			return nil, err
		}
		settings = append(settings, entrySettings...)
	}
	return settings, nil
}

// parseEntry fills in the values of s from value. A top-level mapping is a command's section, and a
// null is no setting.
func (f yamlFile) parseEntry(s setting, value *yaml.Node) ([]setting, error) {
	items := []*yaml.Node{value}
	switch {
	case s.command == "" && s.name == "version":
		return nil, nil
	case s.command == "" && value.Kind == yaml.MappingNode:
		return f.parseSection(s.name, value)
	case isNull(value):
		return nil, nil
	case value.Kind == yaml.SequenceNode:
		items = value.Content
	}
	for _, item := range items {
		item = resolveAlias(item)
		if item.Kind != yaml.ScalarNode {
			return nil, fmt.Errorf("%s: expected a value or a list of values", f.formatLocation(item))
		}
		s.values = append(s.values, item.Value)
	}
	return []setting{s}, nil
}

func resolveAlias(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func checkVersion(location, text string) error {
	switch version, err := strconv.Atoi(text); {
	case err != nil || version < 1:
		return fmt.Errorf("%s: expected `version: %d`", location, maxFileVersion)
	case version > maxFileVersion:
		return fmt.Errorf("%s: the file is for a newer tracegate; this one reads version %d", location, maxFileVersion)
	}
	return nil
}
