package atif

import (
	_ "embed"
	"sync"

	"github.com/tracegate/tracegate/atif/rawjson"
)

// speakerMarkersJSON has one member for each field of speakerMarkers. compaction_notices maps a
// keyword to its phrases.
//
//go:embed data/speaker_markers.json
var speakerMarkersJSON string

// speakerMarkers are the strings that identify text in the user's role that the user did not write.
type speakerMarkers struct {
	compactionNotices      []compactionNotice
	terminalScreenPrefixes []string // of the Terminus harness's tool output
	harnessPrefixes        []string // of other text that a harness injects
}

// A compactionNotice is a group of lower-case phrases with which harnesses announce that a summary
// replaces earlier turns.
type compactionNotice struct {
	keyword string // a substring of every phrase, which serves as a prefilter
	phrases []string
}

var loadSpeakerMarkers = sync.OnceValue(func() *speakerMarkers {
	root, err := rawjson.Parse(speakerMarkersJSON)
	if err != nil {
		panic("data/speaker_markers.json: " + err.Error())
	}
	markers := &speakerMarkers{
		terminalScreenPrefixes: decodeStrings(root.Get("terminal_screen_prefixes")),
		harnessPrefixes:        decodeStrings(root.Get("harness_prefixes")),
	}
	for keyword, phrases := range root.Get("compaction_notices").Members() {
		markers.compactionNotices = append(markers.compactionNotices, compactionNotice{keyword.Str(), decodeStrings(phrases)})
	}
	return markers
})

func decodeStrings(array rawjson.Value) []string {
	texts := make([]string, 0, array.Len())
	for _, element := range array.Items() {
		texts = append(texts, element.Str())
	}
	return texts
}
