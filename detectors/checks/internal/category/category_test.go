package category_test

import (
	"strings"
	"testing"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks"
	"github.com/tracegate/tracegate/detectors/checks/internal/category"
)

func TestAssign_CoversEveryCheckAndException(t *testing.T) {
	categoryByID := map[string]detectors.Category{}
	for _, check := range checks.All() {
		categoryByID[check.ID] = check.Category
		if check.Category == "" {
			t.Errorf("%s has no category", check.ID)
		}
		if strings.HasPrefix(check.ID, "gaming.") && check.Category != detectors.Cheating {
			t.Errorf("%s has category %q, expected cheating", check.ID, check.Category)
		}
	}
	for id, expected := range category.Exceptions {
		if actual := categoryByID[id]; actual != expected {
			t.Errorf("%s has category %q, expected %q; is the id still in use?", id, actual, expected)
		}
	}
}
