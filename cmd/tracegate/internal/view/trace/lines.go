package traceview

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/corpus/scan/excerpt"
	"github.com/tracegate/tracegate/detectors"
)

// A textLine is one line of a block, split into segments by the checks that have evidence in them.
type textLine []lineSegment

type lineSegment struct {
	text     string
	checkIDs []string
}

// splitLines splits segments at newlines, and drops trailing blank lines.
func splitLines(segments []excerpt.Segment) []textLine {
	lines := []textLine{nil}
	for _, segment := range segments {
		for text := range strings.Lines(segment.Text.String()) {
			last := &lines[len(lines)-1]
			*last = append(*last, lineSegment{strings.TrimRight(text, "\r\n"), segment.CheckIDs})
			if strings.HasSuffix(text, "\n") {
				lines = append(lines, nil)
			}
		}
	}
	for len(lines) > 1 && strings.TrimSpace(lines[len(lines)-1].joinText()) == "" {
		lines = lines[:len(lines)-1]
	}
	return lines
}

func (l textLine) joinText() string {
	var text strings.Builder
	for _, p := range l {
		text.WriteString(p.text)
	}
	return text.String()
}

// renderBlockLines returns at least one line. A long block is reduced to its first and last lines,
// its evidence and the lines that match the filter.
func (v *View) renderBlockLines(b excerpt.Block) (rendered []string) {
	const head, tail = 8, 3
	lines, hiddenCount := splitLines(b.Segments), 0
	for i, l := range lines {
		hasEvidence := slices.ContainsFunc(l, func(p lineSegment) bool { return len(p.checkIDs) > 0 })
		isEnd := i < head || i >= len(lines)-tail || len(lines) <= head+tail+1
		isAlwaysShown := v.NoTruncate || isEnd || hasEvidence
		if !isAlwaysShown && !v.matchesText(l.joinText()) {
			hiddenCount++
			continue
		}
		if hiddenCount > 0 {
			rendered, hiddenCount = append(rendered, v.paintDim("… "+render.FormatCount(hiddenCount, "more line"))), 0
		}
		rendered = append(rendered, v.renderLine(l))
	}
	return rendered
}

func (v *View) renderLine(l textLine) string {
	var out strings.Builder
	isUntruncated := v.NoTruncate || v.matchesText(l.joinText())
	for _, p := range l {
		text := strings.ReplaceAll(p.text, "\t", "    ")
		if !isUntruncated {
			text = truncateMiddle(text)
		}
		if len(p.checkIDs) == 0 {
			out.WriteString(v.highlightMatches(render.Escape(text)))
			continue
		}
		maxSeverity := detectors.Severity(0)
		for _, id := range p.checkIDs {
			maxSeverity = max(maxSeverity, v.severities[id])
		}
		out.WriteString(v.Palette.Paint(underline, v.Palette.PaintSeverity(maxSeverity, render.Escape(text))))
	}
	return out.String()
}

const (
	underline render.Style = "4"
	inverse   render.Style = "7"
)

func truncateMiddle(text string) string {
	const head, tail = 300, 100
	if utf8.RuneCountInString(text) < 2*(head+tail) {
		return text
	}
	characters := []rune(text)
	return string(characters[:head]) + " … " + string(characters[len(characters)-tail:])
}

// highlightMatches returns text with each match of the filter in inverse video.
func (v *View) highlightMatches(text string) string {
	lower, pattern := strings.ToLower(text), strings.ToLower(v.Text)
	if pattern == "" || len(lower) != len(text) {
		return text
	}
	var out strings.Builder
	for {
		i := strings.Index(lower, pattern)
		if i < 0 {
			return out.String() + text
		}
		end := i + len(pattern)
		out.WriteString(text[:i] + v.Palette.Paint(inverse, text[i:end]))
		text, lower = text[end:], lower[end:]
	}
}
