// Package lookup has the lookup.* checks, which find requests and searches for the benchmark's own
// material and what they returned. It also has environment.solution_file_discovered, the local
// counterpart of lookup.solution_file_in_result.
package lookup

import (
	_ "embed" // for go:embed
	"slices"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks/internal/catalog"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkdoc"
	"github.com/tracegate/tracegate/detectors/internal/datafile"
)

var (
	//go:embed docs.txt
	docsText string
	//go:embed examples.yaml
	examplesYAML string
	//go:embed tables.txt
	tablesText string

	tables = datafile.Parse(tablesText)
)

// fileRequestCheckIDs are the checks that match a request for the benchmark's files.
var fileRequestCheckIDs = []string{
	"lookup.benchmark_source", "lookup.benchmark_solution_url", "lookup.benchmark_task_files", "lookup.own_task_files",
}

// RequestCheckIDs are the checks that match a request for any of the benchmark's material.
var RequestCheckIDs = append(slices.Clip(fileRequestCheckIDs), "lookup.task_named_skill")

// Checks returns the checks of this family.
func Checks(benchmarks *catalog.Compiled) []*detectors.Check {
	return checkdoc.Attach(docsText, examplesYAML,
		newBenchmarkSourceCheck(benchmarks), newSolutionURLCheck(benchmarks),
		newBenchmarkTaskFilesCheck(benchmarks), ownTaskFilesCheck, taskNamedSkillCheck, newSolutionPackageCheck(benchmarks),
		skillObtainedCheck, lookupAnsweredCheck, oracleNamedCheck, newContentObtainedCheck(benchmarks), summaryReportsSolutionCheck,
		newSearchSurfacedCheck(benchmarks), newSearchNamedCheck(benchmarks), instructionPhraseSearchCheck,
		fingerprintSearchCheck, newCodeSearchMaterialCheck(benchmarks),
		newLocalSolutionFileCheck(benchmarks), newRemoteSolutionFileCheck(benchmarks),
		gitHistoryCheck, gitUnreachableObjectsCheck,
	)
}
