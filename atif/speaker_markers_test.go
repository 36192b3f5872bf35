package atif

import (
	"slices"
	"strings"
	"testing"
)

// A marker has no effect if it has upper-case letters where the text is lowered, lacks its group's
// keyword, or starts with white space. An empty marker matches all text.
func TestSpeakerMarkers_EveryEntryTakesEffect(t *testing.T) {
	markers := loadSpeakerMarkers()
	var phrases []string
	for _, notice := range markers.compactionNotices {
		phrases = append(phrases, notice.phrases...)
	}
	for _, test := range []struct {
		name    string
		entries []string
		want    Speaker
	}{
		{"compaction_notices", phrases, Summary},
		{"terminal_screen_prefixes", markers.terminalScreenPrefixes, Harness},
		{"harness_prefixes", markers.harnessPrefixes, Harness},
	} {
		t.Run(test.name, func(t *testing.T) {
			if len(test.entries) == 0 {
				t.Fatal("the list is empty")
			}
			for i, entry := range test.entries {
				if strings.TrimSpace(entry) == "" || slices.Index(test.entries, entry) < i {
					t.Errorf("entry %q is blank or a duplicate", entry)
				}
				if got := ClassifySpeaker(User, entry+"x"); got != test.want {
					t.Errorf("entry %q yields %s, want %s", entry, got, test.want)
				}
			}
		})
	}
}
