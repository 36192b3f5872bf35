// Package lex provides the byte-level scanning that the secret rules share: character sets, word
// and line boundaries, and the length limits that keep every rule linear in the size of the text.
package lex

// A CharSet is a union of byte classes.
type CharSet uint16

// The byte classes, which are disjoint, and their common unions.
const (
	Digit CharSet = 1 << iota
	LowerHex
	LowerNonHex
	UpperHex
	UpperNonHex
	Underscore
	Hyphen
	Dot
	PlusSlash
	Equals
	Tilde
	Blank   // space and tab
	Newline // CR and LF
	Quote   // double quote, single quote and backtick
	Symbol  // other printable ASCII
	NonASCII

	Lower     = LowerHex | LowerNonHex
	Upper     = UpperHex | UpperNonHex
	Letter    = Lower | Upper
	Hex       = Digit | LowerHex | UpperHex
	Base62    = Letter | Digit
	Word      = Base62 | Underscore
	URLSafe   = Word | Hyphen
	Dotted    = URLSafe | Dot // a dotted name, such as a host or a property
	Base64Std = Base62 | PlusSlash
	Base64Any = URLSafe | PlusSlash // both base64 alphabets
	TokenChar = Base64Any | Dot | Tilde
	Unquoted  = TokenChar | Equals | Symbol // an unquoted value
	Visible   = Unquoted | Quote
)

var byteClasses = func() (classes [256]CharSet) {
	for c := '!'; c <= '~'; c++ {
		classes[c] = Symbol
	}
	for c := 0x80; c <= 0xFF; c++ {
		classes[c] = NonASCII
	}
	// In the order of the constants.
	for i, members := range []string{
		"0123456789", "abcdef", "ghijklmnopqrstuvwxyz", "ABCDEF", "GHIJKLMNOPQRSTUVWXYZ",
		"_", "-", ".", "+/", "=", "~", " \t", "\r\n", "\"'`",
	} {
		for _, c := range []byte(members) {
			classes[c] = 1 << i
		}
	}
	return classes
}()

// Has reports whether c is a member of the set.
func (set CharSet) Has(c byte) bool { return byteClasses[c]&set != 0 }

// HasAt reports whether text[i] is a member of the set. It returns false if i is out of range.
func (set CharSet) HasAt(text string, i int) bool {
	return uint(i) < uint(len(text)) && set.Has(text[i])
}

// RunEnd returns the end offset of the run of members that starts at start.
func (set CharSet) RunEnd(text string, start int) int {
	for start < len(text) && set.Has(text[start]) {
		start++
	}
	return start
}

// RunEndMax is RunEnd for a run of at most maxLen bytes.
func (set CharSet) RunEndMax(text string, start, maxLen int) int {
	return set.RunEnd(Truncate(text, start+maxLen), start)
}

// RunStart returns the start offset of the run of at most maxLen members that ends at end.
func (set CharSet) RunStart(text string, end, maxLen int) int {
	for minStart := max(end-maxLen, 0); end > minStart && set.Has(text[end-1]); {
		end--
	}
	return end
}

// MatchesAll reports whether every byte of text is a member of the set.
func (set CharSet) MatchesAll(text string) bool { return set.RunEnd(text, 0) == len(text) }

// MatchesAny reports whether some byte of text is a member of the set.
func (set CharSet) MatchesAny(text string) bool { return CollectClasses(text)&set != 0 }

// CollectClasses returns the union of the classes of the bytes in text.
func CollectClasses(text string) (set CharSet) {
	for i := range len(text) {
		set |= byteClasses[text[i]]
	}
	return set
}
