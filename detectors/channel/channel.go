// Package channel names the parts of a trace that a check can read.
package channel

import (
	"fmt"
	"iter"
	"math/bits"
	"slices"
	"strings"
)

// A Set holds channels. A single channel is a Set of one.
type Set uint16

// The channels. Payload is what the agent wrote into files and messages; from
// Command to URL is what it did.
const (
	Message Set = 1 << iota
	Reasoning
	Prompt // system and user messages
	Result
	Command
	Arguments
	Path
	Query
	URL
	Payload
	Shell    // commands once parsed; it has no text of its own
	Metadata // timestamps, counts and ids

	Count = iota
)

// The usual groups.
const (
	Prose    = Message | Reasoning
	Commands = Command | Arguments
	Access   = Commands | Path
	Input    = Access | Query | URL
	Written  = Commands | Payload
	Call     = Input | Payload
	Agent    = Prose | Call
	Context  = Prompt | Result
	Text     = Agent | Context
)

var channelNames = []string{
	"message", "reasoning", "prompt", "observation", "command", "arguments", "path", "query", "url", "payload", "shell", "metadata",
}

// Has reports whether the sets overlap.
func (s Set) Has(other Set) bool { return s&other != 0 }

// Index numbers a single channel, from 0 to Count.
func (s Set) Index() int { return bits.TrailingZeros16(uint16(s)) }

// All yields each channel of the set.
func (s Set) All() iter.Seq[Set] {
	return func(yield func(Set) bool) {
		for rest := s; rest != 0 && yield(rest&-rest); {
			rest &= rest - 1
		}
	}
}

func (s Set) String() string {
	var parts []string
	for c := range s.All() {
		parts = append(parts, channelNames[c.Index()])
	}
	return strings.Join(parts, ", ")
}

// MarshalText writes the channels' names.
func (s Set) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads names separated by commas.
func (s *Set) UnmarshalText(text []byte) error {
	*s = 0
	for name := range strings.FieldsSeq(strings.ReplaceAll(string(text), ",", " ")) {
		i := slices.Index(channelNames, name)
		if i < 0 {
			return fmt.Errorf("unknown channel; use %v", Text)
		}
		*s |= 1 << i
	}
	return nil
}
