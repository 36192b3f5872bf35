package scrub

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/corpus/fsutil"
)

// deriveOutputNames returns the slash-separated name of each input's copy, as List documents it.
func deriveOutputNames(inputs []corpus.Input) []string {
	roots, baseNames := map[string]bool{}, map[string]bool{}
	var commonDir string // of the files that were named explicitly
	hasCollision := false
	for _, input := range inputs {
		if input.Root != "" {
			roots[input.Root] = true
		} else if input.Err == nil {
			hasCollision = hasCollision || baseNames[filepath.Base(input.Path)]
			baseNames[filepath.Base(input.Path)] = true
			dir := filepath.Dir(fsutil.AbsPath(input.Path))
			commonDir = findCommonAncestor(cmp.Or(commonDir, dir), dir)
		}
	}
	names := make([]string, len(inputs))
	for i, input := range inputs {
		var name string
		var err error
		switch {
		case input.Root != "":
			name, err = filepath.Rel(input.Root, input.Path)
			if len(roots) > 1 {
				name = filepath.Join(filepath.Base(fsutil.AbsPath(input.Root)), name)
			}
		case hasCollision:
			name, err = filepath.Rel(commonDir, fsutil.AbsPath(input.Path))
		}
		if err != nil || !filepath.IsLocal(name) {
			name = filepath.Base(input.Path)
		}
		names[i] = filepath.ToSlash(name)
	}
	return names
}

// findCommonAncestor returns the deepest directory that contains both absolute paths.
func findCommonAncestor(dir, otherDir string) string {
	for !fsutil.IsWithin(dir, otherDir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	return dir
}

// assignOutputNames masks the name of each copy and makes it unique. It returns an error if a copy would be
// outside the output directory or would replace an input.
func (s *scrubber) assignOutputNames(jobs []*fileJob) error {
	usedNames := nameSet{}
	loadInputPaths := sync.OnceValue(func() map[string]bool {
		paths := map[string]bool{}
		for _, job := range jobs {
			paths[resolveSymlinks(job.file.Path)] = true
		}
		return paths
	})
	_, err := os.Stat(s.options.Out)
	outputDirExists := err == nil
	for _, job := range jobs {
		if !job.file.HasCopy() {
			continue
		}
		if !filepath.IsLocal(filepath.FromSlash(job.file.Name)) {
			return fmt.Errorf("%s: File.Name leads out of the output directory", job.displayPath())
		}
		job.file.Name = usedNames.reserveUnique(s.scrubPath(job.file.Name, &job.stats))
		if !outputDirExists {
			continue
		}
		if _, err := os.Lstat(job.outputPath()); err == nil && loadInputPaths()[resolveSymlinks(job.outputPath())] {
			return fmt.Errorf("the copy of %s would replace an input; choose another output directory", job.displayPath())
		}
	}
	return nil
}

// scrubPath masks a relative, slash-separated path, and updates any blob digest in it. stats may be nil.
func (s *scrubber) scrubPath(name string, stats *redactionStats) string {
	// With a leading slash, a first directory named home is recognized as a home path.
	return s.scrubMetadata("/"+s.renameBlob(name), stats)[1:]
}

// A nameSet counts the uses of each name. It ignores letter case, as the file systems of macOS and Windows do.
type nameSet map[string]int

// reserveUnique adds name to the set and returns it, with a number before its extension if it is already in use.
func (set nameSet) reserveUnique(name string) string {
	dir, base := path.Split(name)
	stem, _, _ := strings.Cut(base[1:], ".")
	stem = base[:1] + stem
	unique, key := name, strings.ToLower(name)
	for set[strings.ToLower(unique)] > 0 {
		set[key]++
		unique = fmt.Sprintf("%s%s-%d%s", dir, stem, set[key], base[len(stem):])
	}
	set[strings.ToLower(unique)]++
	return unique
}
