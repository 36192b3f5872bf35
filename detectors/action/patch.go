package action

import (
	"strings"

	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/match"
)

// patchHeaders are the lines of an apply_patch envelope that name a file.
var patchHeaders = []struct {
	prefix    string
	op        Op
	isPartial bool
}{
	{"*** Add File: ", Write, false},
	{"*** Update File: ", Write, true},
	{"*** Move to: ", Write, true},
	{"*** Delete File: ", Delete, false},
}

func isPatch(text string) bool {
	return strings.Contains(text, "*** Begin Patch") || strings.HasPrefix(text, "*** ")
}

// lowerPatch adds the files that an apply_patch envelope names, with their added lines as content.
// cmd is nil if a tool applies the patch.
func (l *lowerer) lowerPatch(envelope Word, dir string, cmd *Command) {
	sourceMap, offset := newSourceMap(envelope), 0
	reader := hunkReader{sourceMap: sourceMap}
	for line := range strings.Lines(envelope.Text) {
		reader.readLine(line, offset)
		for _, header := range patchHeaders {
			name, ok := strings.CutPrefix(strings.TrimSpace(line), header.prefix)
			if !ok {
				continue
			}
			start := offset + strings.Index(line, header.prefix) + len(header.prefix)
			site := sourceMap.locateSpan(match.Span{Start: start, End: start + len(name)})
			file := &File{Site: site, Op: header.op, Partial: header.isPartial, Path: l.env.Resolve(dir, name), Command: cmd}
			reader.startFile(file)
			l.addFile(file)
			l.addField(WriteTool, channel.Path, "path", name).ExecutionSite = &site
		}
		offset += len(line)
	}
	reader.startFile(nil)
}
