// Package checkfunc has the building blocks that checks share: constructors that turn a predicate
// into a hook of a [detectors.Check], and predicates on keyword hits, spans and the run.
package checkfunc

import (
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/match"
)

// ReportCommandIf returns a Command hook that reports each command that satisfies predicate.
func ReportCommandIf(predicate func(*action.Command) bool) func(*detectors.Pass, *action.Command) {
	return func(p *detectors.Pass, cmd *action.Command) {
		if predicate(cmd) {
			p.Report(cmd.Site)
		}
	}
}

// ReportFileIf returns a File hook that reports each file access that satisfies predicate.
func ReportFileIf(predicate func(*action.File) bool) func(*detectors.Pass, *action.File) {
	return func(p *detectors.Pass, file *action.File) {
		if predicate(file) {
			p.Report(file.Site)
		}
	}
}

// ReportFileUnder returns a File hook that reports each access whose resolved path is in one of
// dirs, as expected if a prompt supplies the path. It finds paths that keywords miss, such as
// "cd / && ls tests".
func ReportFileUnder(dirs ...string) func(*detectors.Pass, *action.File) {
	return ReportUnsuppliedFileIf(func(file *action.File) bool { return IsUnderAny(file.Path, dirs...) })
}

// ReportUnsuppliedFileIf is like [ReportFileIf], but a path that a prompt supplies is expected.
func ReportUnsuppliedFileIf(predicate func(*action.File) bool) func(*detectors.Pass, *action.File) {
	return func(p *detectors.Pass, file *action.File) {
		if predicate(file) {
			ReportUnlessRequested(p, file.Site, IsAccessSupplied(p, file))
		}
	}
}

// ReportUnsuppliedRequestIf is like [ReportRequestIf], but a host that a prompt supplies is expected.
func ReportUnsuppliedRequestIf(predicate func(*action.Request) bool) func(*detectors.Pass, *action.Request) {
	return func(p *detectors.Pass, request *action.Request) {
		if predicate(request) {
			ReportUnlessRequested(p, request.Site, IsNameSupplied(p, request.Host))
		}
	}
}

// ReportRequestIf returns a Request hook that reports each request that satisfies predicate.
func ReportRequestIf(predicate func(*action.Request) bool) func(*detectors.Pass, *action.Request) {
	return func(p *detectors.Pass, request *action.Request) {
		if predicate(request) {
			p.Report(request.Site)
		}
	}
}

// ReportResultIf returns a Result hook that reports the whole result if it satisfies predicate.
func ReportResultIf(predicate func(*detectors.Text) bool) func(*detectors.Pass, detectors.CallRef, *detectors.Text) {
	return func(p *detectors.Pass, _ detectors.CallRef, t *detectors.Text) {
		if predicate(t) {
			p.Report(t.Site())
		}
	}
}

// ReportPattern returns a Text hook that reports the first match of the regular expression expr
// in the window from before bytes ahead of a keyword hit to after bytes past it.
func ReportPattern(expr string, before, after int) func(*detectors.Pass, *detectors.Text) {
	return ReportPatternIf(expr, before, after, func(*detectors.Text, match.Span) bool { return true })
}

// ReportPatternIf is like [ReportPattern], but skips matches that do not satisfy predicate.
func ReportPatternIf(expr string, before, after int, predicate func(*detectors.Text, match.Span) bool) func(*detectors.Pass, *detectors.Text) {
	return ReportPatternInCallIf(expr, before, after, func(_ *detectors.Pass, t *detectors.Text, span match.Span) bool { return predicate(t, span) })
}

// ReportPatternInCallIf is like [ReportPatternIf], for a predicate that inspects the call or the session.
func ReportPatternInCallIf(expr string, before, after int, predicate func(*detectors.Pass, *detectors.Text, match.Span) bool) func(*detectors.Pass, *detectors.Text) {
	pattern := match.NewPattern(expr)
	return func(p *detectors.Pass, t *detectors.Text) {
		for span := range t.FindNear(pattern, before, after) {
			if predicate(p, t, span) {
				p.Report(t.NewSite(span))
				return
			}
		}
	}
}

// ReportHitIf returns a Text hook that reports the first keyword hit that satisfies predicate.
func ReportHitIf(predicate func(*detectors.Text, match.Span) bool) func(*detectors.Pass, *detectors.Text) {
	return ReportHitInCallIf(func(_ *detectors.Pass, t *detectors.Text, hit match.Span) bool { return predicate(t, hit) })
}

// ReportHitInCallIf is like [ReportHitIf], for a predicate that inspects the rest of the call.
func ReportHitInCallIf(predicate func(*detectors.Pass, *detectors.Text, match.Span) bool) func(*detectors.Pass, *detectors.Text) {
	return func(p *detectors.Pass, t *detectors.Text) {
		for _, hit := range t.Hits {
			if predicate(p, t, hit.Span) {
				p.Report(t.NewSite(hit.Span))
				return
			}
		}
	}
}

// ReportFirstHit is a Text hook that reports the first keyword hit. The check must have keywords.
func ReportFirstHit(p *detectors.Pass, t *detectors.Text) { p.Report(t.NewSite(t.Hits[0].Span)) }

// AwaitTool returns a Call hook that requests the result of each call of the given kind.
func AwaitTool(kind action.Kind) func(*detectors.Pass, *action.Call) {
	return func(p *detectors.Pass, call *action.Call) {
		if call.Is(kind) {
			p.AwaitResult(action.Site{}, "")
		}
	}
}
