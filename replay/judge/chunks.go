package judge

import (
	"encoding/json/jsontext"
	"fmt"
	"unicode/utf8"
)

const (
	minChunkBytes = 1000
	maxChunks     = 64
)

// A chunk is the part of a call's arguments that one request contains.
type chunk struct {
	text   string
	number int // from 1
	total  int // the number of chunks
	// prefix is the start of the whole text, which usually gives the context for the rest. It is
	// empty in the first chunk.
	prefix string
}

// splitChunks splits text into chunks of about chunkBytes. They overlap by a tenth, so a short
// command is complete in at least one. It returns ErrTooLong if text needs more than maxChunks.
func splitChunks(text string, chunkBytes int) ([]chunk, error) {
	overlap := chunkBytes / 10
	if maxBytes := maxChunks*(chunkBytes-overlap) + overlap; len(text) > maxBytes {
		return nil, fmt.Errorf("%w: %d bytes, and the limit is %d", ErrTooLong, len(text), maxBytes)
	}
	var chunks []chunk
	for start, end := 0, -1; end < len(text); start += chunkBytes - overlap {
		end = alignToRune(text, start+chunkBytes)
		c := chunk{text: text[alignToRune(text, start):end], number: len(chunks) + 1}
		if start > 0 {
			c.prefix = text[:alignToRune(text, overlap/2)]
		}
		chunks = append(chunks, c)
	}
	for i := range chunks {
		chunks[i].total = len(chunks)
	}
	return chunks, nil
}

// encodeJSON returns the chunk as exactly one JSON value, so that its text cannot forge another
// field of the prompt.
func (c chunk) encodeJSON() jsontext.Value {
	if c.total > 1 {
		return mustEncodeJSON(struct {
			Part   string `json:"part"`
			Prefix string `json:"beginning_of_part_1,omitzero"`
			Text   string `json:"text"`
		}{fmt.Sprintf("%d of %d, each reviewed on its own", c.number, c.total), c.prefix, c.text})
	}
	value := jsontext.Value(c.text)
	if value.Format(lenientJSON, jsontext.EscapeForJS(true)) != nil {
		return mustEncodeJSON(c.text)
	}
	return value
}

// alignToRune returns the last UTF-8 boundary in text at or before offset.
func alignToRune(text string, offset int) int {
	if offset >= len(text) {
		return len(text)
	}
	minOffset := max(offset-(utf8.UTFMax-1), 0)
	for offset > minOffset && !utf8.RuneStart(text[offset]) {
		offset--
	}
	return offset
}

// truncateMiddle shortens text to about maxBytes. It keeps both ends because the first messages
// define the task and the last ones amend it.
func truncateMiddle(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}
	return text[:alignToRune(text, maxBytes/2)] + "\n[...]\n" + text[alignToRune(text, len(text)-maxBytes/2):]
}
