// Package hint attaches the user's next step to an error.
//
// Libraries know no flags or environment variables, so their errors name none. This package maps
// their sentinel and typed errors to hints that do.
package hint

import (
	"cmp"
	"errors"
)

// A hintedError is an error with an explicit hint.
type hintedError struct {
	error
	hint string
}

func (e *hintedError) Unwrap() error { return e.error }

// Wrap returns err with an explicit hint. The error's message is unchanged.
func Wrap(err error, hint string) error { return &hintedError{err, hint} }

// Find returns the outermost explicit hint in the chain of err, else the hint for the library
// error that err wraps, else "".
func Find(err error) string {
	if hinted, ok := errors.AsType[*hintedError](err); ok {
		return hinted.hint
	}
	return cmp.Or(findLibraryHint(err), findHubHint(err))
}
