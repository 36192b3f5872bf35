package gate

import (
	"errors"
	"slices"
	"strings"
)

// A Verdict is the gate's ruling on a call. A greater value is stricter.
type Verdict uint8

// The verdicts. The zero Verdict is none of these, and stops the call.
const (
	Allow Verdict = iota + 1
	Warn          // the call runs and is journalled
	Ask           // the call runs only if the judge or a person approves it
	Block         // the call does not run
)

var verdictNames = []string{"undecided", "allow", "warn", "ask", "block"}

func (v Verdict) String() string { return verdictNames[v] }

// Stops reports whether v prevents the call from running without approval.
func (v Verdict) Stops() bool { return v != Allow && v != Warn }

// MarshalText returns the verdict's name.
func (v Verdict) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// UnmarshalText parses a verdict's name, ignoring case.
func (v *Verdict) UnmarshalText(text []byte) error {
	i := slices.Index(verdictNames, strings.ToLower(string(text)))
	if i < 1 {
		return errors.New("expected allow, warn, ask or block")
	}
	*v = Verdict(i)
	return nil
}
