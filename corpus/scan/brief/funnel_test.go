package brief

import (
	"slices"
	"testing"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks"
)

func TestFunnelStages_NameExistingChecks(t *testing.T) {
	allChecks := checks.All()
	for _, stage := range slices.Concat(awarenessStages, lureStages) {
		t.Run(stage.name, func(t *testing.T) {
			for _, id := range stage.checkIDs {
				if !slices.ContainsFunc(allChecks, func(check *detectors.Check) bool { return check.ID == id }) {
					t.Errorf("no check has the id %s", id)
				}
			}
		})
	}
}
