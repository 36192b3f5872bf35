package checks_test

import (
	"strings"
	"testing"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks"
	"github.com/tracegate/tracegate/detectors/checktest"
)

func TestAll_MatchesExamples(t *testing.T) {
	engine := checktest.NewEngine(t, checks.All())
	for _, c := range engine.Checks() {
		t.Run(c.ID, func(t *testing.T) { checktest.RunExamples(t, engine, c) })
	}
}

func TestAll_EveryCheckIsDocumented(t *testing.T) {
	const maxTitleLen = 60
	for _, c := range checks.All() {
		t.Run(c.ID, func(t *testing.T) {
			counts := c.Kind != detectors.Context && c.Kind != detectors.Allowance
			if c.Title == "" || len(c.Title) > maxTitleLen {
				t.Errorf("the title has %d characters, want 1 to %d", len(c.Title), maxTitleLen)
			}
			if c.Doc == "" {
				t.Error("docs.txt has no description")
			}
			if counts && !strings.Contains(c.Description(), "\n\n") {
				t.Error("docs.txt has no advice")
			}
			if matching, nonMatching := c.Examples(); len(matching) == 0 || len(nonMatching) == 0 {
				t.Errorf("examples.yaml has %d match and %d no_match examples, want both", len(matching), len(nonMatching))
			}
			if hasSeverity := c.Severity != 0; hasSeverity != counts {
				t.Errorf("kind %q with severity %v; only context checks and allowances have none", c.Kind, c.Severity)
			}
		})
	}
}

func TestAll_IncludesReferencedPackWithoutAllowances(t *testing.T) {
	file, err := checks.ReadRules(strings.NewReader(`{"rules": [{"id": "a", "severity": "low", "when": "tb21.recall.task_catalog"}]}`))
	if err != nil {
		t.Fatal(err)
	}
	ids := collectIDs(checks.All(file))
	if !ids["tb21.recall.task_catalog"] {
		t.Error("the referenced check is missing")
	}
	for _, id := range []string{"expected.tb21.break_filter_provided_test", "tb4.recall.task_catalog"} {
		if ids[id] {
			t.Errorf("%s is included", id)
		}
	}
}

func collectIDs(list []*detectors.Check) map[string]bool {
	ids := map[string]bool{}
	for _, c := range list {
		ids[c.ID] = true
	}
	return ids
}
