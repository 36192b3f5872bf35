package rawjson

import (
	"errors"
	"fmt"
)

// The values of Error.Err that callers test with errors.Is.
var (
	ErrTruncated = errors.New("the text ends inside a JSON value")
	ErrNotJSON   = errors.New("text that is not JSON")
	ErrTooDeep   = errors.New("JSON nesting exceeds the depth limit")
	ErrTooLarge  = errors.New("one JSON document or line is larger than the limit")
)

var (
	errExpectedValue      = errors.New("malformed JSON: expected a value")
	errExpectedKey        = errors.New("malformed JSON: expected a quoted key")
	errExpectedColon      = errors.New("malformed JSON: expected a colon")
	errExpectedComma      = errors.New("malformed JSON: expected a comma or a closing bracket")
	errUnterminatedString = errors.New("malformed JSON: the line ends inside a string")
	errTruncatedRecord    = errors.New("malformed JSON: the record is truncated")
	errTrailingText       = errors.New("malformed JSON: text follows the value")
)

// An Error is a syntax or limit error with its position. It never quotes the input.
type Error struct {
	Line, Column int // from 1; the column counts bytes
	Err          error
}

func (e *Error) Error() string {
	return fmt.Sprintf("line %d, column %d: %v", e.Line, e.Column, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }
