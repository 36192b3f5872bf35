package scrub

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/tracegate/tracegate/corpus/fsutil"
)

// resolveSymlinks returns the absolute form of name, with the symbolic links in its existing part resolved.
func resolveSymlinks(name string) string {
	name = fsutil.AbsPath(name)
	if target, err := filepath.EvalSymlinks(name); err == nil || name == filepath.Dir(name) {
		return target
	}
	return filepath.Join(resolveSymlinks(filepath.Dir(name)), filepath.Base(name))
}

// An externalLinkCache stores the result of findExternalLink for each root and directory.
type externalLinkCache map[[2]string]string

// findExternalLink returns the first symbolic link on the path from root to name whose target is outside
// root, or "".
func (cache externalLinkCache) findExternalLink(root, name string) string {
	dir := filepath.Dir(name)
	if filepath.Clean(name) == filepath.Clean(root) || dir == name {
		return ""
	}
	key := [2]string{root, dir}
	link, ok := cache[key]
	if !ok {
		link = cache.findExternalLink(root, dir)
		cache[key] = link
	}
	if link != "" {
		return link
	}
	if info, err := os.Lstat(name); err == nil && info.Mode()&os.ModeSymlink != 0 {
		if target, err := filepath.EvalSymlinks(fsutil.AbsPath(name)); err != nil || !fsutil.IsWithin(resolveSymlinks(root), target) {
			return name
		}
	}
	return ""
}

// validateOutputDir returns an error if outputDir is a file or is inside an input directory.
func validateOutputDir(files []File, outputDir string) error {
	if outputDir == "" {
		return nil
	}
	if info, err := os.Stat(outputDir); err == nil && !info.IsDir() {
		return fmt.Errorf("the output directory %s is a file", outputDir)
	}
	resolvedDir, checked := resolveSymlinks(outputDir), map[string]bool{"": true}
	for _, file := range files {
		if !checked[file.InputDir] && fsutil.IsWithin(resolveSymlinks(file.InputDir), resolvedDir) {
			return fmt.Errorf("%s is inside the input %s; choose an output directory outside it", outputDir, file.InputDir)
		}
		checked[file.InputDir] = true
	}
	return nil
}
