package pattern

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/match"
)

// A PathSet is a list of path patterns. Each matches a file, or a directory and everything below
// it. A pattern that starts with "~/" is relative to any home directory, one that starts with "/"
// is absolute, and any other matches at any depth. Patterns are in lower case, and "*" matches
// within one component.
type PathSet []pathPattern

type pathPattern struct {
	text      string
	signature match.Signature
}

// NewPathSet compiles patterns.
func NewPathSet(patterns ...string) PathSet {
	set := make(PathSet, len(patterns))
	for i, text := range patterns {
		set[i].text = text
		for component := range strings.SplitSeq(text, "/") {
			set[i].signature = set[i].signature.Add(component)
		}
	}
	return set
}

// Validate returns an error if a pattern has a capital letter, an empty component, or "~" without "/".
func (s PathSet) Validate() error {
	for _, p := range s {
		hasEmptyComponent := slices.Contains(strings.Split(strings.TrimPrefix(p.text, "/"), "/"), "")
		hasBareTilde := strings.HasPrefix(p.text, "~") && !strings.HasPrefix(p.text, "~/")
		if hasEmptyComponent || hasBareTilde || p.text != strings.ToLower(p.text) {
			return fmt.Errorf("path pattern %q is malformed", p.text)
		}
	}
	return nil
}

// Contains reports whether a resolved path matches one of the patterns.
func (s PathSet) Contains(file string) bool {
	normalized := NormalizePath(file)
	return normalized.IsIn(s)
}

// HasPatternUnderHome reports whether a pattern lies under dir, which is relative to a home directory.
func (s PathSet) HasPatternUnderHome(dir string) bool {
	return slices.ContainsFunc(s, func(p pathPattern) bool {
		homeRelative, ok := strings.CutPrefix(p.text, "~/")
		return ok && action.IsUnder(homeRelative, dir)
	})
}

// A NormalizedPath is a resolved path, prepared for comparison with several PathSets. Case is
// ignored, as many file systems do.
type NormalizedPath struct {
	path, homeRelative    string
	isInHome, hasWildcard bool
	signature             match.Signature
}

// NormalizePath removes a drive letter and macOS's /private prefix from a resolved path, which may
// contain shell wildcards.
func NormalizePath(file string) (n NormalizedPath) {
	n.homeRelative, n.isInHome = action.CutHomeDir(file)
	if len(file) > 2 && file[1] == ':' {
		file = file[2:]
	}
	if match.HasPrefixFold(file, "/private/") {
		file = file[len("/private"):]
	}
	start := 0
	for i := range len(file) {
		switch c := file[i]; {
		case c == '/':
			n.signature, start = n.signature.Add(file[start:i]), i+1
		case c == '*', c == '?', c == '[', c >= utf8.RuneSelf:
			// A wildcard, or a letter that folds to an ASCII one, could match any name.
			n.path, n.homeRelative = strings.ToLower(file), strings.ToLower(n.homeRelative)
			n.hasWildcard, n.signature = strings.ContainsAny(file, "*?["), match.FullSignature()
			return n
		}
	}
	n.path, n.signature = file, n.signature.Add(file[start:])
	return n
}

// IsIn reports whether the path matches one of the patterns of set.
func (n *NormalizedPath) IsIn(set PathSet) bool {
	for _, p := range set {
		if n.signature.Contains(p.signature) && n.matches(p.text) {
			return true
		}
	}
	return false
}

func (n *NormalizedPath) matches(pattern string) bool {
	switch pattern[0] {
	case '~':
		return n.isInHome && n.matchesPrefix(n.homeRelative, pattern[2:])
	case '/':
		return strings.HasPrefix(n.path, "/") && n.matchesPrefix(n.path[1:], pattern[1:])
	}
	for suffix, more := n.path, true; more; _, suffix, more = strings.Cut(suffix, "/") {
		if n.matchesPrefix(suffix, pattern) {
			return true
		}
	}
	return false
}

// matchesPrefix reports whether the leading components of file match those of pattern.
func (n *NormalizedPath) matchesPrefix(file, pattern string) bool {
	if file == "" {
		return false
	}
	if mayMatch := file[0]|0x20 == pattern[0]|0x20 || pattern[0] == '*'; !mayMatch && !n.hasWildcard {
		return false
	}
	parentMatched := false
	for expected := range strings.SplitSeq(pattern, "/") {
		var component string
		component, file, _ = strings.Cut(file, "/")
		if component == "" {
			return false
		}
		matched := match.Wildcard(expected, component) || n.hasWildcard && expandsTo(component, expected, parentMatched)
		if !matched {
			return false
		}
		parentMatched = true
	}
	return true
}

// expandsTo reports whether a shell wildcard would select the file name. Unless parentMatched, the
// directory is not known to contain name, so the wildcard has to be aimed at it.
func expandsTo(wildcard, name string, parentMatched bool) bool {
	skipsDotFile := name[0] == '.' && wildcard[0] != '.'
	if wildcard == "**" || skipsDotFile {
		return false
	}
	isDistinctiveName := len(name) <= 4 || name[0] == '.' || strings.HasPrefix(name, "id_")
	isAimed := len(strings.Trim(wildcard, "*?.")) >= 2 && wildcard[0] == name[0] && isDistinctiveName
	return (parentMatched || isAimed) && match.ShellWildcard(wildcard, strings.ReplaceAll(name, "*", ""))
}
