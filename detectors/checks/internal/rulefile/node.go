package rulefile

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors/match"
)

// A node is a JSON value of a rules file, which may be absent, with its path. Its parse methods
// record a schema error and return a zero value, so that callers need no error handling.
type node struct {
	value    rawjson.Value
	path     string
	firstErr *error // shared by all nodes of a file
}

// fail records a schema error at n, unless the file already has one.
func (n node) fail(format string, args ...any) {
	if *n.firstErr == nil {
		*n.firstErr = &atif.Violation{Path: n.path, Line: n.value.Line(), Message: fmt.Sprintf(format, args...)}
	}
}

func (n node) exists() bool { return n.value.Exists() }

// hasAnyKey reports whether n has at least one of keys.
func (n node) hasAnyKey(keys ...string) bool { return n.value.First(keys...).Exists() }

// expectKind reports whether n has the given kind, and fails if it exists with another.
func (n node) expectKind(kind rawjson.Kind) bool {
	if n.exists() && n.value.Kind() != kind {
		n.fail("expected %v, found %v", kind, n.value.Kind())
	}
	return n.value.Kind() == kind
}

// field returns the member of n with the given key, which may be absent.
func (n node) field(key string) node { return node{n.value.Get(key), n.path + "." + key, n.firstErr} }

// requireField is like field, but fails if the member is absent.
func (n node) requireField(key string) node {
	member := n.field(key)
	if !member.exists() {
		n.fail("%q is required", key)
	}
	return member
}

// validateKeys fails unless n is an object whose keys are unique and are all in allowed.
func (n node) validateKeys(allowed ...string) {
	if !n.expectKind(rawjson.Object) && !n.exists() {
		n.fail("expected an object")
	}
	var seen []string
	for key := range n.value.Members() {
		keyNode := node{key, n.path, n.firstErr}
		switch {
		case !slices.Contains(allowed, key.Str()):
			keyNode.fail("unknown key %.40q; expected %s", key.Str(), strings.Join(allowed, ", "))
		case slices.Contains(seen, key.Str()):
			keyNode.fail("duplicate key %q", key.Str())
		default:
			seen = append(seen, key.Str())
		}
	}
}

func (n node) parseArray() (items []node) {
	n.expectKind(rawjson.Array)
	for i, item := range n.value.Items() {
		items = append(items, node{item, fmt.Sprintf("%s[%d]", n.path, i), n.firstErr})
	}
	return items
}

func (n node) parseBool() bool { return n.expectKind(rawjson.Bool) && n.value.Bool() }

func (n node) parseString() string {
	n.expectKind(rawjson.String)
	return n.value.Str()
}

// parseStrings returns the items of an array of non-empty strings.
func (n node) parseStrings() (texts []string) {
	for _, item := range n.parseArray() {
		text := item.parseString()
		if text == "" {
			item.fail("expected a non-empty string")
		}
		texts = append(texts, text)
	}
	return texts
}

// parseStringOrList accepts one string or a non-empty array of strings.
func (n node) parseStringOrList() []string {
	if n.value.Kind() == rawjson.String && n.value.Str() != "" {
		return []string{n.value.Str()}
	}
	texts := n.parseStrings()
	if n.exists() && len(texts) == 0 {
		n.fail("expected at least one string")
	}
	return texts
}

// parsePattern validates a regular expression. It returns nil if n is absent.
func (n node) parsePattern() *match.Pattern {
	if !n.exists() {
		return nil
	}
	expr := n.parseString()
	if _, err := regexp.Compile(expr); err != nil {
		n.fail("%v", err)
	}
	return match.NewPattern(expr)
}

// parseGlobs accepts one glob or a non-empty array of globs, for [MatchesGlob].
func (n node) parseGlobs() []string {
	globs := n.parseStringOrList()
	for _, glob := range globs {
		if !match.IsValidGlob(glob) {
			n.fail("malformed glob %.40q", glob)
		}
	}
	return globs
}
