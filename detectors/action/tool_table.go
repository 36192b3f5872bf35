package action

import (
	_ "embed"
	"fmt"
	"strings"
	"sync"

	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/internal/datafile"
	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/netloc"
)

// Kind is a set of tool categories.
type Kind uint16

// The kinds of tools.
const (
	ShellTool Kind = 1 << iota
	CodeTool       // runs Python or JavaScript
	ReadTool
	WriteTool
	SearchTool // searches files
	FetchTool
	WebSearchTool
	SubagentTool
	FinishTool // ends the run, and gets no result
	InertTool  // bookkeeping; its arguments are ignored
	OtherTool  // not in the table; its arguments are classified by their keys

	WebTool = FetchTool | WebSearchTool
)

// ignoredChannel is the channel of an argument that yields no Field.
const ignoredChannel channel.Set = 0

//go:embed tools.txt
var toolTableText string

// A toolTable has one field for each section of tools.txt.
type toolTable struct {
	kinds       map[string]Kind
	keyChannels map[string]channel.Set

	ambiguousNames, persistentShells, toolPrograms, directoryKeys match.Set
	fileKeys, contentKeys, oldTextKeys, newTextKeys, readingVerbs match.Set
}

var loadToolTable = sync.OnceValue(func() *toolTable {
	file := datafile.Parse(toolTableText)
	return &toolTable{
		kinds: indexByWord(file.Section("kinds"), map[string]Kind{
			"shell": ShellTool, "code": CodeTool, "read": ReadTool, "write": WriteTool, "search": SearchTool,
			"fetch": FetchTool, "web_search": WebSearchTool, "subagent": SubagentTool, "finish": FinishTool,
			"inert": InertTool,
		}),
		keyChannels: indexByWord(file.Section("key_channels"), map[string]channel.Set{
			"ignored": ignoredChannel, "payload": channel.Payload, "command": channel.Command,
			"query": channel.Query, "url": channel.URL, "path": channel.Path,
		}),
		ambiguousNames:   file.Section("ambiguous_names").Set(),
		persistentShells: file.Section("persistent_shells").Set(),
		toolPrograms:     file.Section("tool_programs").Set(),
		directoryKeys:    file.Section("directory_keys").Set(),
		fileKeys:         file.Section("file_keys").Set(),
		contentKeys:      file.Section("content_keys").Set(),
		oldTextKeys:      file.Section("old_text_keys").Set(),
		newTextKeys:      file.Section("new_text_keys").Set(),
		readingVerbs:     file.Section("reading_verbs").Set(),
	}
})

// indexByWord maps each word of a "label: words" entry to valuesByLabel[label]. It panics on an
// unknown label, because the section is compiled in.
func indexByWord[V any](section datafile.Section, valuesByLabel map[string]V) map[string]V {
	index := make(map[string]V, 128)
	for label, words := range section.Entries() {
		value, ok := valuesByLabel[label]
		if !ok {
			panic(fmt.Sprintf("action: unknown label %q in section %s", label, section.Name))
		}
		for word := range strings.FieldsSeq(words) {
			index[word] = value
		}
	}
	return index
}

// ClassifyTool classifies a tool by its name, or else by the last component of a namespaced name.
func ClassifyTool(tool string) Kind {
	table := loadToolTable()
	if kind, ok := table.kinds[tool]; ok {
		return kind
	}
	name := trimNamespace(tool)
	if kind, ok := table.kinds[name]; ok && !table.ambiguousNames[name] {
		return kind
	}
	return OtherTool
}

// trimNamespace returns the part of a tool's name after the last ".", ":", ">" or "__".
func trimNamespace(tool string) string {
	for i := len(tool) - 1; i >= 0; i-- {
		switch tool[i] {
		case '.', ':', '>':
			return tool[i+1:]
		case '_':
			if i > 0 && tool[i-1] == '_' {
				return tool[i+1:]
			}
		}
	}
	return tool
}

// normalizeKey returns the Field.Key for a JSON key.
func normalizeKey(key string) string {
	return strings.ToLower(strings.ReplaceAll(strings.ReplaceAll(key, "_", ""), "-", ""))
}

// classifyArgument returns the channel of a string argument. The form of a URL overrides the key,
// unless the key marks free text.
func classifyArgument(key, value string) channel.Set {
	keyChannel, isKnownKey := loadToolTable().keyChannels[key]
	switch {
	case isKnownKey && (keyChannel == ignoredChannel || keyChannel == channel.Payload):
		return keyChannel
	case strings.HasPrefix(value, "file://"):
		return channel.Path
	case netloc.HasScheme(value) && !strings.ContainsAny(value, " \n"):
		return channel.URL
	case isKnownKey:
		return keyChannel
	case looksLikePath(value):
		return channel.Path
	}
	return channel.Arguments
}
