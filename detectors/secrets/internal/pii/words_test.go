package pii

import (
	"strings"
	"testing"

	"github.com/tracegate/tracegate/detectors/internal/datafile"
	"github.com/tracegate/tracegate/detectors/internal/datafile/datafiletest"
	"github.com/tracegate/tracegate/detectors/netloc"
)

func TestWordsFile_IsValid(t *testing.T) {
	file := datafile.Parse(wordsData)
	datafiletest.CheckWordLists(t, file)
	for _, section := range file.Sections() {
		for _, word := range section.Words() {
			if section.Name != "home_parents" && word != strings.ToLower(word) {
				t.Errorf("section %s: %q is not in lower case", section.Name, word)
			}
		}
	}
	for address := range loadWords().wellKnownAddresses {
		if netloc.ClassifyIP(address) != netloc.PublicIP {
			t.Errorf("well-known address %q is not a public IP address", address)
		}
	}
}
