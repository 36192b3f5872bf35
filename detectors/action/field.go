package action

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/match"
)

// A Field is one string of a call's arguments, or a script that they run.
type Field struct {
	Channel channel.Set
	Key     string // the nearest JSON key, in lower case and without "_" and "-"
	Text    string
	Kind    Kind // of the tool that receives the string
	Index   int  // in Call.Fields

	// ExecutionSite is set for text that is not in the arguments, such as a script that was written
	// earlier. It locates the command that runs the text.
	ExecutionSite *Site

	regions []region
}

// A Role says whether a part of a command line is executed or is only data.
type Role uint8

// The roles.
const (
	RoleExecuted Role = iota // any text that has none of the other roles
	RoleComment              // a shell comment
	RolePrinted              // an argument of echo, or a commit message
	RoleSaved                // a heredoc or an argument of echo that is written to a file
	RolePattern              // a search pattern, as for grep
)

// A region is a span of a field's text with its role.
type region struct {
	span match.Span
	role Role
}

// maxRegions bounds the cost of [Field.RoleAt]. Text beyond it counts as executed.
const maxRegions = 1024

// RoleAt returns the role of the innermost region that contains span, so a command substitution
// in an argument of echo counts as executed.
func (f *Field) RoleAt(span match.Span) Role {
	role, minLength := RoleExecuted, len(f.Text)+1
	for _, r := range f.regions {
		if length := r.span.End - r.span.Start; r.span.Contains(span) && length <= minLength {
			role, minLength = r.role, length
		}
	}
	return role
}

// Site returns the location of the whole field.
func (f *Field) Site() Site { return Site{f, match.Span{End: len(f.Text)}} }

func (f *Field) toWord() Word { return Word{Site: f.Site(), Text: f.Text, Quoted: true} }

// A Site is a location in a call's arguments.
type Site struct {
	Field *Field
	match.Span
}

// A sourceMap converts offsets in nested text, such as the argument of sh -c, to sites.
type sourceMap struct {
	outer Site // the word that contains the text
	start int  // the text's offset in the field, or -1 if it does not occur there verbatim
}

func newSourceMap(source Word) sourceMap {
	if source.Field == nil {
		return sourceMap{start: -1}
	}
	if offset := strings.Index(source.Of(source.Field.Text), source.Text); offset >= 0 {
		return sourceMap{outer: source.Site, start: source.Start + offset}
	}
	return sourceMap{outer: source.Site, start: -1}
}

func (m sourceMap) isVerbatim() bool { return m.start >= 0 }

// locateSpan returns the site of span, or that of the whole text if the text is not verbatim.
func (m sourceMap) locateSpan(span match.Span) Site {
	if !m.isVerbatim() {
		return m.outer
	}
	end := min(m.start+span.End, m.outer.End)
	return Site{m.outer.Field, match.Span{Start: min(m.start+span.Start, end), End: end}}
}

func (m sourceMap) locateNode(node syntax.Node) Site {
	return m.locateSpan(match.Span{Start: int(node.Pos().Offset()), End: int(node.End().Offset())})
}

// setRole records the role of site, if site is in verbatim text of this map's field.
func (m sourceMap) setRole(site Site, role Role) {
	field := site.Field
	if !m.isVerbatim() || field != m.outer.Field {
		return
	}
	if len(field.regions) < maxRegions || role == RoleExecuted {
		field.regions = append(field.regions, region{site.Span, role})
	}
}
