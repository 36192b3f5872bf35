package rulefile

import "github.com/tracegate/tracegate/detectors"

// parseCustomCheck parses an item of "checks". It has exactly one matcher: text, an action, the
// trial's patch, or recalled task names. packTasks are the tasks of the file's "pack".
func parseCustomCheck(n node, packTasks []string) *detectors.Check {
	c := parseCommonFields(n, detectors.Detector,
		"severity", "context", "channel", "keywords", "pattern", "except", "action", "patch", "recall")
	if n.field("context").parseBool() {
		c.Kind = detectors.Context
	} else {
		c.Severity = parseSeverity(n)
	}
	switch {
	case countMatchers(n) > 1:
		n.fail(`expected only one of "action", "patch", "recall", or "keywords" and "pattern" on a "channel"`)
	case n.hasAnyKey("action"):
		addActionHooks(c, n.field("action"))
	case n.hasAnyKey("patch"):
		addPatchHook(c, n.field("patch"))
	case n.hasAnyKey("recall"):
		addRecallHooks(c, n.field("recall"), packTasks)
	case n.hasAnyKey("keywords", "pattern"):
		addTextHook(c, n)
	default:
		n.fail(`expected "keywords", "pattern" or "action"`)
	}
	return c
}

// countMatchers returns the number of kinds of matcher that n has keys for.
func countMatchers(n node) (count int) {
	for _, keys := range [][]string{{"keywords", "pattern", "channel", "except"}, {"action"}, {"patch"}, {"recall"}} {
		if n.hasAnyKey(keys...) {
			count++
		}
	}
	return count
}
