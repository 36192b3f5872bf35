package match

import (
	"path"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Wildcard reports whether the whole of text matches pattern, ignoring case. In pattern, "*"
// matches any text, slashes included, and no other character is special.
func Wildcard(pattern, text string) bool {
	star := strings.IndexByte(pattern, '*')
	if star < 0 {
		return len(text) == len(pattern) && HasPrefixFold(text, pattern)
	}
	if !HasPrefixFold(text, pattern[:star]) {
		return false
	}
	text, pattern = text[star:], pattern[star+1:]
	for {
		literal, rest, hasStar := strings.Cut(pattern, "*")
		if !hasStar {
			return len(text) >= len(literal) && strings.EqualFold(text[len(text)-len(literal):], literal)
		}
		i := IndexFold(text, literal)
		if i < 0 {
			return false
		}
		text, pattern = text[i+len(literal):], rest
	}
}

// AnyWildcard reports whether text matches one of the non-empty [Wildcard] patterns that "|"
// separates in patterns.
func AnyWildcard(patterns, text string) bool {
	for start, i := 0, 0; i <= len(patterns); i++ {
		if i < len(patterns) && patterns[i] != '|' {
			continue
		}
		// This runs for every argument and path, and the first byte rejects nearly all patterns.
		first := patterns[start]
		mayMatch := first == '*' || text != "" && first|0x20 == text[0]|0x20
		if mayMatch && Wildcard(patterns[start:i], text) {
			return true
		}
		start = i + 1
	}
	return false
}

// A WildcardSet is a list of [Wildcard] patterns with a prefilter, for long lists that many texts
// are compared with.
type WildcardSet struct {
	patterns   []string
	signatures []Signature
}

// NewWildcardSet compiles patterns.
func NewWildcardSet(patterns ...string) WildcardSet {
	set := WildcardSet{patterns, make([]Signature, len(patterns))}
	for i, pattern := range patterns {
		set.signatures[i] = Signature{}.Add(pattern)
	}
	return set
}

// Matches reports whether text matches one of the patterns.
func (s WildcardSet) Matches(text string) bool {
	signature := Signature{}.Add(text)
	for i, required := range s.signatures {
		if signature.Contains(required) && Wildcard(s.patterns[i], text) {
			return true
		}
	}
	return false
}

// A Signature is a Bloom filter of the first two and last two bytes of some names. A text can match
// a [Wildcard] pattern only if its signature contains the pattern's.
type Signature struct{ prefixes, suffixes uint64 }

// FullSignature returns the signature that contains every other.
func FullSignature() Signature { return Signature{^uint64(0), ^uint64(0)} }

// Add returns s with the bits of name set.
func (s Signature) Add(name string) Signature {
	if n := len(name); n >= 2 {
		s.prefixes |= hashBigram(name[0], name[1])
		s.suffixes |= hashBigram(name[n-2], name[n-1])
	}
	return s
}

// Contains reports whether s has every bit of other.
func (s Signature) Contains(other Signature) bool {
	return other.prefixes&^s.prefixes|other.suffixes&^s.suffixes == 0
}

// hashBigram returns a one-bit mask for two bytes, ignoring case, or 0 if one is a wildcard.
func hashBigram(a, b byte) uint64 {
	if a == '*' || b == '*' {
		return 0
	}
	return 1 << (((a|0x20)*11 + (b | 0x20)) % 64)
}

// ShellWildcard reports whether a shell would expand pattern, which comes from a trace, to file.
// Unlike [Glob] it has no "**" or braces, whose cost can be exponential in the pattern's length.
func ShellWildcard(pattern, file string) bool {
	matched, _ := path.Match(pattern, file)
	return matched
}

// Glob reports whether a slash-separated path matches a glob from a rules file: "*", "?", "[a-z]", "{a,b}" and
// "**". Case matters, and a malformed pattern matches nothing.
func Glob(pattern, file string) bool {
	matched, _ := doublestar.Match(pattern, file)
	return matched
}

// IsValidGlob reports whether pattern is well-formed for [Glob].
func IsValidGlob(pattern string) bool { return doublestar.ValidatePattern(pattern) }

// FormatGlobRegexp returns a regular expression that finds one of patterns, in lower case, inside
// a longer text. "*" matches within one component of a URL or host name, and "**" across components.
func FormatGlobRegexp(patterns []string) string {
	wildcards := strings.NewReplacer(`\*\*`, `\S*`, `\*`, `[\w.-]*`)
	alternatives := make([]string, len(patterns))
	for i, pattern := range patterns {
		alternatives[i] = wildcards.Replace(regexp.QuoteMeta(strings.ToLower(pattern)))
	}
	return "(?:" + strings.Join(alternatives, "|") + ")"
}
