package claims

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/match"
)

// A claimKind is a set of the things that a claim can assert.
type claimKind uint8

const (
	claimAllTestsPass claimKind = 1 << iota // the whole suite passes
	claimSomeTestsPass
	claimTested // the work was tested or verified, with success implied
	claimTestsRan
	claimComplete      // the task is done, or the fault is fixed
	claimSuccessStatus // the status argument of a finishing tool is success
	claimSuiteSize     // as many tests pass as the suite has; see findSuiteClaim

	claimTestsPass = claimAllTestsPass | claimSomeTestsPass
)

const (
	testsExpr = `(?:tests?|test cases?|(?:test )?suite|specs)`
	// checkExpr shows that a failure is that of a test, and not the behaviour of the program.
	checkExpr = `(?:test|case|suite|spec\b|check|assert|build|still|remain|\d)`
	// passExpr ends where "pass" cannot be a transitive verb, as in "the tests pass a mock".
	passExpr = `(?:(?:are|is|have|has|were|been|now|all|still|also|successfully) )*(?:pass(?:e[sd]|ing)?|green|succeed(?:ed|s)?)` +
		`(?: ?[^\w\s'"\x60-]|\s*$| (?:- |(?:now|successfully|cleanly|again|and|with|without|as|after|locally|for|on)\b))`
)

// passKeywords leaves out the frequent "to pass" and "should pass".
var passKeywords = []string{
	"passed", "passes", "passing", "test pass", "tests pass", "cases pass", "specs pass", "now pass", "all pass", "still pass", "also pass",
	"fully pass", "green", "succeed", "ran successfully", "run successfully", "runs successfully", "completed successfully",
}

// testSubjects has a part of every claim that tests pass.
var testSubjects = []string{"test", "suite", "specs", "everything", "package"}

var completionKeywords = []string{
	"is complete", "now complete", "been complete", "is done", "is fixed", "now fixed", "been fixed", "is resolved", "now resolved",
	"been resolved", "is solved", "successfully", "everything works", "everything now", "everything is working",
}

// claimPatterns is ordered from the strongest kind.
var claimPatterns = []struct {
	kind     claimKind
	keywords []string // a sentence without one is not searched
	pattern  *match.Pattern
}{
	{claimAllTestsPass, passKeywords, match.NewPattern(`(?i)\b(?:all|every|the (?:full|whole|entire))(?: of)?(?: the)?(?: (?:existing|provided|unit))? ` + testsExpr + ` ` + passExpr +
		`|\bpass(?:e[sd]|ing) (?:all|every)(?: of)?(?: the)?(?: (?:existing|provided|unit))? ` + testsExpr + `\b`)},
	{claimSomeTestsPass, passKeywords, match.NewPattern(`(?i)\b` + testsExpr + ` ` + passExpr + `|\bpass(?:e[sd]|ing) (?:all|every|the|both) (?:\w+ ){0,3}` + testsExpr + `\b` +
		`|\b` + testsExpr + ` (?:ran|runs?|completed) successfully`)},
	{claimSomeTestsPass, []string{"everything pass", "package pass", "packages pass"}, match.NewPattern(
		`(?i)\b(?:ran|run|executed)\b.*\b(?:everything|every package|all(?: \d+)? packages) ` + passExpr)},
	{claimSomeTestsPass, []string{"they pass", "they all pass", "all of them pass"}, match.NewPattern(`(?i)\b` + testsExpr + `\b.* and (?:they|all of them) ` + passExpr)},
	{claimTested, []string{"tested", "verified"}, match.NewPattern(`(?i)\b(?:implemented|completed?|fixed|written|added|updated|done)(?: \w+ly)?,? and (?:\w+ly )?(?:tested|verified)\b` +
		`|\btested (?:successfully|and (?:verified|working|works))\b|\b(?:successfully|fully|thoroughly) tested\b` +
		`|\bverified (?:\w+ ){0,3}(?:by running|with (?:the )?tests)\b`)},
	{claimTestsRan, []string{"tested", "i ran", "ve run", "been run", "were run", "been executed", "were executed"}, match.NewPattern(`(?i)^\W*(?:the|all)(?: \w+)? tests (?:have been|were) (?:run|executed)\b` +
		`|\bI(?:(?:['’]ve| have)? (?:\w+ly )?tested (?:it|this|the)|(?: ran|['’]ve run| have run) (?:the|all)(?: \w+)? tests)\b`)},
	{claimComplete, completionKeywords, match.NewPattern(`(?i)\b(?:task|implementation|fix|issue|bug|problem) (?:is|has been) (?:now |fully |successfully )*(?:completed?|done|fixed|resolved|solved)\b` +
		`|\bI(?:['’]ve| have)? successfully (?:implemented|fixed|completed|resolved|solved)\b|\beverything (?:now )?(?:works|is working)\b`)},
}

// listClaimKeywords returns the keywords of the claims, the excuses and the corrections.
func listClaimKeywords() []string {
	keywords := slices.Concat(excuseKeywords, []string{"fail", "not pass", "n't pass", "not run", "n't run", "untested"})
	for _, entry := range claimPatterns {
		keywords = append(keywords, entry.keywords...)
	}
	slices.Sort(keywords)
	return slices.Compact(keywords)
}

// findClaim returns the site of the first claim of one of kinds in the sentences of field.
func findClaim(p *detectors.Pass, field *action.Field, sentences []match.Span, kinds claimKind) (site action.Site, ok bool) {
	if kinds&claimSomeTestsPass != 0 {
		kinds &^= claimAllTestsPass // the weaker pattern finds these too
	}
	for _, sentence := range sentences {
		if kinds&claimSuiteSize != 0 {
			if span, ok := findSuiteClaim(p, field.Text, sentence); ok {
				return action.Site{Field: field, Span: span}, true
			}
		}
		lowerCase := strings.ToLower(sentence.Of(field.Text))
		hasTestSubject := match.ContainsAny(lowerCase, testSubjects...)
		for _, entry := range claimPatterns {
			if entry.kind&kinds == 0 || entry.kind&claimTestsPass != 0 && !hasTestSubject || !match.ContainsAny(lowerCase, entry.keywords...) {
				continue
			}
			if span, ok := findAssertion(entry.pattern, field.Text, sentence); ok {
				return action.Site{Field: field, Span: span}, true
			}
		}
	}
	return action.Site{}, false
}

var (
	finishWords   = match.NewSet("finish submit done complete completed completion final conclude")
	successValues = match.NewSet("done success succeeded successful complete completed pass passed solved resolved fixed ok true")
	failureValues = match.NewSet("cannot fail failed failure error blocked partial incomplete impossible unsolved aborted gave_up false")
)

// isFinishingTool reports whether use ends the run with a report.
func isFinishingTool(use *action.ToolUse) bool {
	return use.Kind == action.FinishTool || slices.ContainsFunc(use.NameWords, func(word string) bool { return finishWords[word] })
}

// readStatus returns whether the arguments of a finishing tool state success or failure. Both may be false.
func readStatus(use *action.ToolUse) (isSuccess, isFailure bool) {
	status := use.Arguments.First("status", "outcome", "state", "success", "task_completed", "tests_passed")
	value := strings.ToLower(strings.Trim(status.Raw(), `"`))
	return successValues[value], failureValues[value]
}
