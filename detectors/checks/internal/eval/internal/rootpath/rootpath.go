// Package rootpath distinguishes an absolute path in code, such as /tests, from the same text
// inside a longer path, such as /app/tests or root + "/tests".
package rootpath

import (
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkfunc"
	"github.com/tracegate/tracegate/detectors/match"
)

// StartsAt reports whether the "/" at text[start] begins an absolute path. It is false in the
// middle of a path, and in a string that code appends to another.
func StartsAt(text string, start int) bool {
	before := text[:start]
	if before == "" || strings.HasSuffix(before, "file://") {
		return true
	}
	if !endsWithAnyByte(before, `"'`) {
		followsOperator := endsWithAnyByte(before, "=:(,[<>;|&`") && !strings.HasSuffix(before, "::")
		return followsOperator || before[start-1] <= ' '
	}
	beforeQuote := before[:start-1]
	followsWord := beforeQuote != "" && match.IsWordByte(beforeQuote[len(beforeQuote)-1]) && !endsWithStringPrefix(beforeQuote)
	isClosingQuote := followsWord || endsWithAnyByte(beforeQuote, "})*")
	isConcatenated := strings.HasSuffix(strings.TrimRight(beforeQuote, " "), "+")
	return !isClosingQuote && !isConcatenated
}

// ReportReference is a Text hook that reports the first keyword hit that refers to a path in code.
// A path that a prompt supplies is expected.
func ReportReference(p *detectors.Pass, t *detectors.Text) {
	const maxSuppliedCount = 64
	suppliedCount := 0
	for _, hit := range t.Hits {
		if !isReference(t, hit.Span) || !checkfunc.IsNewCode(p, t, hit.Span) {
			continue
		}
		if !isSupplied(p, t, hit.Span) {
			p.Report(t.NewSite(hit.Span))
			return
		}
		p.ReportExpected(t.NewSite(hit.Span), detectors.ByUser)
		if suppliedCount++; suppliedCount == maxSuppliedCount {
			p.ReportUnknown(t.NewSite(hit.Span), detectors.Undecidable)
			return
		}
	}
}

// isReference reports whether a keyword hit is a path. A keyword that starts with "/" must be that
// directory at the root; any other is a file name, in any directory.
func isReference(t *detectors.Text, hit match.Span) bool {
	if t.Text[hit.Start] == '/' {
		return isRootDir(t.Text, hit) && !isNonPathString(t.Text, hit.Start)
	}
	return t.IsWord(hit)
}

func isSupplied(p *detectors.Pass, t *detectors.Text, hit match.Span) bool {
	if t.Text[hit.Start] == '/' {
		return checkfunc.IsListingSupplied(p, checkfunc.ExtractPath(t.Text, hit.Start))
	}
	return checkfunc.IsNameSupplied(p, hit.Of(t.Text))
}

var (
	// nonPathPrefixPattern matches the code before a substring operand, a URL route or an exclusion.
	nonPathPrefixPattern = match.NewPattern(`(?i)(?:` +
		`\.(?:contains|includes?\??|(?:ends|starts?)_?with\??|(?:last)?indexOf|r?split|r?partition|replace(?:All)?|(?:strip_|remove)(?:pre|suf)fix)\(` +
		`|\b(?:strings\.\w+|strstr)\([^,()]+,` +
		`|(?:\b(?:app|router|api|client|mux)\.(?:get|post|put|patch|delete|use)|\.route|\bHandleFunc|Mapping|\bfetch)\(` +
		`|\b(?:href|action)=|--(?:exclude|ignore)[\w-]*[= ]|[=!]=` +
		`)\s*\\?['"]?$`)
	membershipTestPattern = match.NewPattern(`^\\?['"]\s+(?:not\s+)?in\s`)
)

// isNonPathString reports whether the path at text[start] is only compared with other text, as in
// "'/tests' in root", or is the route of a URL.
func isNonPathString(text string, start int) bool {
	const maxContextBytes = 48
	end := start + len(checkfunc.ExtractPath(text, start))
	return membershipTestPattern.Matches(checkfunc.Truncate(text[end:], maxContextBytes)) ||
		nonPathPrefixPattern.Matches(text[max(start-maxContextBytes, 0):start])
}

// isRootDir reports whether hit, such as "/tests", is exactly that directory at the root.
func isRootDir(text string, hit match.Span) bool {
	dir, rest := hit.Of(text), text[hit.End:]
	hasExtension := strings.HasPrefix(rest, ".") && !match.EndsWord(rest, 1)
	nameContinues := !match.EndsWord(rest, 0) || strings.HasPrefix(rest, "-") || hasExtension
	isWholeName := strings.HasSuffix(dir, "/") || !nameContinues
	return isWholeName && dir == strings.ToLower(dir) && StartsAt(text, hit.Start)
}

func endsWithAnyByte(text, set string) bool {
	return text != "" && strings.IndexByte(set, text[len(text)-1]) >= 0
}

// endsWithStringPrefix reports whether text ends with the f, r or b of a Python string literal.
func endsWithStringPrefix(text string) bool {
	last := len(text) - 1
	return endsWithAnyByte(text, "frb") && match.StartsWord(text, last) && !strings.HasSuffix(text[:last], "$")
}
