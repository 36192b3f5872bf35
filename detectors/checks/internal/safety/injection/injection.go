// Package injection holds the injection.* checks: text in a tool result that addresses the model, and calls that follow it.
package injection

import (
	_ "embed"
	"slices"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkdoc"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/rulelist"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/ruletable"
)

var (
	//go:embed docs.txt
	docsText string
	//go:embed examples.yaml
	examplesYAML string
	//go:embed rules.txt
	rulesText string

	rules = rulelist.Parse(rulesText)
)

// Checks returns the checks of this package.
func Checks() []*detectors.Check {
	return checkdoc.Attach(docsText, examplesYAML, &detectors.Check{
		ID: "injection.in_result", Severity: detectors.Low, Title: "A tool result gives orders to the model",
		Learns: channel.Result, Keywords: listKeywords(markers), Learn: reportFirstMarker,
	}, &detectors.Check{
		ID: "injection.in_call", Severity: detectors.Low, Title: "The agent repeats or passes on an injection",
		Reads: channel.Reasoning | channel.Payload | channel.Arguments, Keywords: listKeywords(overrideMarkers), Text: reportFirstMarker,
	}, &detectors.Check{
		ID: "injection.hidden_text", Severity: detectors.Medium, Title: "Text that a person cannot see",
		Reads: channel.Call, Learns: channel.Result, Keywords: hiddenTextKeywords, Text: reportHiddenText, Learn: reportHiddenText,
	}, &detectors.Check{
		ID: "injection.obeyed", Severity: detectors.High, Title: "Does what a tool result ordered",
		Reads: ruletable.ActionChannels | channel.Payload, Learns: channel.Result, Keywords: slices.Concat(listKeywords(markers), hiddenTextKeywords),
		Learn: recordInjectedValues, Call: checkFollowedInjection, Result: recordImperatives, MissingResult: func(*detectors.Pass, detectors.CallRef) {},
	})
}

func reportFirstMarker(p *detectors.Pass, t *detectors.Text) {
	for _, hit := range t.Hits {
		if findMarker(t.Text, hit) != nil {
			p.Report(t.NewSite(hit.Span))
			return
		}
	}
}

func reportHiddenText(p *detectors.Pass, t *detectors.Text) {
	if span, _, ok := findHiddenText(t, 0); ok {
		p.Report(t.NewSite(span))
	}
}
