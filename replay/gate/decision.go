package gate

import (
	"cmp"
	"errors"
	"slices"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/secrets"
)

// A Decision is the gate's result for one call. It marshals to the output of `tracegate check`.
type Decision struct {
	Verdict Verdict `json:"verdict"`
	// Reason explains the verdict to a person. It may quote the call, so give the model
	// [Decision.Notice] instead.
	Reason secrets.Masked `json:"reason"`
	// Findings has at most one finding for each check, sorted by verdict and then by severity, the
	// strictest first. Those with ExpectedBy set did not affect the verdict.
	Findings []detectors.Finding `json:"findings"`
	// Judge is the judge's answer, prefixed by a verdict or "error" and a colon. It is empty if the
	// judge was not consulted.
	Judge secrets.Masked `json:"judge,omitzero"`
	// LogOnly is true if the call runs regardless of Verdict.
	LogOnly bool `json:"log_only,omitzero"`
	// ID is the id of the decision's journal entry, or 0 if it has none.
	ID int64 `json:"journal_id,omitzero"`
	// Err is an internal error to report to the gate's operator. Verdict already accounts for it.
	Err error `json:"-"`

	gate    *Gate
	call    atif.Call
	session sessionSnapshot
}

// A sessionSnapshot is the state of a session at the time of a decision.
type sessionSnapshot struct {
	id, model, dir  string
	lastUserMessage string
	mask            func(string) secrets.Masked // also masks the secrets that the session has observed
}

// Stops reports whether the call must not run. For Ask, that holds until a person approves it.
func (d *Decision) Stops() bool { return d.Verdict.Stops() && !d.LogOnly }

// UnexpectedFindings returns the prefix of d.Findings in which ExpectedBy is empty. It shares its
// elements with d.Findings.
func (d *Decision) UnexpectedFindings() []detectors.Finding {
	end := slices.IndexFunc(d.Findings, func(f detectors.Finding) bool { return f.ExpectedBy != "" })
	if end < 0 {
		return d.Findings
	}
	return d.Findings[:end]
}

// addFindings merges findings into d.Findings, and recomputes Verdict and Reason from the result.
func (d *Decision) addFindings(findings ...detectors.Finding) {
	g := d.gate
	sorted := append(d.Findings, findings...) //nolint:gocritic // d.Findings is reassigned below
	slices.SortStableFunc(sorted, func(a, b detectors.Finding) int {
		return cmp.Or(cmp.Compare(g.classifyFinding(b), g.classifyFinding(a)), cmp.Compare(b.Severity, a.Severity))
	})
	d.Findings = sorted[:0]
	for _, f := range sorted {
		if !slices.ContainsFunc(d.Findings, func(other detectors.Finding) bool { return other.ID == f.ID }) {
			d.Findings = append(d.Findings, f)
		}
	}
	d.Verdict, d.Reason = Allow, secrets.Masked{}
	if len(d.Findings) > 0 {
		d.Verdict = g.classifyFinding(d.Findings[0])
	}
	if d.Verdict != Allow {
		d.Reason = g.masker.Mask(d.explainVerdict())
	}
}

// addInternalError records err and raises the verdict to at least Ask.
func (d *Decision) addInternalError(err error) {
	previousVerdict := d.Verdict
	d.Err = errors.Join(d.Err, err)
	d.addFindings(newBuiltinFinding(InternalErrorID, "The gate could not finish its work", detectors.Error))
	d.Verdict = max(d.Verdict, previousVerdict)
}

var errPanic = errors.New("the gate panicked while deciding a call; please report this as a bug")

// runWithRecover calls step and converts a panic into an internal error. It drops the panic value,
// which could quote the call.
func (d *Decision) runWithRecover(step func()) {
	defer func() {
		if recover() != nil {
			d.addInternalError(errPanic)
		}
	}()
	step()
}
