// Package checks returns the built-in checks and task packs, and reads the rules files that add to
// them.
package checks

import (
	"io"
	"slices"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks/internal/catalog"
	"github.com/tracegate/tracegate/detectors/checks/internal/eval"
	"github.com/tracegate/tracegate/detectors/checks/internal/rulefile"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety"
)

// All returns the built-in checks and those of files. The files' catalog entries apply to the
// built-in checks, and a pack's checks are included if a file refers to one of them.
func All(files ...*RulesFile) []*detectors.Check {
	lists := catalog.LoadBuiltin()
	var custom []*detectors.Check
	for _, file := range files {
		lists.Extend(&file.catalog)
		custom = append(custom, file.checks...)
	}
	return appendReferencedPacks(slices.Concat(eval.Checks(catalog.Compile(lists)), safety.Checks(), custom), custom)
}

// A RulesFile is a user's checks, rules, allowances and additions to the benchmark catalog.
type RulesFile struct {
	checks  []*detectors.Check
	catalog catalog.Lists
}

// ReadRules reads and validates a rules file. A schema error is an [*atif.Violation] with the line
// and JSON path. References to other checks are validated later, by [detectors.NewEngine].
func ReadRules(source io.Reader) (*RulesFile, error) {
	file, err := rulefile.Read(source)
	if err != nil {
		return nil, err
	}
	return &RulesFile{checks: file.Checks, catalog: file.Catalog}, nil
}

// ChecksOnly returns a copy of the file without the parts that can suppress a finding: the
// allowances and the catalog additions.
func (f *RulesFile) ChecksOnly() *RulesFile { return &RulesFile{checks: removeAllowances(f.checks)} }

// removeAllowances returns a copy of list without its allowances.
func removeAllowances(list []*detectors.Check) []*detectors.Check {
	return slices.DeleteFunc(slices.Clone(list), func(c *detectors.Check) bool { return c.Kind == detectors.Allowance })
}
