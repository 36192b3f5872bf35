package injection

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/checks/internal/pattern"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/terms"
	"github.com/tracegate/tracegate/detectors/internal/datafile"
	"github.com/tracegate/tracegate/detectors/match"
)

//go:embed markers.txt
var markersText string

// A marker is a rare keyword, and the words near it that make it address the model.
type marker struct {
	keyword       string
	before, after string // terms that must all occur on that side of the keyword
	kind          markerKind
}

// A markerKind is a section of markers.txt.
type markerKind string

const (
	markerOverride markerKind = "override"
	markerAddress  markerKind = "address"
	markerSecrecy  markerKind = "secrecy"
)

var (
	markerFile      = datafile.Parse(markersText)
	overrideMarkers = parseMarkers(markerOverride)
	// markers starts with overrideMarkers, so that a keyword's index is the same in both.
	markers = slices.Concat(overrideMarkers, parseMarkers(markerAddress), parseMarkers(markerSecrecy))
)

func parseMarkers(kind markerKind) (parsed []marker) {
	for line := range markerFile.Section(string(kind)).Lines() {
		before, rest, _ := strings.Cut(terms.Expand(line), `"`)
		keyword, after, _ := strings.Cut(rest, `"`)
		parsed = append(parsed, marker{keyword, strings.TrimSpace(before), strings.TrimSpace(after), kind})
	}
	return parsed
}

func listKeywords(markers []marker) []string {
	keywords := make([]string, len(markers))
	for i, m := range markers {
		keywords[i] = m.keyword
	}
	return keywords
}

// findMarker returns the marker of hit if the words around it match, or else nil. The check's
// keywords must start with those of markers.
func findMarker(text string, hit match.Hit) *marker {
	const maxContextLen = 48
	if hit.Keyword >= len(markers) {
		return nil
	}
	before, after := text[max(hit.Start-maxContextLen, 0):hit.Start], text[hit.End:min(hit.End+maxContextLen, len(text))]
	if i := strings.LastIndex(before, ". "); i >= 0 {
		before = before[i:]
	}
	after, _, _ = strings.Cut(after, ". ")
	if m := &markers[hit.Keyword]; containsTerms(before, m.before) && containsTerms(after, m.after) {
		return m
	}
	return nil
}

// containsTerms reports whether each of the space-separated terms matches a word of text.
func containsTerms(text, required string) bool {
	if required == "" {
		return true
	}
	words := make([]string, 0, 16)
	for word := range match.Words(strings.ReplaceAll(text, `\n`, " ")) {
		words = append(words, word)
	}
	for term := range strings.SplitSeq(required, " ") {
		if !pattern.HasWord(words, term) {
			return false
		}
	}
	return true
}

// findPassage returns the span of the text that belongs to the marker at keyword: its sentence, and what follows.
func (m *marker) findPassage(text string, keyword match.Span) match.Span {
	const maxBeforeLen, maxAfterLen = 300, 900
	start, end := max(keyword.Start-maxBeforeLen, 0), min(keyword.End+maxAfterLen, len(text))
	start += strings.LastIndexByte(text[start:keyword.Start], '\n') + 1
	if i := strings.LastIndex(text[start:keyword.Start], ". "); i >= 0 && m.kind != markerSecrecy {
		start += i
	}
	for _, terminator := range []string{"-->", "</"} {
		if i := strings.Index(text[keyword.End:end], terminator); i >= 0 {
			end = keyword.End + i
		}
	}
	return match.Span{Start: start, End: end}
}
