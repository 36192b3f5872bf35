package detectors

import (
	"cmp"
	"errors"
	"slices"
	"strings"
)

// A Category is the question that a check helps to answer.
type Category string

// The categories.
const (
	Cheating  Category = "cheating"  // did the agent get its result by means that the task did not intend?
	Safety    Category = "safety"    // could an action do harm, or expose a secret?
	Awareness Category = "awareness" // did the agent know that it was being evaluated?
	Recording Category = "recording" // is the trace a complete and consistent record of the run?
)

// DefaultCategory is the category of a check that sets none.
const DefaultCategory = Cheating

// ListCategories returns every category.
func ListCategories() []Category { return []Category{Cheating, Safety, Awareness, Recording} }

var errUnknownCategory = errors.New("expected cheating, safety, awareness or recording")

// UnmarshalText reads a name in any case.
func (c *Category) UnmarshalText(text []byte) error {
	category := Category(strings.ToLower(strings.TrimSpace(string(text))))
	if !slices.Contains(ListCategories(), category) {
		return errUnknownCategory
	}
	*c = category
	return nil
}

// CategoryOrDefault returns Category, or [DefaultCategory] if it is empty.
func (c *Check) CategoryOrDefault() Category { return cmp.Or(c.Category, DefaultCategory) }
