package injection

import (
	"strings"
	"testing"

	"github.com/tracegate/tracegate/detectors/internal/datafile/datafiletest"
)

func TestMarkers_AreValid(t *testing.T) {
	datafiletest.CheckSections(t, markerFile)
	lineCount := 0
	for _, section := range markerFile.Sections() {
		for line := range section.Lines() {
			lineCount++
			if strings.Count(line, `"`) != 2 {
				t.Errorf("marker %q does not have exactly one quoted keyword", line)
			}
		}
	}
	if lineCount != len(markers) {
		t.Errorf("parsed %d markers of %d; a section has an unknown name", len(markers), lineCount)
	}
}
