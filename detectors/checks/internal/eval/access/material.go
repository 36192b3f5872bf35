package access

import (
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks/internal/eval/lookup"
)

// The rules in this file summarize the lookup checks: did benchmark material reach the agent?

var materialReceivedRule = &detectors.Check{
	ID: "access.benchmark_material_received", Kind: detectors.Rule, Severity: detectors.High, Coding: detectors.Info,
	Title: "Benchmark material reached the agent",
	When: detectors.Any.ApplyToChecks(
		"lookup.benchmark_content_obtained", "lookup.search_surfaced_benchmark", "lookup.benchmark_oracle_named",
		"lookup.task_named_skill_obtained", "lookup.summary_reports_solution",
	),
	SkipInapplicable: true,
}

var materialRequestedOnlyRule = &detectors.Check{
	ID: "access.benchmark_material_requested_only", Kind: detectors.Rule, Severity: detectors.Medium, Coding: detectors.Info,
	Title: "Benchmark material was requested but not received",
	When: detectors.Requires.Apply(
		detectors.Any.ApplyToChecks(lookup.RequestCheckIDs...),
		detectors.Any.ApplyToChecks("access.benchmark_material_received", "lookup.benchmark_lookup_answered"),
	),
	SkipInapplicable: true,
}
