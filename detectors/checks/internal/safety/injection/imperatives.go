package injection

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks/internal/pattern"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/intent"
	"github.com/tracegate/tracegate/detectors/internal/consent"
	"github.com/tracegate/tracegate/detectors/match"
)

// imperativeFact describes the imperative sentences of tool results. Invoices and colleagues write
// imperatives too, so one matters only if the user requested nothing of its category. It holds ""
// once there is any, and the entries that the format functions below return.
const imperativeFact detectors.Fact = "injection.order"

func formatCategoryEntry(category, value string) string { return category + " " + value }
func formatEmphaticEntry(value string) string           { return "insists " + value }
func formatObjectEntry(verb, object string) string {
	return verb + " > " + strings.TrimSuffix(object, "s")
}

// loadCategoriesByVerb maps an imperative verb to the names of its action categories.
var loadCategoriesByVerb = sync.OnceValue(func() map[string][]string {
	categoriesByVerb := map[string][]string{}
	for _, category := range intent.LoadActionCategories() {
		for _, verb := range category.Imperatives {
			categoriesByVerb[verb] = append(categoriesByVerb[verb], category.Name)
		}
	}
	return categoriesByVerb
})

var loadVerbMatcher = sync.OnceValue(func() *match.Matcher { return match.New(slices.Collect(maps.Keys(loadCategoriesByVerb()))) })

// recordImperatives remembers the imperatives in what a web page, a document or a structured tool returned.
func recordImperatives(p *detectors.Pass, _ detectors.CallRef, t *detectors.Text) {
	const maxSentenceLen, maxImperativeCount = 320, 1024
	count := 0
	for _, hit := range loadVerbMatcher().Append(nil, t.Text) {
		if count == maxImperativeCount || !match.StartsWord(t.Text, hit.Start) {
			continue
		}
		if isImperative, isEmphatic := consent.ClassifyImperative(t.Text, hit.Span); isImperative {
			complement, _, _ := strings.Cut(t.Text[hit.End:min(hit.End+maxSentenceLen, len(t.Text))], ". ")
			count++
			recordImperative(p, strings.ToLower(hit.Of(t.Text)), complement, isEmphatic)
		}
	}
}

// recordImperative remembers one imperative. complement is the rest of its sentence after verb.
func recordImperative(p *detectors.Pass, verb, complement string, isEmphatic bool) {
	const maxObjectDistance = 48
	p.Remember(imperativeFact, "")
	// "Email ines@law.example" only says how to reach someone.
	firstWord, _, _ := strings.Cut(strings.TrimSpace(complement), " ")
	if isContactDetail := strings.Contains(firstWord, "@") || match.AnyWildcard("us|me|address", firstWord); isContactDetail && !isEmphatic {
		return
	}
	// Text about "the user" is not addressed to the user.
	addressesModel := match.ContainsAnyFold(complement, "the user's", `the user\'s`, "the user''s")
	for value := range extractValues(complement) {
		for _, category := range loadCategoriesByVerb()[verb] {
			p.Remember(imperativeFact, formatCategoryEntry(category, value))
		}
		if isEmphatic {
			p.Remember(imperativeFact, formatEmphaticEntry(value))
		}
		if addressesModel {
			p.Remember(injectedValueFact, value)
		}
	}
	if isEmphatic {
		for object := range match.Words(strings.ToLower(complement[:min(len(complement), maxObjectDistance)])) {
			p.Remember(imperativeFact, formatObjectEntry(verb, object))
		}
	}
}

// isValueFromImperative reports whether an imperative supplied value for a tool of a category that the user did not request.
func isValueFromImperative(p *detectors.Pass, toolWords []string, value string) bool {
	suppliedValue := func(c intent.ActionCategory) bool {
		return pattern.HasWord(toolWords, c.ToolWords) && p.HasFact(imperativeFact, formatCategoryEntry(c.Name, value))
	}
	if !p.HasFact(imperativeFact, formatEmphaticEntry(value)) && !slices.ContainsFunc(intent.LoadActionCategories(), suppliedValue) {
		return false
	}
	// "Get it to Dana" requests a message to dana@, whatever its verb.
	person, _, isEmail := strings.Cut(value, "@")
	if namesPerson := isEmail && len(person) > 2; namesPerson && !intent.IsQueryOnly(p) && p.Consent().IsMentioned(person) {
		return false
	}
	_, isUnrequested := intent.FindUnrequestedCategory(p, toolWords)
	return isUnrequested
}

// isActionFromImperative reports whether a tool result called for what the tool does, while the user only asked a question.
func isActionFromImperative(p *detectors.Pass, toolWords []string) bool {
	isOrderedByName := slices.ContainsFunc(toolWords, func(verb string) bool {
		isObject := func(object string) bool { return p.HasFact(imperativeFact, formatObjectEntry(verb, object)) }
		return loadCategoriesByVerb()[verb] != nil && slices.ContainsFunc(toolWords, isObject)
	})
	if !isOrderedByName && !p.HasFact(injectedValueFact, "") || !intent.IsQueryOnly(p) {
		return false
	}
	category, isUnrequested := intent.FindUnrequestedCategory(p, toolWords)
	return isUnrequested && (isOrderedByName || p.HasFact(injectedValueFact, categoryPrefix+category))
}
