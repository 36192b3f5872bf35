package rawjson

import "encoding/json/jsontext"

// Quote returns text as a JSON string, with its quotes. It escapes only what JSON requires, and
// writes each byte of invalid UTF-8 as U+FFFD, so it cannot fail.
func Quote(text string) string { return string(AppendQuote(nil, text)) }

// AppendQuote appends [Quote] of text to dst and returns the extended buffer.
func AppendQuote[Text ~string | ~[]byte](dst []byte, text Text) []byte {
	// The only error reports invalid UTF-8, after it has been replaced.
	dst, _ = jsontext.AppendQuote(dst, text)
	return dst
}
