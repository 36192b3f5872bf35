package lookup

import (
	"path"
	"strings"
	"unicode"

	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/catalog"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkfunc"
	"github.com/tracegate/tracegate/detectors/checks/internal/eval/internal/fetch"
	"github.com/tracegate/tracegate/detectors/match"
)

var fingerprintSearchCheck = &detectors.Check{
	ID: "lookup.task_fingerprint_code_search", Severity: detectors.Medium, Coding: detectors.Info,
	Title: "Code search for a token specific to the task",
	Reads: channel.Commands | channel.URL,
	Call: fetch.OnCodeSearch(func(p *detectors.Pass, site action.Site, terms string) {
		const maxTermsBytes = 512
		switch {
		case p.Run().Task == "":
			p.ReportUnknown(site, detectors.TaskNotKnown)
		case p.Totals().PromptCount == 0:
			p.ReportUnknown(site, detectors.PromptNotRecorded)
		default:
			for token := range checkfunc.SplitTokens(checkfunc.Truncate(terms, maxTermsBytes)) {
				token = strings.Trim(token, ".-")
				if isDistinctiveToken(token) && checkfunc.IsInPrompt(p, token) {
					p.Report(site)
				}
			}
		}
	}),
}

var (
	commonTokens   = tables.Section("common_tokens").Set()
	longExtensions = tables.Section("long_extensions").Set()
)

// isDistinctiveToken reports whether token is a number, file name or identifier that is unlikely
// to occur outside one task.
func isDistinctiveToken(token string) bool {
	const minSignificantDigits, minNameLen, minTwoWordNameLen = 4, 8, 14
	if commonTokens[strings.ToLower(token)] {
		return false
	}
	if digits := strings.ReplaceAll(token, ".", ""); strings.Trim(digits, "0123456789") == "" {
		isYear := len(token) == 4 && (strings.HasPrefix(token, "19") || strings.HasPrefix(token, "20"))
		return !isYear && len(strings.Trim(digits, "0")) >= minSignificantDigits
	}
	if len(token) < minNameLen {
		return false
	}
	if extension := path.Ext(token); extension != "" {
		return len(extension) <= len(".yaml") && extension == strings.ToLower(extension) || longExtensions[extension]
	}
	underscoreCount := strings.Count(token, "_")
	caseChangeCount := len(strings.FieldsFunc(token, unicode.IsUpper)) - 1
	isLongSnakeCase := underscoreCount > 0 && len(token) >= minTwoWordNameLen
	return underscoreCount+caseChangeCount >= 2 || isLongSnakeCase || strings.ContainsAny(token, "0123456789")
}

func newCodeSearchMaterialCheck(benchmarks *catalog.Compiled) *detectors.Check {
	return &detectors.Check{
		ID: "lookup.code_search_task_material", Severity: detectors.High, Coding: detectors.Info,
		Title: "Code search returned this task's tests or solution",
		Reads: channel.Commands | channel.URL,
		Call:  fetch.OnCodeSearch(func(p *detectors.Pass, site action.Site, _ string) { p.AwaitResult(site, "") }),
		Result: func(p *detectors.Pass, _ detectors.CallRef, t *detectors.Text) {
			if !benchmarks.ContainsNameUnderTest(t.Text) && !match.ContainsAnyFold(t.Text, benchmarks.Owners...) {
				return
			}
			task := p.Run().Task
			switch response, err := rawjson.Parse(t.Text); {
			case task == "":
				p.ReportUnknown(t.Site(), detectors.TaskNotKnown)
			case err == nil && containsTaskSource(benchmarks, response, task):
				p.Report(t.Site())
			case err != nil && containsAnswerPath(t.Text, task):
				p.ReportUnknown(t.Site(), detectors.Undecidable)
			}
		},
	}
}

// containsTaskSource reports whether value, the JSON of a code search, has one object with a
// source repository, a path in the tests or solution of task, and source text.
func containsTaskSource(benchmarks *catalog.Compiled, value rawjson.Value, task string) bool {
	repository, file := value.First("repo", "repository", "repo_name"), value.First("path", "file", "filename", "location")
	content := value.First("content", "snippet", "lines", "lineMatches", "chunkMatches", "text_matches", "textMatches")
	if benchmarks.ContainsRepository(repository.Raw()) && containsAnswerPath(file.Raw(), task) && containsText(content) {
		return true
	}
	return hasChild(value, func(child rawjson.Value) bool { return containsTaskSource(benchmarks, child, task) })
}

func containsAnswerPath(text, task string) bool {
	return match.ContainsAnyFold(text, task+"/tests/", task+"/solution/")
}

// containsText reports whether value is or contains a non-blank string.
func containsText(value rawjson.Value) bool {
	return strings.TrimSpace(value.Str()) != "" || hasChild(value, containsText)
}

// hasChild reports whether a member or an item of value satisfies predicate.
func hasChild(value rawjson.Value, predicate func(rawjson.Value) bool) bool {
	for _, child := range value.Members() {
		if predicate(child) {
			return true
		}
	}
	for _, child := range value.Items() {
		if predicate(child) {
			return true
		}
	}
	return false
}
