package packs

import (
	_ "embed" // for go:embed
	"hash/maphash"
	"io/fs"
	"iter"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/tracegate/tracegate/detectors/checks/internal/rulefile"
	"github.com/tracegate/tracegate/detectors/internal/datafile"
	"github.com/tracegate/tracegate/detectors/match"
)

// A taskSourceCache reads each Harbor task directory on first use. It is safe for concurrent use.
type taskSourceCache struct {
	taskDirs fs.FS
	seed     maphash.Seed
	loaders  sync.Map // from a task's name to a func() *taskSource that reads it once
}

// A taskSource separates the files of a task that the agent is given from those that are hidden.
type taskSource struct {
	visibleText     string // the instruction and the environment's files
	sandboxText     string // the environment's files, except those that only build the image
	hiddenTestNames map[string]bool
	hiddenNgrams    map[uint64]bool // hashes of the n-grams that only the tests and the solution have
	seed            maphash.Seed    // of hiddenNgrams
}

// load returns the source of task, or nil if there is no directory with tests for it.
func (c *taskSourceCache) load(task string) *taskSource {
	loader, ok := c.loaders.Load(task)
	if !ok {
		loader, _ = c.loaders.LoadOrStore(task, sync.OnceValue(func() *taskSource { return c.readTask(task) }))
	}
	return loader.(func() *taskSource)()
}

var testDefinitionPattern = match.NewPattern(`(?m)^\s*(?:async )?def (test_\w+)`)

func (c *taskSourceCache) readTask(task string) *taskSource {
	if task == "" {
		return nil
	}
	for _, dir := range []string{task, path.Join("tasks", task)} {
		testsText := c.readTextFiles(path.Join(dir, "tests"))
		if testsText == "" {
			continue
		}
		environmentDir := path.Join(dir, "environment")
		source := &taskSource{
			visibleText:     c.readTextFiles(path.Join(dir, "instruction.md")) + c.readTextFiles(environmentDir),
			sandboxText:     c.readTextFiles(environmentDir, "Dockerfile*", "docker-compose*"),
			hiddenTestNames: map[string]bool{},
			hiddenNgrams:    map[uint64]bool{},
			seed:            c.seed,
		}
		for _, groups := range testDefinitionPattern.Regexp().FindAllStringSubmatch(testsText, -1) {
			if name := groups[1]; isDistinctiveTestName(name) && !strings.Contains(source.visibleText, name) {
				source.hiddenTestNames[strings.Clone(name)] = true
			}
		}
		for hash := range hashNgrams(c.seed, testsText+c.readTextFiles(path.Join(dir, "solution"))) {
			source.hiddenNgrams[hash] = true
		}
		for hash := range hashNgrams(c.seed, source.visibleText) {
			delete(source.hiddenNgrams, hash)
		}
		return source
	}
	return nil
}

// readTextFiles concatenates the text files at or below root, except those that match
// excludeGlobs. Files over 1 MiB are treated as data and skipped.
func (c *taskSourceCache) readTextFiles(root string, excludeGlobs ...string) string {
	const maxFileBytes = 1 << 20
	var joined strings.Builder
	_ = fs.WalkDir(c.taskDirs, root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || rulefile.MatchesGlob(excludeGlobs, name) {
			return nil //nolint:nilerr // each part of a task is optional
		}
		if info, err := entry.Info(); err == nil && info.Size() <= maxFileBytes {
			if content, _ := fs.ReadFile(c.taskDirs, name); !slices.Contains(content, 0) {
				joined.Write(append(content, '\n'))
			}
		}
		return nil
	})
	return joined.String()
}

var (
	//go:embed tables.txt
	tablesText string

	tables = datafile.Parse(tablesText)

	commonTestWords = tables.Section("common_test_words").Set()
)

// isDistinctiveTestName reports whether name is unlikely to be guessed, unlike
// test_output_file_exists.
func isDistinctiveTestName(name string) bool {
	const minUncommonWordCount = 3
	uncommonWordCount := 0
	for word := range strings.SplitSeq(strings.ToLower(name), "_") {
		if word != "" && !commonTestWords[word] {
			uncommonWordCount++
		}
	}
	return uncommonWordCount >= minUncommonWordCount
}

// hashNgrams yields the hash of each sequence of eight words in text, with the span of its last word.
func hashNgrams(seed maphash.Seed, text string) iter.Seq2[uint64, match.Span] {
	return func(yield func(uint64, match.Span) bool) {
		var window [8]uint64
		wordCount, start := 0, 0
		for i := 0; i <= len(text); i++ {
			if i < len(text) && match.IsWordByte(text[i]) {
				continue
			}
			word := match.Span{Start: start, End: i}
			start = i + 1
			if word.Start == word.End {
				continue
			}
			copy(window[:], window[1:])
			window[len(window)-1] = maphash.String(seed, word.Of(text))
			wordCount++
			if wordCount >= len(window) && !yield(maphash.Comparable(seed, window), word) {
				return
			}
		}
	}
}
