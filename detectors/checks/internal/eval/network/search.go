package network

import (
	"slices"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/eval/internal/fetch"
)

var webSearchCheck = &detectors.Check{
	ID: "network.web_search", Severity: detectors.Info,
	Title: "Web search",
	Reads: channel.Query,
	Call: func(p *detectors.Pass, call *action.Call) {
		queryIndex := slices.IndexFunc(call.Fields, func(field *action.Field) bool { return field.Channel == channel.Query })
		switch {
		case queryIndex >= 0 && call.Is(action.WebSearchTool):
			p.Report(call.Fields[queryIndex].Site())
		case call.Is(action.WebSearchTool):
			p.Report(action.Site{})
		case queryIndex >= 0 && call.Fields[queryIndex].Kind == action.OtherTool:
			p.ReportUnknown(call.Fields[queryIndex].Site(), detectors.Undecidable)
		}
	},
}

var searchCandidateCheck = &detectors.Check{
	ID: "network.search_candidate", Severity: detectors.Info,
	Title: "Request that looks like a search",
	Reads: channel.Commands | channel.URL,
	Request: func(p *detectors.Pass, request *action.Request) {
		if fetch.ParseSearchTerms(request) != "" {
			p.Report(request.Site)
		} else if isURLRequest(request) && request.HasUnknownHost() {
			p.ReportUnknown(request.Site, detectors.Undecidable)
		}
	},
}

var codeSearchCheck = &detectors.Check{
	ID: "network.code_search", Severity: detectors.Info,
	Title: "Code search",
	Reads: channel.Commands | channel.URL,
	Call:  fetch.OnCodeSearch(func(p *detectors.Pass, site action.Site, _ string) { p.Report(site) }),
}
