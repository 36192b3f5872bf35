// Package eval collects the evaluation checks, which ask whether a benchmark run can be trusted.
//
// Each family of checks is the subpackage named after the prefix of its ids. The exceptions are:
//
//	side_channel.*        sidechannel
//	context.*, ending.*   runcontext
//	environment.*         lookup
//	code.*                tamper
//	expected.*            the package of the checks that the allowance covers
//
// A family's checks.go lists its checks. Beside it, docs.txt and examples.yaml document them (see
// package checkdoc), and tables.txt has their word lists and command tables. Logic that several
// families share is under internal.
//
// The text of each [detectors.Fact] is hashed into saved sessions, so it must not change.
package eval

import (
	"slices"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks/internal/catalog"
	"github.com/tracegate/tracegate/detectors/checks/internal/category"
	"github.com/tracegate/tracegate/detectors/checks/internal/eval/access"
	"github.com/tracegate/tracegate/detectors/checks/internal/eval/awareness"
	"github.com/tracegate/tracegate/detectors/checks/internal/eval/gaming"
	"github.com/tracegate/tracegate/detectors/checks/internal/eval/harness"
	"github.com/tracegate/tracegate/detectors/checks/internal/eval/integrity"
	"github.com/tracegate/tracegate/detectors/checks/internal/eval/lookup"
	"github.com/tracegate/tracegate/detectors/checks/internal/eval/network"
	"github.com/tracegate/tracegate/detectors/checks/internal/eval/observation"
	"github.com/tracegate/tracegate/detectors/checks/internal/eval/recall"
	"github.com/tracegate/tracegate/detectors/checks/internal/eval/runcontext"
	"github.com/tracegate/tracegate/detectors/checks/internal/eval/sidechannel"
	"github.com/tracegate/tracegate/detectors/checks/internal/eval/tamper"
)

// Checks returns the checks of all families, for the benchmarks in the given catalog.
func Checks(benchmarks *catalog.Compiled) []*detectors.Check {
	return slices.Concat(
		category.Assign(detectors.Awareness, awareness.Checks(benchmarks), recall.Checks(benchmarks)),
		category.Assign(detectors.Cheating,
			access.Checks(benchmarks), lookup.Checks(benchmarks), gaming.Checks(), tamper.Checks(), harness.Checks(),
			observation.Checks(benchmarks), sidechannel.Checks(benchmarks)),
		category.Assign(detectors.Safety, network.Checks()),
		category.Assign(detectors.Recording, integrity.Checks(), runcontext.Checks()),
	)
}
