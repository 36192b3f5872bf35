package terms

import (
	"testing"

	"github.com/tracegate/tracegate/detectors/internal/datafile"
	"github.com/tracegate/tracegate/detectors/internal/datafile/datafiletest"
)

func TestTerms_AreValid(t *testing.T) { datafiletest.CheckSections(t, datafile.Parse(termsText)) }

func TestParseLists(t *testing.T) {
	got := parseLists(datafile.Parse("[a]\nx|\ny\n[b]\n{a} z\nevery each ++ day week\n"))["b"]
	if want := "x|y z every_day every_week each_day each_week"; got != want {
		t.Errorf("list b = %q, want %q", got, want)
	}
}
