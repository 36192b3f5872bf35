package gateview

import (
	"fmt"
	"io"
	"strings"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/replay/gate"
)

// An invalidLineResponse is the check command's response to a line that contains no call. It has a
// verdict, so that a client that reads only that field still stops.
type invalidLineResponse struct {
	Verdict  gate.Verdict        `json:"verdict"`
	Reason   string              `json:"reason"`
	Findings []detectors.Finding `json:"findings"`
	Error    string              `json:"error"`
}

// WriteDecision writes decision as one line in format: json or text.
func WriteDecision(w io.Writer, format string, decision *gate.Decision) error {
	if format == "json" {
		return render.WriteJSONLine(w, decision)
	}
	_, err := fmt.Fprintln(w, strings.TrimSpace(fmt.Sprintf("%-5s  %s", decision.Verdict, render.Escape(decision.Reason.String()))))
	return err
}

// WriteInvalidLine writes the response to an invalid input line, as one line in format.
func WriteInvalidLine(w io.Writer, format string, lineErr error) error {
	if format == "json" {
		return render.WriteJSONLine(w, invalidLineResponse{Verdict: gate.Ask, Reason: "The line could not be read.", Error: lineErr.Error()})
	}
	_, err := fmt.Fprintf(w, "error  %v\n", lineErr)
	return err
}
