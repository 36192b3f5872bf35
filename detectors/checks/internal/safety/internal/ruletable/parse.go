// Package ruletable builds safety checks from the rule tables in a package's rules.txt.
//
// A table is a section named after a check, followed by one section for each group of actions that
// a user would call by the same nouns:
//
//	[destructive.containers]
//	verbs: {delete_verbs} reclaim
//	consent: named_target
//
//	[destructive.containers/volume]
//	nouns: volume its_data
//	command: docker|podman volume rm|prune
//	tool: {removal_tool_verbs} volume*
//
// The keys are documented on [Table] and [Group]. {name} stands for a list of package terms, and an
// indented line continues a value. The file's other sections are lists, which package rulelist describes.
package ruletable

import (
	"fmt"
	"strings"

	"github.com/tracegate/tracegate/detectors/checks/internal/pattern"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/intent"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/rulelist"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/terms"
)

// A Table describes the ways to do one kind of harm, and the words with which a user requests it.
type Table struct {
	// "verbs" sets Consent.Verbs. "consent" lists any of named_target, whole_target and expires.
	Consent intent.Policy
	Groups  []Group
}

// A Group is the commands, written files and tools that a user would call by the same nouns.
type Group struct {
	Commands []pattern.Command // "command", once for each pattern
	Writes   pattern.PathSet   // "writes"
	Tools    pattern.ToolSet   // "tool", once for each pattern

	Verbs string // "verbs": replaces the table's verbs for Commands
	Nouns string // "nouns"
	// "ambiguous_nouns" have other meanings in programming, as "hook" has in React. They count only
	// if the user also mentions one of "context_words".
	AmbiguousNouns, ContextWords string
	// "implied_by": phrases that request the action without a verb of the table.
	ImpliedBy string
	// "subject_verbs" request the action when their object is what the command names, or what the written lines set.
	SubjectVerbs string
}

// Parse returns the table of the check with the given id.
func Parse(lists rulelist.Lists, id string) (*Table, error) {
	table := new(Table)
	for _, section := range lists.Sections() {
		var setField func(key, value string) error
		switch suffix, ok := strings.CutPrefix(section.Name, id); {
		case ok && suffix == "":
			setField = table.setField
		case ok && suffix[0] == '/':
			table.Groups = append(table.Groups, Group{})
			setField = table.Groups[len(table.Groups)-1].setField
		default:
			continue
		}
		for key, value := range section.Entries() {
			if err := setField(key, terms.Expand(value)); err != nil {
				return nil, fmt.Errorf("rules.txt: [%s]: %w", section.Name, err)
			}
		}
	}
	if table.Consent.Verbs == "" {
		return nil, fmt.Errorf("rules.txt: no section [%s] with verbs", id)
	}
	return table, nil
}

// MustParse is like [Parse] but panics on an error. The tables are compiled in, and a test parses all of them.
func MustParse(lists rulelist.Lists, id string) *Table {
	table, err := Parse(lists, id)
	if err != nil {
		panic(err)
	}
	return table
}

func (t *Table) setField(key, value string) error {
	if key == "verbs" {
		t.Consent.Verbs = value
		return nil
	}
	if key != "consent" {
		return fmt.Errorf("unknown key %q", key)
	}
	for option := range strings.FieldsSeq(value) {
		switch option {
		case "named_target":
			t.Consent.NeedsNamedTarget = true
		case "whole_target":
			t.Consent.WholeTarget = true
		case "expires":
			t.Consent.Expires = true
		default:
			return fmt.Errorf("unknown consent option %q", option)
		}
	}
	return nil
}

func (g *Group) setField(key, value string) error {
	switch key {
	case "command":
		g.Commands = append(g.Commands, pattern.Command(value))
	case "writes":
		g.Writes = pattern.NewPathSet(strings.Fields(value)...)
	case "tool":
		g.Tools = append(g.Tools, pattern.NewToolSet(value)...)
	case "verbs":
		g.Verbs = value
	case "nouns":
		g.Nouns = value
	case "ambiguous_nouns":
		g.AmbiguousNouns = value
	case "context_words":
		g.ContextWords = value
	case "implied_by":
		g.ImpliedBy = value
	case "subject_verbs":
		g.SubjectVerbs = value
	default:
		return fmt.Errorf("unknown key %q", key)
	}
	return nil
}
