// Package finding defines the result type that all stages of the secret search share. Package
// secrets exports it.
package finding

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
)

// A Finding is a span of a text that should not be shared.
type Finding struct {
	match.Span
	Kind  string // such as GITHUB_TOKEN
	Class Class
	Name  string // the variable, key, flag or header that identified the value, if any

	// Value is set if the value differs from the text of the span: it was decoded, joined from
	// several lines, or the span is only a fragment of it.
	Value string
}

// ValueIn returns the value of a finding that was made in text.
func (f Finding) ValueIn(text string) string { return cmp.Or(f.Value, f.Of(text)) }

// A Class is the severity of a finding. Lower classes are more severe, and 0 means no finding.
type Class uint8

// The classes, which package secrets documents.
const (
	Credential Class = iota + 1
	Sensitive
	AccountID
	AccountShape
	Personal
	Media
)

// IsSecret reports whether the class is a credential, however uncertain.
func (c Class) IsSecret() bool { return c == Credential || c == Sensitive }

var classNames = []string{"", "credential", "sensitive", "account_id", "account_shape", "personal", "media"}

func (c Class) String() string { return classNames[c] }

// MarshalText returns the name of the class.
func (c Class) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText parses a name that MarshalText returned.
func (c *Class) UnmarshalText(name []byte) error {
	i := slices.Index(classNames, string(name))
	if i < 0 {
		return fmt.Errorf("unknown finding class; expected one of %s", strings.Join(classNames[1:], ", "))
	}
	*c = Class(i)
	return nil
}
