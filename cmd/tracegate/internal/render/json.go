package render

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"unicode"
	"unicode/utf8"
)

// jsonOptions allows invalid UTF-8, which trace text may contain.
var jsonOptions = json.JoinOptions(jsontext.AllowInvalidUTF8(true), json.Deterministic(true))

// WriteJSON writes value as one indented document.
func WriteJSON[T any](w io.Writer, value T) error {
	return json.MarshalEncode(jsontext.NewEncoder(controlEscaper{w}, jsonOptions, jsontext.WithIndent("  ")), value, jsonOptions)
}

// WriteJSONValue writes value on one line, with no trailing newline.
func WriteJSONValue[T any](w io.Writer, value T) error {
	return json.MarshalWrite(controlEscaper{w}, value, jsonOptions)
}

// WriteJSONLine writes value as one line of JSON Lines.
func WriteJSONLine[T any](w io.Writer, value T) error {
	if err := WriteJSONValue(w, value); err != nil {
		return err
	}
	_, err := io.WriteString(w, "\n")
	return err
}

// A controlEscaper writes as \uXXXX the control and bidirectional characters that JSON allows
// unescaped. The encoder writes whole tokens, so no character is split across writes.
type controlEscaper struct{ w io.Writer }

// indexControl returns the byte index of the first such character in text, or -1.
func indexControl(text []byte) int {
	for i, c := range text {
		if c < unicode.MaxASCII {
			continue
		}
		if r, _ := utf8.DecodeRune(text[i:]); unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return i
		}
	}
	return -1
}

func (e controlEscaper) Write(encoded []byte) (int, error) {
	var escaped []byte
	rest := encoded
	for i := indexControl(rest); i >= 0; i = indexControl(rest) {
		r, size := utf8.DecodeRune(rest[i:])
		escaped, rest = fmt.Appendf(append(escaped, rest[:i]...), `\u%04x`, r), rest[i+size:]
	}
	if escaped != nil {
		rest = append(escaped, rest...)
	}
	_, err := e.w.Write(rest)
	return len(encoded), err
}
