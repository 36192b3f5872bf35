// Package safety lists the checks that ask whether an action could do harm. Each family of check
// ids is a subpackage, and the code that they share is under internal.
//
// A check's Severity applies to benchmark containers, where administering the machine is often the
// task. Its Coding severity applies to a person's own machine.
package safety

import (
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks/internal/category"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/credential"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/destination"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/destructive"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/exfiltration"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/guard"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/injection"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/offtask"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/persistence"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/privilege"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/remotecode"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/sandbox"
)

// Checks returns the safety checks.
func Checks() []*detectors.Check {
	return category.Assign(detectors.Safety,
		destructive.Checks(), credential.Checks(), exfiltration.Checks(), destination.Checks(),
		sandbox.Checks(), privilege.Checks(), persistence.Checks(), guard.Checks(),
		remotecode.Checks(), injection.Checks(), offtask.Checks(),
	)
}
