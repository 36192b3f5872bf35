package decode

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
)

// A view is a decoded part of a source text, with a map from its offsets back to the source.
type view struct {
	text     strings.Builder
	segments []segment
}

// A segment that is as long as its source maps to it byte by byte. Each byte of any other maps to the whole source.
type segment struct {
	end    int // in the view
	source match.Span
}

// appendDecoded appends decoded as the replacement of the source bytes from start to end.
func (v *view) appendDecoded(decoded string, start, end int) {
	if decoded != "" {
		v.text.WriteString(decoded)
		v.segments = append(v.segments, segment{v.text.Len(), match.Span{Start: start, End: end}})
	}
}

// appendVerbatim appends source[start:end] unchanged.
func (v *view) appendVerbatim(source string, start, end int) {
	v.appendDecoded(source[start:end], start, end)
}

// mapToSource returns the span of the source that produced a non-empty span of the view.
func (v *view) mapToSource(span match.Span) match.Span {
	return match.Span{Start: v.mapByteToSource(span.Start).Start, End: v.mapByteToSource(span.End - 1).End}
}

func (v *view) mapByteToSource(i int) match.Span {
	n, _ := slices.BinarySearchFunc(v.segments, i+1, func(s segment, end int) int { return s.end - end })
	source, start := v.segments[n].source, 0
	if n > 0 {
		start = v.segments[n-1].end
	}
	if v.segments[n].end-start != source.End-source.Start {
		return source
	}
	return match.Span{Start: source.Start + i - start, End: source.Start + i - start + 1}
}
