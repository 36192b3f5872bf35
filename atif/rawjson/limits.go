package rawjson

import (
	"errors"
	"fmt"
	"strings"
)

// Limits bounds one JSON document or line. A zero field selects its default.
type Limits struct {
	Bytes int64 // at most MaxBytes
	Depth int   // of nested arrays and objects
}

// The default limits, and the largest document that can be asked for.
const (
	// The default limits, and the largest supported value of Limits.Bytes.
	DefaultMaxBytes = 1 << 30
	DefaultMaxDepth = 1000
	MaxBytes        = 1<<32 - 1
)

func (l Limits) withDefaults() Limits {
	if l.Bytes <= 0 {
		l.Bytes = DefaultMaxBytes
	}
	if l.Depth <= 0 {
		l.Depth = DefaultMaxDepth
	}
	l.Bytes = min(l.Bytes, MaxBytes)
	return l
}

// maxSeparators bounds the memory for one live message. Each parsed value takes 20 bytes, however
// short it is, and no model reads or writes this many.
const maxSeparators = 8_000_000

// ErrTooDense is the error with which callers reject text for which [IsTooDense] returns true.
var ErrTooDense = errors.New("the JSON text has more than 8 million commas and opening brackets")

// IsTooDense reports whether text has over 8 million commas and opening brackets, so that parsing
// it would take many times its size in memory.
func IsTooDense(text string) bool {
	return len(text) > maxSeparators && strings.Count(text, ",")+strings.Count(text, "[")+strings.Count(text, "{") > maxSeparators
}

func newTooLargeError(maxBytes int64) error {
	return fmt.Errorf("%w of %d bytes", ErrTooLarge, maxBytes)
}
