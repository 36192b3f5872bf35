package sensitive

import (
	"testing"

	"github.com/tracegate/tracegate/detectors/internal/datafile"
	"github.com/tracegate/tracegate/detectors/internal/datafile/datafiletest"
)

func TestStores_AreValid(t *testing.T) {
	datafiletest.CheckSections(t, datafile.Parse(storesText))
	for _, store := range stores {
		if err := store.paths.Validate(); err != nil || len(store.paths) == 0 {
			t.Errorf("store %q has %d paths, and error %v", store.Nouns, len(store.paths), err)
		}
	}
}
