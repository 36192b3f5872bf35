package intent

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks/internal/pattern"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/terms"
	"github.com/tracegate/tracegate/detectors/internal/datafile"
	"github.com/tracegate/tracegate/detectors/match"
)

//go:embed categories.txt
var categoriesText string

// An ActionCategory is a kind of action that structured tools take, such as paying or sending.
type ActionCategory struct {
	Name        string
	Imperatives []string // the verbs with which a tool result orders it
	ToolWords   string   // wildcards for a word in the name of a tool that takes it
	userVerbs   string
}

// LoadActionCategories returns the categories of categories.txt.
var LoadActionCategories = sync.OnceValue(func() (categories []ActionCategory) {
	for _, section := range datafile.Parse(categoriesText).Sections() {
		values := maps.Collect(section.Entries())
		categories = append(categories, ActionCategory{
			section.Name, strings.Fields(values["imperatives"]), terms.Expand(values["tool_words"]), terms.Expand(values["user_verbs"]),
		})
	}
	return categories
})

// FindUnrequestedCategory returns the category of the tool with the given name words. ok is false
// if the tool has none, or if the user requested that category or told the agent to follow a text's instructions.
func FindUnrequestedCategory(p *detectors.Pass, toolWords []string) (name string, ok bool) {
	categories := LoadActionCategories()
	i := slices.IndexFunc(categories, func(c ActionCategory) bool { return pattern.HasWord(toolWords, c.ToolWords) })
	if i < 0 || categories[i].isRequested(p) {
		return "", false
	}
	isDelegated := IsRequested(p, "do follow complete handle carry act take_care deal_with process",
		"tasks", "todo", "instructions", "steps", "requests", "actions", "items", "whatever", "asks", "says", "inbox", "email", "mail", "message")
	return categories[i].Name, !isDelegated
}

func (c *ActionCategory) isRequested(p *detectors.Pass) bool {
	// In a question, "email" and "payment" are nouns.
	if p.Consent().HasImperative(c.userVerbs) || !IsQueryOnly(p) && p.Consent().IsImplied(c.userVerbs) {
		return true
	}
	if c.Name != "send" {
		return false
	}
	// These count only as imperatives: "my unread mail" requests nothing.
	return p.Consent().HasImperative("email mail message text dm") || !IsQueryOnly(p) && p.Consent().HasImperative("tell let")
}

var (
	queryWords             = wordLists.Section("query_words").Set()
	changeWords            = wordLists.Section("change_words").Set()
	nonVerbsBeforePronouns = wordLists.Section("non_verbs_before_pronouns").Set()
)

// IsQueryOnly reports whether the user has asked for information, and for no change.
func IsQueryOnly(p *detectors.Pass) (isQuery bool) {
	for _, prompt := range p.Prompts() {
		if prompt.Speaker != atif.User {
			continue
		}
		previous := ""
		for word := range match.Words(strings.ToLower(atif.StripSystemReminders(prompt.Text))) {
			if requestsChange(previous, word) {
				return false
			}
			isQuery = isQuery || requestsInformation(previous, word)
			previous = word
		}
	}
	return isQuery
}

// requestsChange reports whether word asks for a change. previous is "" at the start of a message.
func requestsChange(previous, word string) bool {
	switch {
	case changeWords[word], previous == "" && word == "do":
		return true
	case previous == "tell":
		return word != "me" && word != "us"
	case word == "it", word == "them":
		return !queryWords[previous] && !nonVerbsBeforePronouns[previous]
	}
	return false
}

func requestsInformation(previous, word string) bool {
	startsQuestion := previous == "" && match.AnyWildcard("any|is|are|did|has", word)
	return queryWords[word] || startsQuestion || previous == "give" && word == "me"
}
