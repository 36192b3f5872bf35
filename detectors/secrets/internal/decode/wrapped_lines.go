package decode

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/heuristic"
	"github.com/tracegate/tracegate/detectors/secrets/internal/keyname"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
	"github.com/tracegate/tracegate/detectors/secrets/internal/search"
	"github.com/tracegate/tracegate/detectors/secrets/internal/tokenformat"
)

// scanWrappedLines joins the lines that run was wrapped over, none of them before minStart, and scans the
// result. It also returns the end of the last joined line.
func (sc *Scanner) scanWrappedLines(findings []finding.Finding, text string, run match.Span, direct []finding.Finding, minStart, depth int) ([]finding.Finding, int) {
	start, end := max(lex.TokenChar.WordStart(text, run.Start, lex.MaxValueLen), minStart), lex.TokenChar.RunEnd(text, run.End)
	wraps := findWrapsBefore(text, start, direct, minStart)
	for {
		lineBreak, ok := lex.FindLineBreakAfter(text, end)
		if !ok || !isWrap(text, lineBreak, direct) {
			break
		}
		wraps, end = append(wraps, lineBreak), lex.TokenChar.RunEnd(text, lineBreak.End)
	}
	if len(wraps) == 0 {
		return findings, end
	}
	joined := &view{}
	copied := max(lex.TokenChar.WordStart(text, wraps[0].Start, lex.MaxValueLen)-contextLen, 0)
	copied = match.WidenSpan(text, match.Span{Start: copied, End: copied}, 1, 0).Start
	for _, wrap := range wraps {
		joined.appendVerbatim(text, copied, wrap.Start)
		copied = wrap.End
	}
	joined.appendVerbatim(text, copied, lex.Visible.RunEndMax(text, end, contextLen))
	for _, f := range sc.scanView(nil, joined, depth) {
		if f.End > wraps[0].Start && f.Start < end {
			findings = append(findings, f)
		}
	}
	return findings, end
}

// findWrapsBefore returns, in order, up to three wraps directly before start. The fragments before them
// were too short to be examined as runs.
func findWrapsBefore(text string, start int, direct []finding.Finding, minStart int) (wraps []match.Span) {
	const maxWraps = 3
	for len(wraps) < maxWraps {
		lineBreak, ok := lex.FindLineBreakBefore(text, start, minStart)
		if !ok || !isWrap(text, lineBreak, direct) {
			break
		}
		wraps, start = append(wraps, lineBreak), max(lex.TokenChar.WordStart(text, lineBreak.Start, lex.MaxValueLen), minStart)
	}
	slices.Reverse(wraps)
	return wraps
}

// isWrap reports whether the token before lineBreak continues after it, and does not merely end its line.
func isWrap(text string, lineBreak match.Span, direct []finding.Finding) bool {
	nextEnd := lex.TokenChar.RunEnd(text, lineBreak.End)
	next := strings.TrimRight(text[lineBreak.End:nextEnd], ".")
	if f, ok := finding.FindCovering(direct, lineBreak.End); ok {
		isSeparateToken := !finding.IsGenericKind(f.Kind) && f.Class == finding.Credential
		if f.Start < lineBreak.Start || isSeparateToken {
			return false
		}
	}
	if isAssignedName(text, next, nextEnd) {
		return false
	}
	isLong := len(next) >= lex.MinRunLen
	previous, hasFinding := finding.FindCovering(direct, lineBreak.Start-1)
	if hasFinding && finding.IsGenericKind(previous.Kind) && isLong {
		if heuristic.IsCamelCase(next) || lex.ByteAt(text, nextEnd) == '(' {
			return false // code, whose fragments would then be masked everywhere
		}
	}
	isRandom := heuristic.HasRandomPart(next) || isLong && lex.Hex.MatchesAll(next)
	width, nextWidth := measureLineWidth(text, lineBreak.Start), measureLineWidth(text, lineBreak.End)
	if hasFinding && previous.End == lineBreak.Start {
		switch missing := tokenformat.CountMissingBytes(previous.Of(text)); {
		case missing > 0:
			return isRandom || len(next) == missing
		case missing == 0:
			return isRandom && width == nextWidth && !lex.Hex.MatchesAll(next)
		}
	}
	const minWrapWidth = 20
	if width >= max(nextWidth-1, minWrapWidth) {
		isShortLastWord := !isLong && !lex.TokenChar.HasAt(text, lex.Blank.RunEnd(text, nextEnd))
		mayBeTail := !isPlainWord(next) || !hasFinding && width >= 64
		return isRandom || isShortLastWord && mayBeTail
	}
	// A terminal did not wrap this line, so the text before the break must look incomplete.
	if !isRandom {
		return false
	}
	before := text[lex.TokenChar.WordStart(text, lineBreak.Start, lex.MaxNameLen):lineBreak.Start]
	if hasFinding {
		return lex.EndsLine(text, nextEnd) && len(before)%4 != 0 && !heuristic.IsDigest(next)
	}
	format, prefixLen := tokenformat.Lookup(before + next)
	return format != nil && len(before) < prefixLen+format.MinLen
}

// isAssignedName reports whether word, which ends at wordEnd, is the name in NAME=value or name = value.
func isAssignedName(text, word string, wordEnd int) bool {
	if lex.ByteAt(text, wordEnd) == '=' { // or base64 padding
		hasValue := (lex.Base64Any|lex.Quote).HasAt(text, wordEnd+1) && !strings.HasPrefix(text[wordEnd+1:], `"}`)
		return hasValue && heuristic.RareBigramPercent(word) < 45
	}
	return strings.HasPrefix(text[lex.Blank.RunEnd(text, wordEnd):], "= ")
}

// isPlainWord reports whether text is a readable word, a number, or has no letter or digit.
func isPlainWord(text string) bool {
	if !lex.Base62.MatchesAny(text) {
		return true
	}
	return heuristic.RareBigramPercent(text) < 33 && (!lex.Digit.MatchesAny(text) || !lex.Letter.MatchesAny(text))
}

// measureLineWidth returns the length of the line that contains offset i. It reads at most 512 bytes in
// each direction, which exceeds the width of any terminal.
func measureLineWidth(text string, i int) int {
	const maxWidth = 512
	before, after := lex.Before(text, i, maxWidth), lex.After(text, i, maxWidth)
	for _, newline := range [...]string{"\n", `\n`} {
		if n := strings.LastIndex(before, newline); n >= 0 {
			before = before[n+len(newline):]
		}
		after, _, _ = strings.Cut(after, newline)
	}
	return len(before) + len(strings.TrimRight(after, " \r"))
}

// AppendAfterWrappedName runs detect on the text around run without the preceding line break, which may
// have split the name of the value. It appends the secrets that overlap run.
func AppendAfterWrappedName(findings []finding.Finding, text string, run match.Span, detect func(*search.State) []finding.Finding) []finding.Finding {
	const minPaneWidth = 40
	from := max(run.Start-contextLen, 0)
	lineStart := from + strings.LastIndexByte(text[from:run.Start], '\n') + 1
	if lineStart == from || lineStart == run.Start {
		return findings
	}
	previousEnd := lex.Newline.RunStart(text, lineStart, len("\r\n"))
	isIndented := lex.Blank.HasAt(text, lineStart) && (lex.Blank.HasAt(text, lineStart+1) || text[lineStart] == '\t')
	if isIndented || previousEnd < minPaneWidth {
		return findings
	}
	if firstWord := text[lineStart:lex.URLSafe.RunEnd(text[:run.Start], lineStart)]; keyname.Parse(firstWord).IsSecret() {
		return findings // a complete name, which the rules have already examined
	}
	if width := measureLineWidth(text, previousEnd); width < minPaneWidth || width+1 < measureLineWidth(text, lineStart) {
		return findings
	}
	window := match.WidenSpan(text, match.Span{Start: previousEnd, End: run.End}, contextLen, contextLen)
	joined := search.Acquire(text[window.Start:previousEnd] + text[lineStart:window.End])
	defer joined.Release()
	shift := window.Start + lineStart - previousEnd
	for _, f := range detect(joined) {
		f.Start, f.End = f.Start+shift, f.End+shift
		overlapsRun := f.Start < run.End && f.End > run.Start
		if f.Class.IsSecret() && f.Start >= lineStart && overlapsRun {
			findings = append(findings, f)
		}
	}
	return findings
}
