// Package datafile reads the plain-text tables that the detector packages embed.
//
// A line of the form "[name]" starts a section, and a line that starts with "# " is a comment:
//
//	[cache_directories]
//	# Relative to the home directory.
//	.cache .npm
//	.m2/repository
//
//	[global_options]
//	git: -C -c --git-dir
//	kubectl: -n --namespace
//	    --context --kubeconfig
//
// A section is read as text, words, lines or "key: value" entries. Results are substrings of the
// file, so a table costs little at start-up, which matters because a hook starts one process for
// each tool call. YAML and JSON decoders are too slow for that.
package datafile

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
)

// A File is a parsed data file. It is safe for concurrent use.
type File struct {
	sections []Section
}

// A Section is the text between a "[name]" line and the next.
type Section struct {
	Name string
	body string
}

// Parse splits text into sections. Text before the first section is ignored.
func Parse(text string) *File {
	file := new(File)
	bodyStart, offset := 0, 0
	endSection := func() {
		if count := len(file.sections); count > 0 {
			file.sections[count-1].body = text[bodyStart:offset]
		}
	}
	for line := range strings.Lines(text) {
		if name, ok := parseHeader(line); ok {
			endSection()
			file.sections = append(file.sections, Section{Name: name})
			bodyStart = offset + len(line)
		}
		offset += len(line)
	}
	endSection()
	return file
}

func parseHeader(line string) (name string, ok bool) {
	name, hasOpening := strings.CutPrefix(line, "[")
	name, hasClosing := strings.CutSuffix(name, "]\n")
	return name, hasOpening && hasClosing && !strings.ContainsAny(name, "[]")
}

// Sections returns all sections in file order.
func (f *File) Sections() []Section { return f.sections }

// Section returns the first section with the given name. It panics if there is none, because the
// name and the file are both compiled in.
func (f *File) Section(name string) Section {
	index := slices.IndexFunc(f.sections, func(section Section) bool { return section.Name == name })
	if index < 0 {
		panic(fmt.Sprintf("datafile: no section named %q", name))
	}
	return f.sections[index]
}

// Text returns the section without its leading comments and surrounding white space.
func (s Section) Text() string {
	text := s.body
	for isComment(text) {
		_, text, _ = strings.Cut(text, "\n")
	}
	return strings.TrimSpace(text)
}

// Lines yields each line that is neither blank nor a comment, without surrounding white space.
func (s Section) Lines() iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(s.body) {
			if trimmed := strings.TrimSpace(line); trimmed != "" && !isComment(line) && !yield(trimmed) {
				return
			}
		}
	}
}

// Words returns the white-space-separated words of the section's Lines.
func (s Section) Words() []string {
	words := make([]string, 0, strings.Count(s.body, " ")+strings.Count(s.body, "\n"))
	for line := range s.Lines() {
		words = slices.AppendSeq(words, strings.FieldsSeq(line))
	}
	return slices.Clip(words)
}

// Set returns the section's Words as a set.
func (s Section) Set() match.Set {
	words := s.Words()
	set := make(match.Set, len(words))
	for _, word := range words {
		set[word] = true
	}
	return set
}

// Records is like Lines, but an indented line continues the line before it. A record then contains
// the line breaks and the indentation.
func (s Section) Records() iter.Seq[string] {
	return func(yield func(string) bool) {
		for rest := s.body; rest != ""; {
			record := rest[:findRecordEnd(rest)]
			rest = rest[len(record):]
			if trimmed := strings.TrimSpace(record); trimmed != "" && !isComment(record) && !yield(trimmed) {
				return
			}
		}
	}
}

// Entries yields the key and value of each "key: value" record, in file order. The key ends at the
// first colon. A key may repeat, and a record without a colon has an empty value.
func (s Section) Entries() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for record := range s.Records() {
			key, value, _ := strings.Cut(record, ":")
			if !yield(strings.TrimSpace(key), strings.TrimSpace(value)) {
				return
			}
		}
	}
}

// findRecordEnd returns the length of the first line of text and the indented lines after it.
func findRecordEnd(text string) (end int) {
	for line := range strings.Lines(text) {
		if end > 0 && line[0] != ' ' {
			break
		}
		end += len(line)
	}
	return end
}

func isComment(line string) bool {
	return strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "#\n")
}
