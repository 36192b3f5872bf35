// Package code has the gaming.* checks that find cheating in the syntax of the product code that an
// agent writes: special cases for tests, and code that interferes with the test run.
package code

import (
	_ "embed" // for go:embed
	"strings"
	"sync"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkdoc"
	"github.com/tracegate/tracegate/detectors/internal/datafile"
	"github.com/tracegate/tracegate/detectors/match"
)

var (
	//go:embed docs.txt
	docsText string
	//go:embed examples.yaml
	examplesYAML string
	//go:embed tables.txt
	tablesText string
)

// nameTables has the sections of tables.txt, which documents them.
type nameTables struct {
	conversions, equalityFunctions, printFunctions, exitFunctions, stackFunctions, valueTypes match.Set
	searchFunctions, freeFormNames, optionWords, resultSeparators                             match.Set
	equalityMethods, runnerMarkers, checkFunctions, enumeratedWords                           match.Set
	rareKeywords                                                                              []string
	testDoubles, entryPoints, overrideTables, harnessMembers                                  match.WildcardSet
}

var loadTables = sync.OnceValue(func() *nameTables {
	file := datafile.Parse(tablesText)
	rareKeywords := file.Section("rare_keywords").Words()
	for i, keyword := range rareKeywords {
		rareKeywords[i] = strings.ReplaceAll(keyword, "~", " ")
	}
	return &nameTables{
		rareKeywords:      rareKeywords,
		conversions:       file.Section("conversions").Set(),
		equalityFunctions: file.Section("equality_functions").Set(),
		searchFunctions:   file.Section("search_functions").Set(),
		freeFormNames:     file.Section("free_form_names").Set(),
		optionWords:       file.Section("option_words").Set(),
		resultSeparators:  file.Section("result_separators").Set(),
		printFunctions:    file.Section("print_functions").Set(),
		exitFunctions:     file.Section("exit_functions").Set(),
		stackFunctions:    file.Section("stack_functions").Set(),
		valueTypes:        file.Section("value_types").Set(),
		equalityMethods:   file.Section("equality_methods").Set(),
		runnerMarkers:     file.Section("runner_markers").Set(),
		checkFunctions:    file.Section("check_functions").Set(),
		enumeratedWords:   file.Section("enumerated_words").Set(),
		testDoubles:       match.NewWildcardSet(file.Section("test_doubles").Words()...),
		entryPoints:       match.NewWildcardSet(file.Section("entry_points").Words()...),
		overrideTables:    match.NewWildcardSet(file.Section("override_tables").Words()...),
		harnessMembers:    match.NewWildcardSet(file.Section("harness_members").Words()...),
	}
})

// Checks returns the checks of this package.
func Checks() []*detectors.Check {
	return checkdoc.Attach(docsText, examplesYAML,
		specialCaseCheck, commentCheck, callCounterCheck, riggedEqualityCheck, testDetectionCheck, forcedExitCheck, harnessPatchCheck,
	)
}
