package decode

import (
	"strings"

	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
)

// scanHexDumps scans the output of xxd and hexdump -C that begins at any of starts. A finding covers both
// columns of whole lines, because the text column shows the same bytes.
func (sc *Scanner) scanHexDumps(findings []finding.Finding, text string, starts []int, depth int) []finding.Finding {
	i := 0
	for _, start := range starts {
		if start < i {
			continue
		}
		i = start
		dump := &view{}
		for {
			end, ok := appendHexDumpLine(dump, text, i)
			if !ok {
				i = lex.Hex.RunEnd(text, i)
				break
			}
			i = (lex.Newline | lex.Blank).RunEnd(text, end)
		}
		if dump.text.Len() >= lex.MinRunLen {
			findings = sc.scanView(findings, dump, depth)
		}
	}
	return findings
}

// appendHexDumpLine decodes the line at offset i into dump and returns its end. Each decoded byte maps
// to the whole line except its offset column.
func appendHexDumpLine(dump *view, text string, i int) (end int, ok bool) {
	const offsetLen, bytesPerLine = 8, 16
	if lex.Hex.RunEnd(text, i) != i+offsetLen || !lex.IsOneOfAt(text, i+offsetLen, ": ") {
		return i, false
	}
	start := lex.Blank.RunEnd(text, i+offsetLen+1)
	var decoded []byte
	for i = start; len(decoded) < bytesPerLine && lex.Hex.HasAt(text, i) && lex.Hex.HasAt(text, i+1); {
		decoded = append(decoded, decodeHexByte(text, i))
		byteEnd := i + 2
		i = lex.Blank.RunEnd(text, byteEnd)
		if i-byteEnd > 2 { // the padding of a short last line
			break
		}
	}
	end = (lex.Visible | lex.Blank).RunEndMax(text, i, bytesPerLine+2)
	dump.appendDecoded(string(decoded), start, end)
	return end, len(decoded) > 0
}

// scanSpacedHex scans hexadecimal bytes with separators, as od, debuggers and bytes.hex(" ") print them.
func (sc *Scanner) scanSpacedHex(findings []finding.Finding, text string, starts []int, depth int) []finding.Finding {
	const maxLookBehind = 48 // the first bytes may precede a line break and an offset column
	consumed := 0
	for _, start := range starts {
		if start < consumed || !isSpacedByte(text, start+len("6b 65 ")) {
			continue
		}
		decoded := &view{}
		i := findFirstSpacedByte(text, start, max(start-maxLookBehind, consumed))
		for ; isSpacedByte(text, i); i = findNextSpacedByte(text, i) {
			decoded.appendDecoded(string([]byte{decodeHexByte(text, i)}), i, i+2)
		}
		consumed = i
		if decoded.text.Len() >= lex.MinRunLen {
			findings = sc.scanView(findings, decoded, depth)
		}
	}
	return findings
}

// isSpacedByte reports whether the word at offset i is exactly two hexadecimal digits.
func isSpacedByte(text string, i int) bool {
	if !lex.Hex.HasAt(text, i) || !lex.Hex.HasAt(text, i+1) || lex.Word.HasAt(text, i+2) {
		return false
	}
	return !lex.Word.HasAt(text, i-1) || lex.ByteAt(text, i-2) == '\\'
}

// findFirstSpacedByte returns the offset, at least minStart, of the first byte in the sequence that
// includes the byte at offset i.
func findFirstSpacedByte(text string, i, minStart int) int {
	for previous := i - len("6b "); previous >= minStart; previous-- {
		if isSpacedByte(text, previous) && findNextSpacedByte(text, previous) == i {
			i = previous
		}
	}
	return i
}

// findNextSpacedByte returns the offset after the byte at offset i and its separator. At the end of a line,
// the separator includes the offset column of the next line.
func findNextSpacedByte(text string, i int) int {
	const maxGapLen = 24
	text = lex.Truncate(text, i+maxGapLen)
	next := lex.SkipAny(text, i+2, " ", ":", "\t", "\r", "\n", `\n`)
	if columnEnd := lex.Hex.RunEnd(text, next); columnEnd-next >= 4 && strings.ContainsAny(text[i+2:next], "\n\\") {
		next = lex.SkipAny(text, columnEnd, " ", ":", "\t")
	}
	return next
}
