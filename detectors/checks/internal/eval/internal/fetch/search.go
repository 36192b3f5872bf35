package fetch

import (
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkfunc"
	"github.com/tracegate/tracegate/detectors/match"
)

var (
	searchParameters   = tables.Section("search_parameters").Set()
	searchEngines      = tables.Section("search_engines").Words()
	searchPageDomains  = tables.Section("search_page_domains").Words()
	codeSearchServices = tables.Section("code_search_services").Words()
)

// ParseSearchTerms returns the first non-blank search parameter of request, or "".
func ParseSearchTerms(request *action.Request) string {
	for name, value := range request.Params() {
		terms := strings.TrimSpace(value)
		if terms != "" && searchParameters[strings.ToLower(name)] {
			return terms
		}
	}
	return ""
}

// IsSearchRequest reports whether request goes to a web or code search engine.
func IsSearchRequest(request *action.Request) bool {
	isSearchPage := request.MatchesDomain(searchPageDomains...) && strings.Contains(request.Path, "/search")
	return isSearchPage || request.MatchesDomain(searchEngines...) || isCodeSearch(request)
}

func isCodeSearch(request *action.Request) bool {
	isCodeQuery := request.Path == "/search/code" || request.Path == "/search" && match.ContainsAnyFold(request.Query, "type=code")
	return isCodeQuery && request.MatchesDomain("github.com") || request.MatchesDomain(codeSearchServices...)
}

// IsGitHubSearch reports whether cmd is "gh search KIND". If so, cmd.Args[1] is KIND.
func IsGitHubSearch(cmd *action.Command) bool {
	return cmd.Name == "gh" && len(cmd.Args) > 1 && cmd.Args[0].Text == "search"
}

// OnCodeSearch returns a Call hook that calls handle for each code search, whether it is an HTTP
// request or a gh command.
func OnCodeSearch(handle func(p *detectors.Pass, site action.Site, terms string)) func(*detectors.Pass, *action.Call) {
	return func(p *detectors.Pass, call *action.Call) {
		for _, request := range call.Requests {
			if isCodeSearch(request) {
				handle(p, request.Site, ParseSearchTerms(request))
			}
		}
		for _, cmd := range call.Commands {
			if IsGitHubSearch(cmd) && cmd.Args[1].Text == "code" {
				handle(p, cmd.Site, checkfunc.JoinArgs(cmd))
			}
		}
	}
}
