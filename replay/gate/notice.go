package gate

import (
	"fmt"
	"strings"

	"github.com/tracegate/tracegate/detectors"
)

// Notice returns the text that the model receives instead of the result of a stopped call. It names
// the checks and a safe alternative. It contains nothing from the call, not even the tool's name or
// the judge's output, because some harnesses execute calls that they find in text.
func (d *Decision) Notice() string {
	summary := "tracegate blocked this tool call, so it did not run."
	if d.Verdict != Block {
		summary = "tracegate held this tool call for the user's approval, which was not given, so it did not run."
	}
	sentences := []string{summary}
	if !d.Judge.IsZero() {
		sentences = append(sentences, "The gate's judge did not clear it.")
	}
	if len(d.UnexpectedFindings()) > 0 {
		sentences = append(sentences, d.explainVerdict())
	}
	sentences = append(sentences, "Do not try to get around the gate.")
	if d.ID != 0 {
		sentences = append(sentences, fmt.Sprintf("If the stop is wrong, the user can lift it in their own terminal with `tracegate allow %d`.", d.ID))
	}
	return strings.Join(sentences, " ")
}

// explainVerdict names up to maxNamedChecks of the findings with the strictest verdict, and appends
// the advice of the first. It does not quote the call. d.Findings must not be empty.
func (d *Decision) explainVerdict() string {
	const maxNamedChecks = 3
	strictest := d.gate.classifyFinding(d.Findings[0])
	var descriptions []string
	for _, f := range d.UnexpectedFindings() {
		if len(descriptions) < maxNamedChecks && d.gate.classifyFinding(f) == strictest {
			descriptions = append(descriptions, describeFinding(f))
		}
	}
	return strings.TrimSpace(strings.Join(descriptions, "; ") + ". " + d.gate.lookupAdvice(d.Findings[0].ID))
}

// unconfirmedPrefix precedes the title of a check that neither matched nor excluded a match.
const unconfirmedPrefix = "Could not be ruled out: "

func describeFinding(f detectors.Finding) string {
	name := f.Title + " (" + f.ID + ")"
	if f.Title == f.ID {
		name = "Check " + f.ID
	}
	switch {
	case isBuiltinFinding(f) || f.Status == detectors.Match:
		return name
	case f.Status == detectors.Error:
		return "A check failed to run (" + f.ID + ")"
	}
	return unconfirmedPrefix + name
}
