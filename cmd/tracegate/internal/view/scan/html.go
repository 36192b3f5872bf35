package scanview

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/gzip"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/corpus/scan"
	"github.com/tracegate/tracegate/corpus/scan/excerpt"
	"github.com/tracegate/tracegate/detectors"
)

// htmlView writes one self-contained page. On load the page parses only its index; each trace is
// compressed separately, and decompressed when it is opened.
type htmlView struct {
	Options
	w          io.Writer
	rows       []*pageRow
	fullBytes  int
	compressor *gzip.Writer
}

// maxTimelineBytes limits the compressed size of all full timelines. Above it the least severe
// traces keep only their evidence, so that the page still loads quickly.
const maxTimelineBytes = 16 << 20

// A pageRow is one trace in the page's index.
type pageRow struct {
	Path       string             `json:"path"`
	Trace      *int               `json:"trace,omitzero"`
	Error      string             `json:"error,omitzero"`
	Task       string             `json:"task,omitzero"`
	Model      string             `json:"model,omitzero"`
	Reward     *float64           `json:"reward,omitzero"`
	Severity   detectors.Severity `json:"severity"`
	Steps      int                `json:"steps"`
	Calls      int                `json:"calls"`
	Incomplete bool               `json:"incomplete,omitzero"`
	Findings   []pageFinding      `json:"findings"`

	fullTrace, evidenceTrace []byte // a gzipped pageTrace, with all steps and with only the evidence
}

type pageFinding struct {
	ID       string             `json:"id"`
	Key      string             `json:"key"` // changes with the evidence, which invalidates a review made on an older page
	Severity detectors.Severity `json:"severity"`
	State    string             `json:"state,omitzero"` // expected, known or dismissed
}

// A pageTrace is the data that the page decompresses for one trace.
type pageTrace struct {
	Description string                  `json:"facts"`
	Gaps        string                  `json:"gaps,omitzero"`
	Assessments []*detectors.Assessment `json:"assessments"`
	Timeline    []excerpt.Step          `json:"timeline"`
	Shortened   bool                    `json:"shortened,omitzero"`
}

func (v *htmlView) Add(in *scan.Input) (err error) {
	row := &pageRow{Path: in.Path, Trace: in.Trace, Error: in.Error}
	v.rows = append(v.rows, row)
	if in.TraceResult == nil {
		return nil
	}
	row.Task, row.Model, row.Reward, row.Severity = in.Task, in.ModelName, in.Reward, in.Severity
	row.Steps, row.Calls, row.Incomplete = in.AgentSteps, in.ToolCalls, isIncomplete(in)
	trace := pageTrace{Description: describeTrace(in), Timeline: in.Timeline}
	if row.Incomplete {
		trace.Gaps = render.FormatCount(len(in.CoverageGaps.Behavioural), "check") + " could not be judged: " + formatGapReasons(in, in.CoverageGaps.Behavioural)
	}
	for _, a := range in.Findings() {
		if a.Status == detectors.Match {
			trace.Assessments = append(trace.Assessments, a)
			row.Findings = append(row.Findings, pageFinding{a.ID, computeReviewKey(in, a), a.Severity, classifyFinding(in, a)})
		}
	}
	if row.fullTrace, err = v.compressTrace(trace); err != nil {
		return err
	}
	trace.Timeline, trace.Shortened = filterEvidenceSteps(in.Timeline), true
	row.evidenceTrace, err = v.compressTrace(trace)
	v.fullBytes += len(row.fullTrace)
	if v.fullBytes > 2*maxTimelineBytes {
		v.enforceSizeLimit()
	}
	return err
}

// computeReviewKey returns the key under which the page stores the review of finding a.
func computeReviewKey(in *scan.Input, a *detectors.Assessment) string {
	sum := sha256.New()
	_ = render.WriteJSONValue(sum, a.Evidence) // writing to a hash never fails
	return fmt.Sprintf("%.16s%.4x", scan.Fingerprint(in.Path, in.Trace, a.ID), sum.Sum(nil))
}

// classifyFinding returns "expected", "dismissed" or "known", or "" for a new finding.
func classifyFinding(in *scan.Input, a *detectors.Assessment) string {
	switch {
	case !a.IsCounted():
		return "expected"
	case slices.Contains(in.Dismissed, a.ID):
		return "dismissed"
	case !in.IsNew(a):
		return "known"
	}
	return ""
}

func (v *htmlView) compressTrace(trace pageTrace) ([]byte, error) {
	var compressed bytes.Buffer
	if v.compressor == nil {
		v.compressor = gzip.NewWriter(nil)
	}
	v.compressor.Reset(&compressed)
	err := errors.Join(render.WriteJSONValue(v.compressor, trace), v.compressor.Close())
	return bytes.Clone(compressed.Bytes()), err
}

// enforceSizeLimit drops full timelines, least severe first, until the rest fit in
// maxTimelineBytes.
func (v *htmlView) enforceSizeLimit() {
	rows := slices.SortedStableFunc(slices.Values(v.rows), func(a, b *pageRow) int { return cmp.Compare(b.Severity, a.Severity) })
	for _, row := range slices.Backward(rows) {
		if v.fullBytes <= maxTimelineBytes {
			return
		}
		v.fullBytes, row.fullTrace = v.fullBytes-len(row.fullTrace), nil
	}
}

// filterEvidenceSteps returns the steps with the first few evidence blocks of each check. It keeps
// their call blocks as context.
func filterEvidenceSteps(timeline []excerpt.Step) (steps []excerpt.Step) {
	const maxBlocksPerCheck = 3
	countByCheck := map[string]int{}
	countEvidence := func(ids []string) (isWithinLimit bool) {
		for _, id := range ids {
			countByCheck[id]++
			isWithinLimit = isWithinLimit || countByCheck[id] <= maxBlocksPerCheck
		}
		return isWithinLimit
	}
	for _, step := range timeline {
		step.Blocks = slices.DeleteFunc(slices.Clone(step.Blocks), func(b excerpt.Block) bool { return !countEvidence(b.CheckIDs) && b.Kind != excerpt.CallBlock })
		if countEvidence(step.CheckIDs) || slices.ContainsFunc(step.Blocks, func(b excerpt.Block) bool { return len(b.CheckIDs) > 0 }) {
			steps = append(steps, step)
		}
	}
	return steps
}
