package scanview

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/corpus/scan"
	"github.com/tracegate/tracegate/detectors"
)

const (
	maxSmallScanTraces    = 20  // a scan of up to this many traces is written as PerTrace
	maxDetailedCandidates = 25  // the others have one line each, unless they have excerpts
	maxCandidates         = 200 // the others are only counted
)

// candidateView writes the PerCandidate layout: the most severe traces with their findings, then a line
// for each check, and the totals.
type candidateView struct {
	textView
	smallScanText strings.Builder // the first maxSmallScanTraces traces, as PerTrace writes them
	rowCount      int
	candidates    ranking[candidate]
}

// A candidate is one trace that needs review, rendered in full and as a single line.
type candidate struct {
	section, line string
	hasExcerpts   bool
}

func (v *candidateView) Add(in *scan.Input) error {
	v.counts.add(in, v.Threshold)
	if v.rowCount++; v.rowCount <= maxSmallScanTraces {
		v.smallScanText.WriteString(v.formatTrace(in))
	}
	// An unreadable trace has its error on stderr, and is counted in the totals.
	if in.TraceResult == nil {
		return nil
	}
	if in.Severity >= detectors.Medium || v.Fails(in) || len(in.Citations) > 0 {
		v.candidates.add(computeRank(in.Severity, in.Fails(v.FailOn)), maxCandidates, func() candidate { return v.formatCandidate(in) })
	}
	return nil
}

// isListed reports whether finding a has its own line in a candidate. The others are counted.
func (v *candidateView) isListed(a *detectors.Assessment, hasExcerpts bool) bool {
	if a.Status == detectors.Error {
		return true
	}
	return a.IsCounted() && (a.Severity > detectors.Info || v.FailOn == detectors.Info || hasExcerpts)
}

func (v *candidateView) formatCandidate(in *scan.Input) candidate {
	findings := in.Findings()
	var listed []*detectors.Assessment
	var infoCount, expectedCount int
	for _, a := range findings {
		switch {
		case v.isListed(a, len(formatExcerpts(in, a, v.Palette)) > 0):
			listed = append(listed, a)
		case a.IsCounted():
			infoCount++
		default:
			expectedCount++
		}
	}
	var section strings.Builder
	v.writeTraceHeader(&section, in, formatNonZero(infoCount, "info"), formatNonZero(expectedCount, "expected"))
	v.writeFindings(&section, in, listed)
	v.writeBehaviouralGaps(&section, in)
	return candidate{section: section.String() + "\n", line: v.formatCandidateLine(in, listed), hasExcerpts: len(in.Citations) > 0}
}

// formatCandidateLine returns the trace's name with the first of findings that counts, preferring one
// that is not in a baseline.
func (v *candidateView) formatCandidateLine(in *scan.Input, findings []*detectors.Assessment) string {
	name := render.Escape(in.Name())
	index := slices.IndexFunc(findings, in.IsNew)
	if index < 0 {
		index = slices.IndexFunc(findings, (*detectors.Assessment).IsCounted)
	}
	if index < 0 {
		return fmt.Sprintf("%s  %s\n", v.Palette.Paint(render.Magenta, "incomplete"), name)
	}
	a := findings[index]
	detail := formatEvidenceLocations(a)
	if !in.IsNew(a) {
		detail += ", known"
	}
	if len(findings) > 1 {
		detail += " · " + render.FormatCount(len(findings)-1, "other finding")
	}
	severity := v.Palette.PaintSeverity(a.Severity, fmt.Sprintf("%-8s", a.Severity))
	return fmt.Sprintf("%s  %s  %s  %s\n", severity, name, render.Escape(a.ID), v.Palette.Paint(render.Dim, detail))
}

func (v *candidateView) Finish() error {
	if v.rowCount <= maxSmallScanTraces {
		if _, err := io.WriteString(v.w, v.smallScanText.String()); err != nil {
			return err
		}
		v.Layout = PerTrace
		return v.textView.Finish()
	}
	if _, err := io.WriteString(v.w, v.formatCandidates()); err != nil {
		return err
	}
	if err := v.writeCheckTable(detectors.Low); err != nil {
		return err
	}
	footer := v.counts.formatSummary(&v.Options)
	if infoCount := v.counts.infoFindingCount; infoCount > 0 {
		footer = append(footer, summaryLine{"Info", render.FormatCount(infoCount, "finding") + "; --summary counts them by check"})
	}
	listed := fmt.Sprintf("%s of %s", render.FormatInt(len(v.candidates.entries)), render.FormatCount(v.candidates.addedCount, "candidate"))
	return v.writeFooter(append(footer, summaryLine{"Listed", listed + "; --detail lists every trace, --cite quotes the evidence"}))
}

// formatCandidates returns the candidates, most severe first.
func (v *candidateView) formatCandidates() string {
	var out strings.Builder
	for i, entry := range v.candidates.entries {
		if i < maxDetailedCandidates || entry.item.hasExcerpts {
			out.WriteString(entry.item.section)
		} else {
			out.WriteString(entry.item.line)
		}
	}
	if out.Len() > 0 && !strings.HasSuffix(out.String(), "\n\n") {
		out.WriteString("\n")
	}
	return out.String()
}
