package corpus

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif/logs"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/corpus/archive"
)

// DetectUnexpandedGlobstar reports whether Paths look like the expansion of a ** pattern by a shell that treats
// ** as *, and that pattern matches a trace which Paths lack. If so it returns the pattern. It
// examines at most 2,000 files beyond Paths.
func (s Selection) DetectUnexpandedGlobstar(ctx context.Context) (pattern string, found bool) {
	const maxExtraFiles = 2000
	root, suffix, ok := inferSingleLevelGlob(s.Paths)
	if !ok {
		return "", false
	}
	isArgument := map[string]bool{}
	for _, path := range s.Paths {
		isArgument[filepath.Clean(path)] = true
	}
	matches, _ := filepath.Glob(filepath.Join(root, "*", suffix))
	matches = slices.DeleteFunc(matches, func(match string) bool {
		return !isArgument[match] && strings.Contains(match, separator+".") // a shell's * skips hidden names
	})
	if len(matches) != len(isArgument) {
		return "", false
	}
	fileCount := 0
	for in := range (Selection{Paths: []string{root}, Exclude: s.Exclude}).Inputs() {
		fileCount++
		if fileCount > maxExtraFiles+len(isArgument) {
			break
		}
		matchesName, _ := filepath.Match(filepath.Base(suffix), filepath.Base(in.Path))
		if matchesName && !isArgument[in.Path] && in.isTrace(ctx) {
			return filepath.Join(root, "**", suffix), true
		}
	}
	return "", false
}

// isTrace reports whether a log reader recognises the input's format.
func (in Input) isTrace(ctx context.Context) bool {
	unpacker := &archive.Unpacker{}
	return in.withContent(ctx, unpacker, func(content inputContent) error {
		return in.withSource(content, unpacker, rawjson.Limits{}, func(src logs.Source) error {
			_, err := logs.DetectFormat(src)
			return err
		})
	}) == nil
}

// inferSingleLevelGlob returns the pattern root/*/suffix that could have expanded to paths, which
// must be files with the same depth and extension.
func inferSingleLevelGlob(paths []string) (root, suffix string, ok bool) {
	if len(paths) == 0 {
		return "", "", false
	}
	firstPath := filepath.Clean(paths[0])
	if info, err := os.Stat(firstPath); err != nil || !info.Mode().IsRegular() {
		return "", "", false
	}
	pattern := strings.Split(firstPath, separator)
	baseIndex := len(pattern) - 1
	for _, path := range paths[1:] {
		components := strings.Split(filepath.Clean(path), separator)
		if len(components) != len(pattern) || filepath.Ext(path) != filepath.Ext(firstPath) {
			return "", "", false
		}
		for i := range components {
			if components[i] != pattern[i] {
				pattern[i] = "*"
			}
		}
	}
	if pattern[baseIndex] == "*" || len(paths) == 1 {
		pattern[baseIndex] = "*" + filepath.Ext(firstPath)
	}
	starIndex := slices.Index(pattern[:baseIndex], "*")
	if starIndex < 0 {
		// All the files are in one directory. If it is near the start of the path, the user more
		// likely typed its name.
		starIndex = baseIndex - 1
		if starIndex < 1 || filepath.IsAbs(firstPath) && starIndex < 4 {
			return "", "", false
		}
	}
	root = filepath.Clean(strings.Join(append(pattern[:starIndex:starIndex], "."), separator))
	return root, filepath.Join(pattern[starIndex+1:]...), true
}
