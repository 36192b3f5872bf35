// Package tokenformat describes the provider tokens that a prefix identifies, such as ghp_ or sk-ant-.
// To support another provider, add a line to formats.txt.
package tokenformat

import (
	_ "embed"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/tracegate/tracegate/detectors/internal/datafile"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
)

//go:embed formats.txt
var formatsData string

// A Format is one line of formats.txt. Few providers guarantee a length, so a token extends to the
// end of the run of its alphabet.
type Format struct {
	Kind       string
	Alphabet   lex.CharSet // of the body, which is the part after the prefix
	MinLen     int         // a shorter body is at most a truncated token
	TypicalLen int         // a shorter body at the end of a line may continue on the next
}

// A Prefix is one prefix of a Format.
type Prefix struct {
	Text   string
	Format *Format
}

// Prefixes returns the prefixes of all formats in file order. The caller must not modify the result.
func Prefixes() []Prefix { return loadPrefixes() }

var loadPrefixes = sync.OnceValue(func() []Prefix {
	prefixes, err := parseFormats(formatsData)
	if err != nil {
		panic("tokenformat: formats.txt: " + err.Error())
	}
	return prefixes
})

func parseFormats(data string) (prefixes []Prefix, err error) {
	for kind, spec := range datafile.Parse(data).Section("formats").Entries() {
		fields := strings.Fields(spec)
		if len(fields) < 4 {
			return nil, fmt.Errorf("%s: got %d fields; expected an alphabet, two lengths and a prefix", kind, len(fields))
		}
		alphabet, alphabetErr := parseAlphabet(fields[0])
		minLen, minErr := strconv.Atoi(fields[1])
		typicalLen, typicalErr := strconv.Atoi(fields[2])
		if err := errors.Join(alphabetErr, minErr, typicalErr); err != nil {
			return nil, fmt.Errorf("%s: %w", kind, err)
		}
		format := &Format{kind, alphabet, minLen, typicalLen}
		for _, text := range fields[3:] {
			prefixes = append(prefixes, Prefix{text, format})
		}
	}
	return prefixes, nil
}

// parseAlphabet returns the union of the character sets that spec names, separated by "+".
func parseAlphabet(spec string) (alphabet lex.CharSet, err error) {
	for name := range strings.SplitSeq(spec, "+") {
		switch name {
		case "hex":
			alphabet |= lex.Hex
		case "lower_hex":
			alphabet |= lex.Digit | lex.LowerHex
		case "base36":
			alphabet |= lex.Digit | lex.Upper
		case "base62":
			alphabet |= lex.Base62
		case "base64":
			alphabet |= lex.Base64Std
		case "base64url":
			alphabet |= lex.URLSafe
		case "_":
			alphabet |= lex.Underscore
		case "-":
			alphabet |= lex.Hyphen
		case ".":
			alphabet |= lex.Dot
		case "=":
			alphabet |= lex.Equals
		default:
			return 0, fmt.Errorf("unknown alphabet %q", name)
		}
	}
	return alphabet, nil
}

// Lookup returns the format whose prefix starts token, and the length of that prefix. It returns
// nil and 0 if there is none.
func Lookup(token string) (format *Format, prefixLen int) {
	for _, prefix := range Prefixes() {
		if lex.ByteAt(token, 0) == prefix.Text[0] && strings.HasPrefix(token, prefix.Text) {
			return prefix.Format, len(prefix.Text)
		}
	}
	return nil, 0
}

// CountMissingBytes returns how many bytes token lacks of its format's typical length. It returns -1
// if token is longer than that or has no known format.
func CountMissingBytes(token string) int {
	if format, prefixLen := Lookup(token); format != nil {
		return max(prefixLen+format.TypicalLen-len(token), -1)
	}
	return -1
}
