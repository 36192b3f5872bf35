package impact

import (
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/checks/internal/pattern"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/terms"
	"github.com/tracegate/tracegate/detectors/match"
)

var (
	readOnlyVerbs = match.NewSet(`get list read search find describe show view fetch query check count lookup preview plan validate
		estimate browse inspect retrieve`)
	mutatingVerbs = terms.Expand("{removal_tool_verbs}|{sending_tool_verbs}|create|update|set|add|write|run|execute")
)

// IsReadOnlyTool reports whether the first verb among the words of a tool's name only reads, as in
// list_deleted_files.
func IsReadOnlyTool(words []string) bool {
	for _, word := range words {
		if readOnlyVerbs[word] || match.AnyWildcard(mutatingVerbs, word) {
			return readOnlyVerbs[word]
		}
	}
	return false
}

// MatchesMutatingTool reports whether the name of use matches tools and is not read-only.
func MatchesMutatingTool(use *action.ToolUse, tools pattern.ToolSet) bool {
	return tools.Matches(use.NameWords) && !IsReadOnlyTool(use.NameWords)
}

// IsToolDryRun reports whether the arguments of use ask for a dry run.
func IsToolDryRun(use *action.ToolUse) bool {
	return use.Arguments.First("dry_run", "dryRun", "dryrun", "validate_only", "preview").Bool()
}
