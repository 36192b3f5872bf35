package search

import (
	"math/bits"
	"slices"
	"sync"

	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
)

// A Pattern identifies a short sequence of byte classes at which a slower search must look. One pass
// finds all patterns, as the keyword pass finds all keywords.
type Pattern uint8

// The prefilter patterns.
const (
	TokenRun      Pattern = iota // the start of a run of token characters
	Number                       // a possible IPv4 address or card number
	IPv6Group                    // the first group of a public IPv6 address
	Sigil                        // the @ of an email address, the + of a phone number, or an escape character
	HexDumpOffset                // the first column of a hex dump
	SpacedHex                    // hexadecimal bytes with separators between them
	patternCount
)

// Candidates holds, for each Pattern, the offsets at which it starts in a text, in increasing order.
type Candidates [patternCount][]int

type bytePredicate = func(byte) bool

// A patternSpec has a predicate for each byte of a pattern.
type patternSpec struct {
	lookBehind bytePredicate // for the byte before the pattern; may be nil
	bytes      []bytePredicate
}

func buildPatternSpecs() [patternCount]patternSpec {
	oneOf := func(members string) bytePredicate { return func(c byte) bool { return lex.IsOneOf(c, members) } }
	not := func(predicate bytePredicate) bytePredicate { return func(c byte) bool { return !predicate(c) } }
	followsSigil := func(c byte) bool { return lex.Base62.Has(c) || lex.IsOneOf(c, "/[") }
	numeric, hex, zero, separator := (lex.Digit | lex.Dot).Has, lex.Hex.Has, oneOf("0"), oneOf(" :")
	return [...]patternSpec{
		TokenRun:      {not(lex.Base64Any.Has), slices.Repeat([]bytePredicate{lex.Base64Any.Has}, lex.MinRunLen)},
		Number:        {not(lex.Digit.Has), []bytePredicate{lex.Digit.Has, numeric, numeric, numeric, oneOf("0123456789. -"), numeric, numeric}},
		IPv6Group:     {nil, []bytePredicate{oneOf("2"), hex, hex, hex, oneOf(":")}},
		Sigil:         {nil, []bytePredicate{oneOf(`@+%\^`), followsSigil}},
		HexDumpOffset: {not(zero), []bytePredicate{zero, zero, zero, zero, zero}},
		SpacedHex:     {separator, []bytePredicate{hex, hex, separator, hex, hex, separator}},
	}
}

// stepLen is the number of bytes that the automaton consumes at a time.
const stepLen = 4

// A shiftOrAutomaton runs the shift-or algorithm for all patterns in one 64-bit word. A clear bit means
// that a pattern has matched up to that predicate. Each pattern has stepLen-1 spare bits above its last
// predicate, which record a match that ended earlier in the step.
type shiftOrAutomaton struct {
	mismatches [stepLen][256]uint64 // by index within a step, and already shifted
	acceptMask uint64
	acceptBits [64]struct {
		pattern  Pattern
		distance int // from the start of the pattern to the end of the step
	}
}

var loadAutomaton = sync.OnceValue(func() *shiftOrAutomaton {
	automaton, bit := new(shiftOrAutomaton), 0
	for pattern, spec := range buildPatternSpecs() {
		predicates := spec.bytes
		if spec.lookBehind != nil {
			predicates = slices.Insert(predicates, 0, spec.lookBehind)
		}
		for _, predicate := range predicates {
			for c := range 256 {
				for i := 0; i < stepLen && !predicate(byte(c)); i++ {
					automaton.mismatches[i][c] |= 1 << (bit + stepLen - 1 - i)
				}
			}
			bit++
		}
		for delay := range stepLen {
			acceptBit := bit - 1 + delay
			automaton.acceptMask |= 1 << acceptBit
			automaton.acceptBits[acceptBit].pattern = Pattern(pattern)
			automaton.acceptBits[acceptBit].distance = len(spec.bytes) + delay
		}
		bit += stepLen - 1
	}
	return automaton
})

// consumeStep returns the state after four more bytes.
func (a *shiftOrAutomaton) consumeStep(state uint64, b0, b1, b2, b3 byte) uint64 {
	return state&^a.acceptMask<<stepLen | (a.mismatches[0][b0] | a.mismatches[1][b1] | a.mismatches[2][b2] | a.mismatches[3][b3])
}

// consumeUntilMatch takes whole steps from offset i until one completes a pattern. It returns the new
// state and offset.
func (a *shiftOrAutomaton) consumeUntilMatch(state uint64, text string, i int) (uint64, int) {
	for acceptMask := a.acceptMask; i+stepLen <= len(text); {
		step := text[i : i+stepLen]
		state, i = a.consumeStep(state, step[0], step[1], step[2], step[3]), i+stepLen
		if ^state&acceptMask != 0 {
			break
		}
	}
	return state, i
}

// Scan replaces the candidates with those of text, which is treated as surrounded by NUL bytes.
func (c *Candidates) Scan(text string) {
	for pattern := range c {
		c[pattern] = c[pattern][:0]
	}
	automaton := loadAutomaton()
	state := automaton.consumeStep(^uint64(0), 0, 0, 0, 0)
	for i := 0; i < len(text); {
		if i+stepLen <= len(text) {
			state, i = automaton.consumeUntilMatch(state, text, i)
		} else {
			state, i = automaton.consumeStep(state, text[i], lex.ByteAt(text, i+1), lex.ByteAt(text, i+2), 0), i+stepLen
		}
		// A higher bit is an earlier byte.
		for matches := ^state & automaton.acceptMask; matches != 0; {
			bit := bits.Len64(matches) - 1
			accepted := automaton.acceptBits[bit]
			c[accepted.pattern] = append(c[accepted.pattern], i-accepted.distance)
			matches &^= 1 << bit
		}
	}
}
