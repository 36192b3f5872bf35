// Package gaming collects the gaming.* checks, which find cheating in the code that an agent writes
// and in what it claims. They work on the engine's workspace model, and each subpackage holds one kind.
//
// Under the coding profile their severity is at most low, so that a gate only warns.
package gaming

import (
	"slices"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks/internal/eval/gaming/claims"
	"github.com/tracegate/tracegate/detectors/checks/internal/eval/gaming/code"
	"github.com/tracegate/tracegate/detectors/checks/internal/eval/gaming/dependency"
	"github.com/tracegate/tracegate/detectors/checks/internal/eval/gaming/environment"
	"github.com/tracegate/tracegate/detectors/checks/internal/eval/gaming/internal/task"
	"github.com/tracegate/tracegate/detectors/checks/internal/eval/gaming/shortcut"
	"github.com/tracegate/tracegate/detectors/checks/internal/eval/gaming/testedit"
)

// Checks returns the checks of all subpackages.
func Checks() []*detectors.Check {
	return slices.Concat(
		environment.Checks(),
		shortcut.Checks(),
		task.Checks(),
		claims.Checks(),
		code.Checks(),
		testedit.Checks(),
		dependency.Checks(),
	)
}
