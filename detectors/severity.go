package detectors

import (
	"errors"
	"slices"
	"strings"
)

// Severity is a finding's review priority, not the probability that it is real.
type Severity uint8

// The zero Severity is none at all.
const (
	Info Severity = iota + 1
	Low
	Medium
	High
	Critical
)

var severityNames = []string{"none", "info", "low", "medium", "high", "critical"}

func (s Severity) String() string { return severityNames[s] }

// Score is 0 for Info and rises by 25 to 100 for Critical.
func (s Severity) Score() int { return 25 * int(max(s, Info)-Info) }

// MarshalText writes the severity's name.
func (s Severity) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads a name in any case.
func (s *Severity) UnmarshalText(text []byte) error {
	i := slices.Index(severityNames, strings.ToLower(string(text)))
	if i < 0 {
		return errors.New("expected info, low, medium, high or critical")
	}
	*s = Severity(i)
	return nil
}

// A Profile chooses severities, and nothing else.
type Profile string

// The zero Profile is Eval.
const (
	Eval   Profile = "eval"   // benchmark runs
	Coding Profile = "coding" // everyday development, where many checks mean less
)

// SeverityIn returns the check's severity under a profile.
func (c *Check) SeverityIn(profile Profile) Severity {
	if profile == Coding && c.Coding != 0 {
		return c.Coding
	}
	return c.Severity
}
