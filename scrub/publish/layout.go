package publish

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/corpus/parallel"
	"github.com/tracegate/tracegate/hub"
)

// assignRepoPaths sets the dataset path, size and hashes of each copy.
func (p *Plan) assignRepoPaths(ctx context.Context) error {
	requestedPaths := make([]string, len(p.Copies))
	for i, c := range p.Copies {
		requestedPaths[i] = path.Join(p.options.RepoDir, c.stagedName)
	}
	l := repoLayout{published: buildDirTree(slices.Collect(maps.Keys(p.published))), requested: buildDirTree(requestedPaths), isFullByDir: map[string]bool{}}
	for _, c := range p.Copies {
		c.Path = l.resolvePath(p.options.RepoDir, c.stagedName)
	}
	return parallel.Map(ctx, slices.Values(p.Copies), p.options.Scrub.Jobs, func(_ context.Context, c *Copy) (err error) {
		c.upload, err = p.newUpload(path.Join(p.options.RepoDir, c.Path), p.buildStagingPath(copiesDir, c.stagedName))
		c.Size, c.SHA256 = c.upload.Size, c.upload.SHA256
		return err
	}, func(err error) error { return err })
}

func (p *Plan) newUpload(repoPath, source string) (hub.Upload, error) {
	upload, err := hub.NewUpload(repoPath, source)
	upload.PreviousHash = p.published[repoPath].Hash
	return upload, err
}

// A dirTree maps each directory to the names in it. The root is ".".
type dirTree map[string]map[string]bool

func buildDirTree(paths []string) dirTree {
	tree := dirTree{}
	for _, name := range paths {
		for ; name != "."; name = path.Dir(name) {
			if tree[path.Dir(name)] == nil {
				tree[path.Dir(name)] = map[string]bool{}
			}
			tree[path.Dir(name)][path.Base(name)] = true
		}
	}
	return tree
}

// maxDirEntries leaves room for the 256 bucket directories under the Hub's limit of 10,000 entries
// in a directory.
const maxDirEntries = 9000

// A repoLayout moves the new entries of a full directory into buckets. Published files never move.
type repoLayout struct {
	published, requested dirTree
	isFullByDir          map[string]bool // by requested directory
}

// resolvePath returns the path, relative to repoDir, of the file whose requested path there is
// name.
func (l repoLayout) resolvePath(repoDir, name string) string {
	requestedDir, resolved := path.Join(".", repoDir), ""
	for entry := range strings.SplitSeq(name, "/") {
		dir, bucket := path.Join(".", repoDir, resolved), selectBucket(entry)
		isInBucket := l.published[path.Join(dir, bucket)][entry]
		if !l.published[dir][entry] && (isInBucket || l.isDirFull(requestedDir, dir)) {
			resolved = path.Join(resolved, bucket)
		}
		requestedDir, resolved = path.Join(requestedDir, entry), path.Join(resolved, entry)
	}
	return resolved
}

// isDirFull reports whether dir, the resolved form of requestedDir, would exceed maxDirEntries.
func (l repoLayout) isDirFull(requestedDir, dir string) bool {
	isFull, ok := l.isFullByDir[requestedDir]
	if !ok {
		entryCount := len(l.published[dir])
		for name := range l.requested[requestedDir] {
			if !l.published[dir][name] {
				entryCount++
			}
		}
		isFull = entryCount > maxDirEntries
		l.isFullByDir[requestedDir] = isFull
	}
	return isFull
}

// selectBucket returns the bucket directory for name. It hashes the name up to its first dot, which
// a session shares with its subagents and continuations.
func selectBucket(name string) string {
	stem, _, _ := strings.Cut(name, ".")
	return fmt.Sprintf("part-%02x", sha256.Sum256([]byte(stem))[0])
}
