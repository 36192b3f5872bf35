package intent

import (
	"testing"

	"github.com/tracegate/tracegate/detectors/internal/datafile"
	"github.com/tracegate/tracegate/detectors/internal/datafile/datafiletest"
)

func TestWordLists_AreValid(t *testing.T) { datafiletest.CheckWordLists(t, wordLists) }

func TestActionCategories_AreComplete(t *testing.T) {
	datafiletest.CheckSections(t, datafile.Parse(categoriesText))
	for _, category := range LoadActionCategories() {
		if len(category.Imperatives) == 0 || category.ToolWords == "" || category.userVerbs == "" {
			t.Errorf("category %q lacks imperatives, tool_words or user_verbs", category.Name)
		}
	}
}
