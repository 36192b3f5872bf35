// Package rulefile reads rules files: JSON documents that define custom checks, rules, allowances,
// catalog entries and pack metadata. docs/rules.md and docs/packs.md describe the format.
package rulefile

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tracegate/tracegate/atif/logs"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks/internal/catalog"
	"github.com/tracegate/tracegate/detectors/match"
)

// A File is a parsed rules file.
type File struct {
	Checks  []*detectors.Check // custom checks, then rules, then allowances
	Catalog catalog.Lists
	Pack    PackMetadata
}

// PackMetadata says which jobs a file applies to when it is used as a task pack.
type PackMetadata struct {
	Title    string
	Datasets []string // globs for the name of a job's dataset, without its owner
	Tasks    []string
}

const (
	maxFileMiB  = 16
	maxTitleLen = 60 // in characters
)

// Read parses and validates a rules file. It returns the first schema error as an
// [*atif.Violation] with the line and JSON path. It does not check that referenced ids exist.
func Read(source io.Reader) (*File, error) {
	const maxBytes = maxFileMiB << 20
	content, err := io.ReadAll(io.LimitReader(logs.NewUTF8Reader(source), maxBytes+1))
	if err != nil {
		return nil, err
	}
	if len(content) > maxBytes {
		return nil, fmt.Errorf("rules file exceeds the limit of %d MiB", maxFileMiB)
	}
	document, err := rawjson.Parse(string(content))
	if err != nil {
		return nil, err
	}
	var firstErr error
	file := parseFile(node{document, "$", &firstErr})
	if firstErr != nil {
		return nil, firstErr
	}
	return file, nil
}

func parseFile(root node) *File {
	root.validateKeys("rules", "allow", "checks", "catalog", "pack")
	if root.value.Kind() == rawjson.Object && root.value.Len() == 0 {
		root.fail("expected rules, allow, checks or catalog")
	}
	file := &File{Catalog: parseCatalog(root.field("catalog")), Pack: parsePackMetadata(root.field("pack"))}
	for _, item := range root.field("checks").parseArray() {
		file.Checks = append(file.Checks, parseCustomCheck(item, file.Pack.Tasks))
	}
	for _, item := range root.field("rules").parseArray() {
		file.Checks = append(file.Checks, parseRule(item))
	}
	for _, item := range root.field("allow").parseArray() {
		file.Checks = append(file.Checks, parseAllowance(item))
	}
	return file
}

func parseCatalog(n node) (lists catalog.Lists) {
	if !n.exists() {
		return lists
	}
	var keys []string
	for _, field := range lists.Fields() {
		keys = append(keys, field.Key)
	}
	n.validateKeys(keys...)
	for _, field := range lists.Fields() {
		*field.Entries = n.field(field.Key).parseStrings()
		for _, item := range n.field(field.Key).parseArray() {
			if !catalog.IsValidEntry(item.value.Str()) {
				item.fail("expected at least %d letters or digits between wildcards and slashes", match.MinKeywordLen)
			}
		}
	}
	return lists
}

func parsePackMetadata(n node) PackMetadata {
	if !n.exists() {
		return PackMetadata{}
	}
	n.validateKeys("title", "datasets", "tasks")
	return PackMetadata{
		Title:    n.requireField("title").parseString(),
		Datasets: n.field("datasets").parseGlobs(),
		Tasks:    n.field("tasks").parseStrings(),
	}
}

var idPattern = match.NewPattern(`^[A-Za-z0-9_][\w.:-]{0,127}$`)

// parseCommonFields returns a check with the fields that checks, rules and allowances share.
// otherKeys are the further keys that n may have.
func parseCommonFields(n node, kind detectors.Kind, otherKeys ...string) *detectors.Check {
	n.validateKeys(append([]string{"id", "version", "tasks", "title", "doc", "category"}, otherKeys...)...)
	c := &detectors.Check{
		ID:      n.requireField("id").parseString(),
		Kind:    kind,
		Version: n.field("version").parseString(),
		Tasks:   n.field("tasks").parseStrings(),
		Title:   n.field("title").parseString(),
		Doc:     n.field("doc").parseString(),
	}
	if !idPattern.Matches(c.ID) {
		n.field("id").fail("expected 1 to 128 letters, digits, dots, colons, hyphens or underscores, starting with a letter, digit or underscore")
	}
	if !isValidTitle(c.Title) {
		n.field("title").fail("expected at most %d printable characters, with no URL", maxTitleLen)
	}
	if category := n.field("category"); category.exists() {
		if err := c.Category.UnmarshalText([]byte(category.parseString())); err != nil {
			category.fail("%v", err)
		}
	}
	c.Title = cmp.Or(c.Title, c.ID)
	return c
}

func isValidTitle(title string) bool {
	isPrintable := !strings.ContainsFunc(title, func(r rune) bool { return !unicode.IsPrint(r) })
	return isPrintable && utf8.RuneCountInString(title) <= maxTitleLen && !strings.Contains(title, "://")
}

// parseSeverity returns the required "severity" field of n.
func parseSeverity(n node) (severity detectors.Severity) {
	if err := severity.UnmarshalText([]byte(n.requireField("severity").parseString())); err != nil || severity == 0 {
		n.field("severity").fail("expected info, low, medium, high or critical")
	}
	return severity
}
