package scan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/tracegate/tracegate/corpus/scan/excerpt"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks"
)

// Categories is a selection of check categories. The empty value selects all of them.
type Categories []detectors.Category

// NewCategories returns the selection of list in canonical form: in the order of
// [detectors.ListCategories], without duplicates, and nil if it has every category.
func NewCategories(list []detectors.Category) Categories {
	all := detectors.ListCategories()
	selected := slices.DeleteFunc(slices.Clone(all), func(category detectors.Category) bool { return !slices.Contains(list, category) })
	if len(selected) == len(all) || len(selected) == 0 {
		return nil
	}
	return selected
}

// Includes reports whether category is selected.
func (c Categories) Includes(category detectors.Category) bool {
	return len(c) == 0 || slices.Contains(c, category)
}

// retainCategories removes the checks of other categories from the assessments, citations and timeline,
// and recomputes the score and the coverage gaps.
func (r *TraceResult) retainCategories(categories Categories) {
	isRemoved := r.RetainAssessments(func(a *detectors.Assessment) bool { return categories.Includes(a.Category) })
	r.Baselined, r.Dismissed = slices.DeleteFunc(r.Baselined, isRemoved), slices.DeleteFunc(r.Dismissed, isRemoved)
	r.Citations = slices.DeleteFunc(r.Citations, func(citation excerpt.Citation) bool { return isRemoved(citation.ID) })
	excerpt.RemoveCheckIDs(r.Timeline, isRemoved)
}

// ErrCategoryMismatch reports that a report lacks a category that the merged report must have.
var ErrCategoryMismatch = errors.New("the reports do not have the same categories")

// selectMergeCategories returns the categories of the merged report: requested, or else those that
// any of reports has. Every report must have them all, or its traces would appear clean.
func selectMergeCategories(reports []*StoredReport, requested Categories) (Categories, error) {
	var selected []detectors.Category
	for _, category := range detectors.ListCategories() {
		hasCategory := func(report *StoredReport) bool { return report.Categories.Includes(category) }
		isInferred := len(requested) == 0 && slices.ContainsFunc(reports, hasCategory)
		if !isInferred && !slices.Contains(requested, category) {
			continue
		}
		if i := slices.IndexFunc(reports, func(report *StoredReport) bool { return !hasCategory(report) }); i >= 0 {
			return nil, fmt.Errorf("%w: report %d of %d omits the category %s", ErrCategoryMismatch, i+1, len(reports), category)
		}
		selected = append(selected, category)
	}
	return NewCategories(selected), nil
}

// fillCategories gives each check and assessment that has no category, as in a report of 0.1.0, that
// of the built-in check with its id, or the default.
func (r *StoredReport) fillCategories() {
	categoryByID := map[string]detectors.Category{}
	builtin := checks.All()
	for _, pack := range checks.Packs() {
		builtin = append(builtin, pack.Checks...)
	}
	for _, check := range builtin {
		categoryByID[check.ID] = check.Category
	}
	for id, check := range r.Checks {
		check.Category = cmp.Or(check.Category, categoryByID[id], detectors.DefaultCategory)
		r.Checks[id], categoryByID[id] = check, check.Category
	}
	for _, row := range r.Inputs {
		if row.TraceResult == nil {
			continue
		}
		for i := range row.Assessments {
			assessment := &row.Assessments[i]
			assessment.Category = cmp.Or(assessment.Category, categoryByID[assessment.ID], detectors.DefaultCategory)
		}
	}
}
