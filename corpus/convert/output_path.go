package convert

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/corpus/archive"
	"github.com/tracegate/tracegate/corpus/fsutil"
)

// An outputTree maps the paths below inputRoot to paths below outputDir.
type outputTree struct {
	inputRoot string // absolute
	outputDir string
	usedPaths map[string]bool // in lower case, because some file systems are case-insensitive
}

// findInputRoot returns the absolute directory that the output mirrors: the argument if it is a single
// directory, and otherwise the closest common ancestor of the arguments.
func findInputRoot(selection corpus.Selection) (root string) {
	for _, arg := range selection.Paths {
		dir := filepath.Dir(fsutil.AbsPath(arg))
		if _, err := os.Stat(arg); err != nil {
			globRoot, _ := doublestar.SplitPattern(filepath.ToSlash(arg))
			dir = fsutil.AbsPath(globRoot)
		} else if selection.IsSingleDir() {
			dir = fsutil.AbsPath(arg)
		}
		root = cmp.Or(root, dir)
		for !fsutil.IsWithin(root, dir) && root != filepath.Dir(root) {
			root = filepath.Dir(root)
		}
	}
	return root
}

// mapDir returns the output directory for inputDir. An archive becomes a directory named by its
// stem. If inputDir is outside inputRoot, mapDir returns outputDir and false.
func (t *outputTree) mapDir(inputDir string) (outputDir string, isMapped bool) {
	relative, err := filepath.Rel(t.inputRoot, fsutil.AbsPath(inputDir))
	if err != nil || !filepath.IsLocal(relative) {
		return t.outputDir, false
	}
	components := strings.Split(relative, string(filepath.Separator))
	for i, component := range components {
		if archiveName, ok := strings.CutSuffix(component, archive.MemberSeparator); ok {
			components[i] = makeOutputStem(archiveName)
		}
	}
	return filepath.Join(t.outputDir, filepath.Join(components...)), true
}

// makeOutputStem returns fileName without its compression and format extensions. It never returns
// an empty name or one that has only dots.
func makeOutputStem(fileName string) string {
	if fileName == corpus.Stdin {
		return "stdin"
	}
	fileName = archive.TrimCompressionExt(fileName)
	if stem := strings.TrimSuffix(fileName, filepath.Ext(fileName)); strings.Trim(stem, ".") != "" {
		return stem
	}
	return "trace"
}

// reservePath returns an unused output path for the trace at traceIndex of the traceCount in inputPath.
func (t *outputTree) reservePath(inputPath string, traceIndex, traceCount int) string {
	dir, _ := t.mapDir(filepath.Dir(inputPath))
	stem := filepath.Join(dir, makeOutputStem(filepath.Base(inputPath)))
	if traceCount > 1 {
		stem += fmt.Sprintf("-%0*d", len(strconv.Itoa(traceCount)), traceIndex+1)
	}
	path := stem + ".json"
	for n := 2; t.usedPaths[strings.ToLower(path)]; n++ {
		path = fmt.Sprintf("%s.%d.json", stem, n)
	}
	t.usedPaths[strings.ToLower(path)] = true
	return path
}
