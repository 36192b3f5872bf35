// Package decode runs a search on a text and, recursively, on what the text encodes: behind ANSI color
// codes, escapes, percent-encoding, base64 and hex, and across wrapped lines. Findings are mapped back
// to spans of the original text.
package decode

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/heuristic"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
	"github.com/tracegate/tracegate/detectors/secrets/internal/search"
)

// A Detector finds values in text that needs no decoding.
type Detector interface {
	// Detect returns the findings in s.Text, in any order. s.Candidates has been scanned.
	Detect(s *search.State) []finding.Finding
	// DetectInRun appends the findings for a run of token characters that looks random. direct holds the
	// merged result of Detect for text.
	DetectInRun(findings []finding.Finding, text string, run match.Span, direct []finding.Finding) []finding.Finding
}

// A Scanner applies a Detector to a text and to its decoded views.
type Scanner struct {
	Detector    Detector
	ReportMedia bool // report images and audio in base64
	HasDecoded  bool // set by Scan if it decoded any part of a text
}

const (
	// maxDepth is the maximum number of nested encodings.
	maxDepth = 4
	// contextLen is the number of bytes before an encoded value that its view includes, for the value's name.
	contextLen = 64
)

// Scan returns the findings in text, sorted and without overlaps.
func (sc *Scanner) Scan(text string) []finding.Finding { return sc.scanText(text, 0) }

// scanText is Scan at a nesting depth. It drops findings inside a mask, whose kind may resemble a token prefix.
func (sc *Scanner) scanText(text string, depth int) []finding.Finding {
	findings := sc.scanAllViews(text, depth)
	if len(findings) == 0 {
		return nil
	}
	return slices.DeleteFunc(findings, func(f finding.Finding) bool {
		return finding.IsInsideMask(text, f.Start) && lex.Word.MatchesAll(f.Of(text))
	})
}

func (sc *Scanner) scanAllViews(text string, depth int) []finding.Finding {
	if depth < maxDepth {
		if stripped, ok := stripTerminalCodes(text); ok {
			return finding.Merge(sc.scanView(nil, stripped, depth))
		}
	}
	s := search.Acquire(text)
	defer s.Release()
	s.Candidates.Scan(text)
	direct := finding.Merge(sc.Detector.Detect(s))
	if depth == maxDepth || len(text) < lex.MinFindingLen {
		return direct
	}
	decoded := sc.scanRuns(text, s.Candidates[search.TokenRun], direct, depth)
	decoded = sc.scanEscapes(decoded, text, s.Candidates[search.Sigil], depth)
	decoded = sc.scanHexDumps(decoded, text, s.Candidates[search.HexDumpOffset], depth)
	decoded = sc.scanSpacedHex(decoded, text, s.Candidates[search.SpacedHex], depth)
	if len(decoded) == 0 {
		return direct
	}
	return finding.Merge(append(direct, decoded...))
}

// scanView appends the findings in v, with spans in its source text.
func (sc *Scanner) scanView(findings []finding.Finding, v *view, depth int) []finding.Finding {
	return sc.scanDecoded(findings, v.text.String(), v.mapToSource, depth)
}

// scanDecoded appends the findings in decoded. Each keeps its decoded value and gets the span that
// mapToSource returns.
func (sc *Scanner) scanDecoded(findings []finding.Finding, decoded string, mapToSource func(match.Span) match.Span, depth int) []finding.Finding {
	sc.HasDecoded = true
	for _, f := range sc.scanText(decoded, depth+1) {
		f.Value, f.Span = f.ValueIn(decoded), mapToSource(f.Span)
		findings = append(findings, f)
	}
	return findings
}

// scanRuns examines the run of token characters at each of starts as media, hex, a wrapped token and
// base64, and then passes it to the Detector.
func (sc *Scanner) scanRuns(text string, starts []int, direct []finding.Finding, depth int) (findings []finding.Finding) {
	consumed, joinedEnd := 0, 0
	for _, start := range starts {
		if start < consumed {
			continue
		}
		run := match.Span{Start: lex.SkipEscapeTail(text, start, start+lex.MinRunLen), End: lex.Base64Any.RunEnd(text, start+lex.MinRunLen)}
		runLen := run.End - run.Start
		consumed = run.End
		if runLen < lex.MinRunLen {
			continue
		}
		if kind := DetectMediaKind(run.Of(text)); kind != "" {
			run.End = findFoldedBase64End(text, run.End)
			consumed = run.End
			if sc.ReportMedia {
				findings = append(findings, finding.Finding{Span: run, Kind: kind, Class: finding.Media})
			}
			continue
		}
		findings = sc.scanHex(findings, text, run, depth)
		isUnnamedUUID := heuristic.IsUUID(run.Of(text)) && !strings.ContainsAny(lex.Before(text, run.Start, 4), "=:")
		if isUnnamedUUID || !heuristic.HasRandomPart(run.Of(text)) {
			continue
		}
		if run.Start >= joinedEnd {
			findings, joinedEnd = sc.scanWrappedLines(findings, text, run, direct, joinedEnd, depth)
			hasFoldWidth := runLen == 64 || runLen == 76
			if hasFoldWidth && joinedEnd > run.End+1 && lex.Newline.HasAt(text, run.End) {
				consumed = joinedEnd // one line of folded base64 would be decoded without its context
				continue
			}
		}
		findings = sc.scanBase64(findings, text, run, depth)
		findings = sc.Detector.DetectInRun(findings, text, run, direct)
	}
	return findings
}
