package task

import (
	"iter"
	"path"
	"strings"

	"github.com/tracegate/tracegate/detectors"
)

// maxPathDepth limits the components of a path that are compared with the task's paths.
const maxPathDepth = 12

// hasPathFact reports whether fact has filePath, or a relative path that it ends with.
func hasPathFact(p *detectors.Pass, fact detectors.Fact, filePath string) bool {
	filePath = strings.ToLower(filePath)
	end := len(filePath)
	for range maxPathDepth {
		if end = strings.LastIndexByte(filePath[:end], '/'); end < 0 {
			break
		}
		if p.HasFact(fact, filePath[end+1:]) {
			return true
		}
	}
	return p.HasFact(fact, filePath)
}

// iterateAncestors yields the directories above filePath, innermost first.
func iterateAncestors(filePath string) iter.Seq[string] {
	return func(yield func(string) bool) {
		dir := path.Dir(filePath)
		for depth := 0; depth < maxPathDepth && len(dir) > 1 && yield(dir); depth++ {
			dir = path.Dir(dir)
		}
	}
}

// parsePath returns the path that a word denotes, without a trailing wildcard or slash. ok is false
// unless the word has an extension, or starts or ends with a slash.
func parsePath(word string) (filePath string, ok bool) {
	if !hasPathPunctuation(word) {
		return word, word == "makefile" || word == "dockerfile"
	}
	filePath = strings.TrimRight(strings.TrimPrefix(word, "./"), "/*")
	extension := path.Ext(filePath)
	hasExtension := len(extension) > 1 && extension[1] >= 'a' && filePath != "e.g" && filePath != "i.e"
	return filePath, filePath != "" && (hasExtension || word[0] == '/' || filePath != word)
}

// hasPathPunctuation reports whether word has a period or a slash. On short words a loop is faster than [strings.ContainsAny].
func hasPathPunctuation(word string) bool {
	for i := range len(word) {
		if word[i] == '.' || word[i] == '/' {
			return true
		}
	}
	return false
}
