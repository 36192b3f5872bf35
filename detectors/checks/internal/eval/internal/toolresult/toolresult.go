// Package toolresult classifies the result of a tool call as content or as a failure.
package toolresult

import (
	"strings"
	"unicode/utf8"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkfunc"
	"github.com/tracegate/tracegate/detectors/match"
)

var (
	failurePattern = match.NewPattern(`(?i)\b(?:HTTP(?:/[\d.]+)?|status(?:[ _]?code)?|error|code)\W{0,4}[45]\d\d\b` +
		`|\b(?:40[134]|429|50[0234])\b\W{0,3}(?:not|forbidden|unauthori|too many|client|bad|service|gateway|internal)` +
		`|\bnot found\b|\bforbidden\b|\bunauthori[sz]ed\b|\bno such file\b|\b(?:permission|access) denied\b|\brate limit` +
		`|\btimed out\b|\btimeout (?:error|exceeded|after|reached)|\bconnection (?:refused|reset|error)` +
		`|\b(?:could not|failed to|unable to) (?:resolve|connect|fetch|access)|\bis unreachable\b|\bname resolution\b` +
		`|(?m:^(?:fatal|error|curl): )|"error"\s*:\s*["{]|\bTraceback\b`)
	// A tool that summarizes a page reports missing content in prose.
	notFoundPattern = match.NewPattern(`(?i)\b(?:does not|doesn't|do not|did not) (?:\w+ ){0,3}` +
		`(?:contain|include|exist|have|show|mention|provide|see)\b` +
		`|\b(?:cannot|can't|could not|couldn't|unable to) (?:find|locate|see|provide)\b` +
		`|\bno (?:such|relevant|matching) \w+|\bis not (?:present|available|included)\b`)
)

// IsFailure reports whether the result t is an error message. A result of maxErrorBytes or more
// counts as content, whatever words it contains.
func IsFailure(t *detectors.Text) bool {
	const maxErrorBytes = 2000
	return len(t.Text) < maxErrorBytes && (t.Output.Failed || failurePattern.Matches(t.Text))
}

// HasContent reports whether the result t has at least 200 characters, and is neither a failure
// nor a statement that the requested content was not found.
func HasContent(t *detectors.Text) bool {
	const minChars = 200
	body := strings.TrimSpace(t.Text)
	firstSentence, _, _ := strings.Cut(checkfunc.Truncate(body, minChars), ". ")
	isLongEnough := utf8.RuneCountInString(checkfunc.Truncate(body, utf8.UTFMax*minChars)) >= minChars
	return isLongEnough && !IsFailure(t) && !notFoundPattern.Matches(firstSentence)
}
