package action

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/match"
)

// inferOperation sets the operation that an unlisted tool's name or arguments imply, as for
// remove_directory or move_file. key is the argument that names file.
func (t *toolLowerer) inferOperation(file *File, key string) {
	name := strings.ToLower(t.baseName)
	switch {
	case !match.ContainsAny(name, "file", "dir", "folder", "path") && !isOneOf(name, "delete", "remove", "rm", "move"):
		t.inferOperationFromArguments(file, key)
	case match.ContainsAny(name, "delete", "remove", "rm"):
		file.Op, file.Recursive = Delete, true
	case match.ContainsAny(name, "move", "rename", "copy") && strings.HasPrefix(key, "dest"),
		match.ContainsAny(name, "write", "append", "edit", "save", "create_file", "insert"):
		t.describeEdit(file)
	case match.ContainsAny(name, "move", "rename"):
		file.Op, file.Recursive, file.Moved = Delete, true, true
	case match.ContainsAny(name, "read", "get", "open", "view", "copy", "upload"):
		file.Op = Read
	default:
		t.inferOperationFromArguments(file, key)
	}
}

// inferOperationFromArguments sets a write if the tool has a file's path with content or edits, and
// a read if it has only a path and a reading verb.
func (t *toolLowerer) inferOperationFromArguments(file *File, key string) {
	table := loadToolTable()
	if !table.fileKeys[key] || t.use.Arguments.First("repo", "owner", "bucket", "url", "channel", "method").Exists() {
		return
	}
	edited := *file
	t.describeEdit(&edited)
	isReadingVerb := func(word string) bool { return table.readingVerbs[word] }
	switch {
	case edited.Content != nil || len(edited.Edits) > 0:
		*file = edited
	case slices.ContainsFunc(t.use.NameWords, isReadingVerb), isReadingVerb(t.use.Arguments.Get("command").Str()):
		file.Op = Read
	}
}

// describeEdit sets the operation and the content of file from a write tool's arguments.
func (t *toolLowerer) describeEdit(file *File) {
	if strings.HasPrefix(t.baseName, "delete") {
		file.Op, file.Recursive = Delete, t.use.Arguments.Get("recursive").Bool()
		return
	}
	file.Op, file.Partial = Write, true
	table, args := loadToolTable(), t.use.Arguments
	for _, field := range t.use.Fields {
		if field.Channel != channel.Path && (table.contentKeys[field.Key] || table.newTextKeys[field.Key]) {
			file.Content, file.Partial = new(field.toWord()), table.newTextKeys[field.Key]
		}
	}
	file.Edits = t.listEdits(args)
	if len(file.Edits) > 0 {
		last := &file.Edits[len(file.Edits)-1]
		file.Partial, file.ReplacedText = true, last.Old
		return
	}
	if file.Content == nil {
		return
	}
	verbs := strings.ToLower(t.baseName + " " + args.First("command", "mode", "action").Str())
	switch lineCount, err := strconv.Atoi(args.Get("insert_line").Raw()); {
	case err == nil && strings.Contains(verbs, "insert"):
		file.Edits = []Edit{newInsertEdit(lineCount, *file.Content)}
	case strings.Contains(verbs, "append"), args.Get("append").Bool():
		file.Edits = []Edit{newAppendEdit(*file.Content)}
	case strings.Contains(verbs, "insert"), args.First("start_line", "startLine", "line_start").Exists():
		file.Edits = []Edit{{New: *file.Content}}
	}
	file.Partial = file.Partial || len(file.Edits) > 0
}

// listEdits returns the replacements in a tool's arguments: a pair of old and new text, a list of
// such pairs, or a text of SEARCH and REPLACE blocks.
func (t *toolLowerer) listEdits(args rawjson.Value) []Edit {
	edits := t.appendReplacement(nil, args)
	for key, value := range args.Members() {
		if value.Kind() == rawjson.Array {
			for _, item := range value.Items() {
				edits = t.appendReplacement(edits, item)
			}
		} else if isOneOf(key.Str(), "diff", "patch", "edits") {
			edits = appendSearchBlocks(edits, t.locateText(value.Str()))
		}
	}
	return edits
}

// appendReplacement appends the edit that object describes, if it has both old and new text.
func (t *toolLowerer) appendReplacement(edits []Edit, object rawjson.Value) []Edit {
	table := loadToolTable()
	var old, replacement rawjson.Value
	for key, value := range object.Members() {
		switch name := normalizeKey(key.Str()); {
		case value.Kind() != rawjson.String:
		case table.oldTextKeys[name]:
			old = value
		case table.newTextKeys[name]:
			replacement = value
		}
	}
	if !old.Exists() || !replacement.Exists() || old.Str() == "" {
		return edits
	}
	if object.First("replace_all", "replaceAll").Bool() {
		return append(edits, newReplaceAllEdit(old.Str(), t.locateText(replacement.Str())))
	}
	return append(edits, Edit{Old: old.Str(), New: t.locateText(replacement.Str())})
}

// locateText returns the argument that equals text. Its site is empty unless it is among the first 256.
func (t *toolLowerer) locateText(text string) Word {
	const maxFieldCount = 256
	for _, field := range t.use.Fields[:min(len(t.use.Fields), maxFieldCount)] {
		if field.Text == text {
			return field.toWord()
		}
	}
	return Word{Text: text}
}

// appendSearchBlocks appends an edit for each block of the form "<<<<<<< SEARCH", old text,
// "=======", new text, ">>>>>>> REPLACE".
func appendSearchBlocks(edits []Edit, blocks Word) []Edit {
	for _, rest, found := strings.Cut(blocks.Text, " SEARCH\n"); found; _, rest, found = strings.Cut(rest, " SEARCH\n") {
		var block string
		block, rest, _ = strings.Cut(rest, " REPLACE")
		if old, replacement, ok := strings.Cut(block, "=======\n"); ok {
			edits = append(edits, Edit{Old: old, New: blocks.withText(strings.TrimRight(replacement, ">+"))})
		}
	}
	return edits
}
