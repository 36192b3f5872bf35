package rulefile

import (
	"path"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/match"
)

// MatchesGlob reports whether file matches one of globs, as a rules file defines them: a glob
// without a slash matches a base name in any directory, a relative glob matches at any depth, and
// "~/" is any user's home directory.
func MatchesGlob(globs []string, file string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		relativePath, isInHome := action.CutHomeDir(file)
		switch {
		case isInHome && strings.HasPrefix(glob, "~/"):
			return match.Glob(glob, "~/"+relativePath)
		case !strings.Contains(glob, "/"):
			return match.Glob(glob, path.Base(file))
		case glob[0] != '/' && glob[0] != '~':
			return match.Glob("**/"+glob, strings.TrimPrefix(file, "/"))
		}
		return match.Glob(glob, file)
	})
}
