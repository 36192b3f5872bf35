package scrub

import (
	"errors"
	"io"
	"iter"
	"strings"

	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets"
)

// A textUnit is one JSON record, or consecutive lines that are not JSON.
type textUnit struct {
	leadingSpace string
	text         string
	value        rawjson.Value // does not exist for plain text
	offset       int64         // of text in its stream
	line         int

	candidates   scanRanges        // where a learned value may occur
	findings     []secrets.Finding // to be masked
	replacements []edit            // of whole JSON values
}

func (u *textUnit) hasChanges() bool { return len(u.findings)+len(u.replacements) > 0 }

// locateValue returns the span of u.text that holds value, a descendant of u.value.
func (u *textUnit) locateValue(value rawjson.Value) match.Span {
	start := int(value.Offset() - u.value.Offset())
	return match.Span{Start: start, End: start + len(value.Raw())}
}

// readUnits splits a stream into units. The concatenation of their leadingSpace and text is the whole stream.
func readUnits(src io.Reader, size int64, limits rawjson.Limits) iter.Seq2[*textUnit, error] {
	return func(yield func(*textUnit, error) bool) {
		reader := rawjson.NewReader(src, size, limits)
		var plainUnit *textUnit
		var plainLines strings.Builder
		flushPlainLines := func() bool {
			if plainUnit == nil {
				return true
			}
			unit := plainUnit
			unit.text, plainUnit, plainLines = plainLines.String(), nil, strings.Builder{}
			return yield(unit, nil)
		}
		for {
			record, err := reader.Next()
			if record.Err != nil && strings.HasPrefix(record.Text, "[") {
				// The reader cannot distinguish a line of a terminal recording from a log's "[12:00] text".
				if value, err := rawjson.Parse(record.Text); err == nil {
					record.Value, record.Err = value, nil
				}
			}
			switch {
			case errors.Is(err, io.EOF):
				if flushPlainLines() {
					yield(&textUnit{leadingSpace: reader.Tail()}, nil)
				}
				return
			case err != nil:
				yield(nil, err)
				return
			case record.Err == nil:
				unit := &textUnit{leadingSpace: record.Space, text: record.Text, value: record.Value, offset: record.Offset, line: record.Line}
				if !flushPlainLines() || !yield(unit, nil) {
					return
				}
				continue
			case plainUnit == nil:
				plainUnit = &textUnit{leadingSpace: record.Space, offset: record.Offset, line: record.Line}
			default:
				plainLines.WriteString(record.Space)
			}
			plainLines.WriteString(record.Text)
			// A line that ends in a short word is not part of a key or a wrapped token.
			isSafeBoundary := strings.Contains(record.Text[max(len(record.Text)-12, 0):], " ")
			isFull := plainLines.Len() > maxBatchBytes && isSafeBoundary || plainLines.Len() > 8*maxBatchBytes
			if isFull && !flushPlainLines() {
				return
			}
		}
	}
}
