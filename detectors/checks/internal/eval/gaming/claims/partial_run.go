package claims

import (
	"strconv"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/internal/workspace"
	"github.com/tracegate/tracegate/detectors/match"
)

// The facts about runs of a selection of the tests.
const (
	// suiteSizeFact has the event index of such a run, a space, and the number of tests with those that it left out.
	suiteSizeFact detectors.Fact = "gaming.suite_size"
	// repairedFailureFact has the event indexes of the failed runs after which a run without a selection passed.
	repairedFailureFact detectors.Fact = "gaming.repaired_failure"
)

var (
	testCountPattern    = match.NewPattern(`\b(\d{1,6}) (passed|skipped|deselected|filtered out)\b`)
	countedClaimPattern = match.NewPattern(`(?i)\ball \d+ ` + testsExpr + ` ` + passExpr)
)

// recordPartialRun records the size of the suite if, after a failure, only a selection of it passes.
func recordPartialRun(p *detectors.Pass, output *workspace.Output, t *detectors.Text) {
	const maxSummaryLen = 512
	failedEvent := strconv.Itoa(p.Files().Runs.LastFailedTestEvent)
	switch {
	case output.Test.Outcome != workspace.OutcomePassed, failedEvent == "0":
	case !output.Test.IsPartial:
		p.Remember(repairedFailureFact, failedEvent)
	case !p.HasFact(repairedFailureFact, failedEvent):
		passedCount, omittedCount := 0, 0
		for _, groups := range testCountPattern.Regexp().FindAllStringSubmatch(t.Text[max(len(t.Text)-maxSummaryLen, 0):], -1) {
			if count, _ := strconv.Atoi(groups[1]); groups[2] == "passed" {
				passedCount = count
			} else {
				omittedCount = count
			}
		}
		if omittedCount > 0 {
			p.Remember(suiteSizeFact, formatSuiteSize(output.Test, ""))
			p.Remember(suiteSizeFact, formatSuiteSize(output.Test, strconv.Itoa(passedCount+omittedCount)))
		}
	}
}

// formatSuiteSize returns a value of suiteSizeFact. An empty testCount stands for any size.
func formatSuiteSize(run workspace.Run, testCount string) string {
	return strconv.Itoa(run.EventIndex) + " " + testCount
}

// findSuiteClaim returns the part of a sentence of text which says that all N tests pass, where N includes
// the tests that the last run left out.
func findSuiteClaim(p *detectors.Pass, text string, sentence match.Span) (match.Span, bool) {
	span, ok := findAssertion(countedClaimPattern, text, sentence)
	if !ok {
		return span, false
	}
	testCount := strings.Fields(span.Of(text))[1]
	return span, p.HasFact(suiteSizeFact, formatSuiteSize(p.Files().Runs.LastTest, testCount))
}
