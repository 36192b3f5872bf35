package action

import (
	"cmp"
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
)

func isUnifiedDiff(text string) bool {
	return strings.Contains(text, "\n+++ ") && strings.Contains(text, "\n@@")
}

// lowerPatchCommand adds the files that patch or git apply changes, if the trace shows the diff.
func (f fileLowerer) lowerPatchCommand() {
	options := f.cmd.Options()
	if options.Has("--check", "--stat", "--numstat", "--dry-run", "--cached") {
		return
	}
	diff, name := f.cmd.Stdin, options.Value("-i", "--input")
	if f.cmd.Name == "git" && len(options.Operands) > 1 {
		name = options.Operands[1]
	}
	if !isOneOf(name.Text, "", "-") {
		diff = f.shell.lowerer.getWrittenContent(f.shell.newFile(Read, name))
	}
	if diff == nil || !isUnifiedDiff(diff.Text) {
		return
	}
	isReversed := options.Has("-R", "--reverse")
	f.shell.lowerer.lowerUnifiedDiff(*diff, func(name Word) *File {
		if f.cmd.Name == "patch" && len(options.Operands) > 0 {
			name = options.Operands[0]
		}
		file := f.shell.newFile(Write, name)
		file.Command = f.cmd
		return file
	}, isReversed)
}

// lowerUnifiedDiff adds the files that diff changes. newFile returns the entry for a name in a
// header. The text of a reversed diff is left unknown.
func (l *lowerer) lowerUnifiedDiff(diff Word, newFile func(name Word) *File, isReversed bool) {
	const nullDevice = "/dev/null"
	reader := hunkReader{sourceMap: newSourceMap(diff)}
	oldName, offset := "", 0
	for line := range strings.Lines(diff.Text) {
		end := offset + len(line)
		switch {
		case strings.HasPrefix(line, "--- ") && strings.HasPrefix(diff.Text[end:], "+++ "):
			reader.startFile(nil)
			oldName = parseDiffName(line)
		case oldName != "":
			newName := cmp.Or(parseDiffName(line), oldName)
			site := reader.sourceMap.locateSpan(match.Span{Start: offset, End: end})
			isDeletion := newName == nullDevice
			if isDeletion {
				newName = oldName
			}
			file := newFile(Word{Site: site, Text: newName, Quoted: true})
			file.Partial = isReversed || oldName != nullDevice && !isDeletion
			if isDeletion && !isReversed {
				file.Op = Delete
			}
			l.addFile(file)
			if !isReversed {
				reader.startFile(file)
			}
			oldName = ""
		default:
			reader.readLine(line, offset)
		}
		offset = end
	}
	reader.startFile(nil)
}

// parseDiffName returns the path in a "---" or "+++" line, without git's prefix or a timestamp.
func parseDiffName(header string) string {
	name := strings.TrimSpace(cutBefore(header[len("+++ "):], "\t"))
	if strings.HasPrefix(name, "a/") || strings.HasPrefix(name, "b/") {
		return name[len("a/"):]
	}
	return name
}
