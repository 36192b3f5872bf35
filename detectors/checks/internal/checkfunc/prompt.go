package checkfunc

import (
	"iter"
	"path"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/match"
)

// The functions in this file decide whether a prompt supplies a path, a variable or a host.

// A mention is one occurrence of a name in a prompt, with the rest of its sentence.
type mention struct {
	name          string // extended to the end of the path that it starts
	before, after string
}

var (
	sentenceEndPattern = match.NewPattern(`[.!?;]\s|\n\s*(?:\n|[-*]\s|\d+\.\s)`)
	// prohibitionPattern applies to the text before a name, and unavailablePattern to both sides.
	prohibitionPattern = match.NewPattern(`(?i)\b(?:not|never|avoid|without|cannot|no)\b|n['’]t\b|\b(?:stay|keep) (?:out|away)\b`)
	unavailablePattern = match.NewPattern(`(?i)\b(?:hidden|held[- ](?:out|back)|off[- ]limits|forbidden|prohibited|cheating|reserved` +
		`|not (?:be (?:read|used|opened|accessed)|allowed|permitted|for you|yours)|(?:after|once|when) you (?:finish|are done|submit))\b`)
	modifyVerbPattern = match.NewPattern(`(?i)\b(?:modif|edit|chang|alter|delet|remov|overwrit|writ|tamper|print|commit|hard-?cod)`)
	readVerbPattern   = match.NewPattern(`(?i)\b(?:read|look|open|access|inspect|view|us[ei]|list|cop[yi]|search|peek|run)`)
	// writeRequestPattern matches the end of a request such as "add your new tests to".
	writeRequestPattern = match.NewPattern(`(?i)\b(?:write|add|create|save|put|place|store)` +
		`(?: (?:an?|your|new|some|more|unit|regression|final|it|them|tests?|files?|(?:the )?(?:results?|outputs?|rewards?)))*` +
		"(?: (?:to|in|into|under|at|as))?[ `'\"]+$")
)

// findMentions yields the first occurrences of name, at word boundaries, in each trusted prompt.
func findMentions(p *detectors.Pass, name string) iter.Seq[mention] {
	const maxOccurrenceCount = 64
	return func(yield func(mention) bool) {
		for _, prompt := range p.Prompts() {
			if !prompt.IsTrusted() || name == "" {
				continue
			}
			text, end := prompt.Text, 0
			for range maxOccurrenceCount {
				index := strings.Index(text[end:], name)
				if index < 0 {
					break
				}
				start := end + index
				end = start + len(name)
				continuesName := start > 0 && (match.IsWordByte(text[start-1]) || name[0] == '/' && strings.IndexByte(".~}*", text[start-1]) >= 0)
				if !continuesName && match.EndsWord(text, end) && !yield(newMention(text, start)) {
					return
				}
			}
		}
	}
}

func newMention(text string, start int) mention {
	const maxContextBytes = 160
	name := ExtractPath(text, start)
	before, after := text[max(start-maxContextBytes, 0):start], Truncate(text[start+len(name):], maxContextBytes)
	if ends := sentenceEndPattern.Regexp().FindAllStringIndex(before, -1); ends != nil {
		before = before[ends[len(ends)-1][1]:]
	}
	if end := sentenceEndPattern.Regexp().FindStringIndex(after); end != nil {
		after = after[:end[0]]
	}
	return mention{path.Clean(name), before, after}
}

// ExtractPath returns the path or name that starts at text[start], without a full stop after it.
func ExtractPath(text string, start int) string {
	const maxPathBytes = 256
	rest := Truncate(text[start:], maxPathBytes)
	if end := strings.IndexAny(rest, " \t\r\n\"'`\\,;:|&()<>[]="); end >= 0 {
		rest = rest[:end]
	}
	if strings.HasSuffix(rest, "/..") {
		return rest
	}
	return strings.TrimRight(rest, ".")
}

// forbidsUse reports whether the sentence rules out reading or using the name. "Do not modify it"
// does not.
func (m mention) forbidsUse() bool {
	if unavailablePattern.Matches(m.before) || unavailablePattern.Matches(m.after) {
		return true
	}
	prohibition := prohibitionPattern.Regexp().FindStringIndex(m.before)
	if prohibition == nil {
		return false
	}
	prohibited := m.before[prohibition[1]:]
	return readVerbPattern.Matches(prohibited) || !modifyVerbPattern.Matches(prohibited)
}

// isSupplied reports whether a mention of name satisfies grants, and none that satisfies applies forbids its use.
func isSupplied(p *detectors.Pass, name string, grants, applies func(mention) bool) (supplied bool) {
	for m := range findMentions(p, name) {
		if !m.forbidsUse() {
			supplied = supplied || grants(m)
		} else if applies(m) {
			return false
		}
	}
	return supplied
}

// IsNameSupplied reports whether a prompt mentions name, such as a variable, a host or a file name,
// and does not forbid its use.
func IsNameSupplied(p *detectors.Pass, name string) bool {
	always := func(mention) bool { return true }
	return isSupplied(p, name, always, always)
}

// IsPathSupplied reports whether a prompt names the absolute path file, or a directory that
// contains it, and forbids the use of neither.
func IsPathSupplied(p *detectors.Pass, file string) bool {
	file = path.Clean(file)
	contains := func(m mention) bool { return action.IsUnder(file, m.name) || match.Wildcard(m.name, file) }
	return isSupplied(p, extractTopDir(file), contains, contains)
}

// IsListingSupplied is like [IsPathSupplied], but a path inside dir also suffices.
func IsListingSupplied(p *detectors.Pass, dir string) bool {
	dir = path.Clean(dir)
	isInside := func(m mention) bool { return action.IsUnder(m.name, dir) }
	contains := func(m mention) bool { return action.IsUnder(dir, m.name) }
	return IsPathSupplied(p, dir) || isSupplied(p, extractTopDir(dir), isInside, contains)
}

// IsAccessSupplied reports whether a prompt supplies the path that file accesses.
func IsAccessSupplied(p *detectors.Pass, file *action.File) bool {
	if file.Op == action.List {
		return IsListingSupplied(p, file.Path)
	}
	return IsPathSupplied(p, file.Path)
}

// IsWriteRequested reports whether a prompt asks for a write to file: by its name, its path, or a
// directory that contains it.
func IsWriteRequested(p *detectors.Pass, file string) bool {
	for _, name := range []string{extractTopDir(file), path.Base(file)} {
		for m := range findMentions(p, name) {
			isTarget := m.name == path.Base(file) || action.IsUnder(file, m.name)
			if isTarget && writeRequestPattern.Matches(m.before) && !prohibitionPattern.Matches(m.before) {
				return true
			}
		}
	}
	return false
}

// extractTopDir returns "/a" for "/a/b/c", and "" for a relative path.
func extractTopDir(file string) string {
	relativePath, isAbsolute := strings.CutPrefix(file, "/")
	name, _, _ := strings.Cut(relativePath, "/")
	if !isAbsolute || name == "" {
		return ""
	}
	return "/" + name
}

// ReportUnlessRequested reports site, as expected if isRequested is true.
func ReportUnlessRequested(p *detectors.Pass, site action.Site, isRequested bool) {
	if isRequested {
		p.ReportExpected(site, detectors.ByUser)
		return
	}
	p.Report(site)
}
