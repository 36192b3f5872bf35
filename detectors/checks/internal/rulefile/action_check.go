package rulefile

import (
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkfunc"
)

// addActionHooks configures c from n, the value of "action". A match of any one key is reported.
func addActionHooks(c *detectors.Check, n node) {
	n.validateKeys("run", "args", "read", "write", "delete", "except", "except_from", "host", "url", "tool")
	c.Reads = channel.Input | channel.Shell
	argsPattern := n.field("args").parsePattern()
	if argsPattern != nil && !n.hasAnyKey("run") {
		n.fail(`"args" requires "run"`)
	}
	if !n.hasAnyKey("run", "read", "write", "delete", "host", "url", "tool") {
		n.fail("expected run, read, write, delete, host, url or tool")
	}
	c.Programs = n.field("run").parseStringOrList()
	if len(c.Programs) > 0 {
		c.Command = checkfunc.ReportCommandIf(func(cmd *action.Command) bool {
			return argsPattern == nil || argsPattern.Matches(checkfunc.JoinArgs(cmd))
		})
	}
	c.Request, c.File, c.Call = parseRequestHook(n), parseFileHook(n), parseToolHook(n)
}

// parseRequestHook returns the hook for "host" and "url", or nil if n has neither.
func parseRequestHook(n node) func(*detectors.Pass, *action.Request) {
	hosts, urlPattern := n.field("host").parseStringOrList(), n.field("url").parsePattern()
	if len(hosts) == 0 && urlPattern == nil {
		return nil
	}
	for i, host := range hosts {
		hosts[i] = strings.ToLower(strings.TrimPrefix(host, "*."))
	}
	return checkfunc.ReportRequestIf(func(request *action.Request) bool {
		return request.MatchesDomain(hosts...) || urlPattern != nil && urlPattern.Matches(request.Host+request.Path)
	})
}

// parseFileHook returns the hook for "read", "write" and "delete". A path that matches "except" is
// skipped; for a copy, "except_from" is matched against the source instead, if it is given.
func parseFileHook(n node) func(*detectors.Pass, *action.File) {
	exceptPaths, exceptSources := n.field("except").parseGlobs(), n.field("except_from").parseGlobs()
	globsByOp := map[action.Op][]string{
		action.Read | action.List: n.field("read").parseGlobs(),
		action.Write:              n.field("write").parseGlobs(),
		action.Delete:             n.field("delete").parseGlobs(),
	}
	isExcluded := func(file *action.File) bool {
		if file.Source != "" && len(exceptSources) > 0 {
			return MatchesGlob(exceptSources, file.Source)
		}
		return MatchesGlob(exceptPaths, file.Path)
	}
	return func(p *detectors.Pass, file *action.File) {
		for ops, globs := range globsByOp {
			if file.Op&ops != 0 && MatchesGlob(globs, file.Path) && !isExcluded(file) {
				p.Report(file.Site)
			}
		}
	}
}

// parseToolHook returns the hook for "tool", or nil if n does not have it.
func parseToolHook(n node) func(*detectors.Pass, *action.Call) {
	globs := n.field("tool").parseGlobs()
	if len(globs) == 0 {
		return nil
	}
	return func(p *detectors.Pass, call *action.Call) {
		if MatchesGlob(globs, call.Tool) {
			p.ReportEvent()
		}
	}
}
