package checkfunc

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/match"
)

// IsKeyword reports whether the text of hit equals one of keywords, ignoring case.
func IsKeyword(t *detectors.Text, hit match.Span, keywords ...string) bool {
	return slices.ContainsFunc(keywords, func(keyword string) bool { return strings.EqualFold(keyword, hit.Of(t.Text)) })
}

// FindFirstHit returns the first hit in t that is one of keywords.
func FindFirstHit(t *detectors.Text, keywords []string) (match.Span, bool) {
	for _, hit := range t.Hits {
		if IsKeyword(t, hit.Span, keywords...) {
			return hit.Span, true
		}
	}
	return match.Span{}, false
}

// IsExecuted reports whether span is in code that runs: not in a comment, a search pattern, or
// text that is only printed or saved.
func IsExecuted(t *detectors.Text, span match.Span) bool {
	return t.RoleAt(span) == action.RoleExecuted
}

// IsWrittenPath reports whether span is in the path of a file that the current call writes.
func IsWrittenPath(p *detectors.Pass, t *detectors.Text, span match.Span) bool {
	return isPathOfOp(p, t, span, action.Write)
}

// IsListedPath reports whether span is in a path that the current call only lists, as ls, stat and
// file do.
func IsListedPath(p *detectors.Pass, t *detectors.Text, span match.Span) bool {
	return isPathOfOp(p, t, span, action.List)
}

func isPathOfOp(p *detectors.Pass, t *detectors.Text, span match.Span, op action.Op) bool {
	return slices.ContainsFunc(p.Call().Files, func(file *action.File) bool {
		return file.Op == op && file.Field == t.Field && file.Contains(span)
	})
}
