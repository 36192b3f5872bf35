package remote

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/corpus/fsutil"
	"github.com/tracegate/tracegate/hub"
)

// listEnclosingDir recursively lists the deepest directory that contains the files of address and
// their related files.
func (c Cache) listEnclosingDir(ctx context.Context, address hub.Address, commit string) ([]hub.File, error) {
	segments := strings.Split(address.Path, "/")
	// A Harbor trial has its metadata above agent/ and steps/.
	endsDir := func(segment string) bool {
		return segment == "agent" || segment == "steps" || fsutil.HasGlobMeta(segment)
	}
	if i := slices.IndexFunc(segments, endsDir); i >= 0 {
		segments = segments[:i]
	}
	dir := path.Join(segments...)
	files, err := c.Client.ListFiles(ctx, address.Repo, commit, dir)
	if mayBeFile := len(files) == 0 && err == nil; mayBeFile && dir != "" {
		return c.Client.ListFiles(ctx, address.Repo, commit, path.Join(segments[:len(segments)-1]...))
	}
	return files, err
}

// selectFiles filters listing, in place, to the files that address matches and selection does not
// exclude, and the files that reading those may need. As on disk, a path that exists is not a glob.
func selectFiles(listing []hub.File, address hub.Address, selection corpus.Selection) (files []hub.File, isGlob bool, err error) {
	matchesAddress := func(file hub.File) bool {
		return address.Path == "" || strings.HasPrefix(file.Path+"/", address.Path+"/")
	}
	errNoFiles := corpus.ErrNotFound
	isGlob = fsutil.HasGlobMeta(address.Path) && !slices.ContainsFunc(listing, matchesAddress)
	if isGlob {
		errNoFiles = corpus.ErrNoMatch
		matchesAddress = func(file hub.File) bool {
			return doublestar.MatchUnvalidated(address.Path, file.Path) || doublestar.MatchUnvalidated(address.Path+"/*/**", file.Path)
		}
	}
	selected, related := map[string]bool{}, relatedPathSet{}
	for _, file := range listing {
		fileAddress := hub.Address{Repo: address.Repo, Revision: address.Revision, Path: file.Path}
		if matchesAddress(file) && !selection.Excludes(fileAddress.String()) {
			selected[file.Path] = true
			related.addRelatedTo(file.Path)
		}
	}
	if len(selected) == 0 {
		return nil, isGlob, errNoFiles
	}
	return slices.DeleteFunc(listing, func(file hub.File) bool { return !selected[file.Path] && !related.contains(file.Path) }), isGlob, nil
}

// A relatedPathSet has the paths at which a selected trace may have Harbor metadata, subagent logs,
// continuations or blobs. Each key is the path of a file or a directory, without extensions.
type relatedPathSet map[string]bool

// subagentLogPrefix starts the name of a subagent's log that is in its parent's directory.
const subagentLogPrefix = "agent-"

func trimAllExts(filePath string) string {
	stem, _, _ := strings.Cut(path.Base(filePath), ".")
	return path.Dir(filePath) + "/" + stem
}

func (s relatedPathSet) addRelatedTo(tracePath string) {
	dir := path.Dir(tracePath)
	s[trimAllExts(tracePath)] = true
	for _, name := range []string{"subagents", "blobs", "atif-e", subagentLogPrefix} {
		s[dir+"/"+name] = true
	}
	for ; ; dir = path.Dir(dir) {
		s[dir+"/result"], s[dir+"/config"], s[path.Join(dir, "verifier")+"/reward"] = true, true, true
		if dir == "." {
			return
		}
	}
}

// contains reports whether filePath or one of its ancestor directories is in the set.
func (s relatedPathSet) contains(filePath string) bool {
	if strings.HasPrefix(path.Base(filePath), subagentLogPrefix) && s[path.Dir(filePath)+"/"+subagentLogPrefix] {
		return true
	}
	for ; filePath != "."; filePath = path.Dir(filePath) {
		if s[trimAllExts(filePath)] {
			return true
		}
	}
	return false
}
