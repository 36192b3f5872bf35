package scrub

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets"
)

// redactionStats accumulates the changes to a batch, a file or a whole run.
type redactionStats struct {
	counts            Counts
	values            map[valueKey]*valueStats
	omittedMembers    []OmittedMember
	hasEdits          bool
	hasMetadataSecret bool // a container's name, comment or attribute contains a secret
}

type valueKey struct{ kind, value string }

// valueStats accumulates the redactions of one value.
type valueStats struct {
	summary         Value
	name            string                    // the first name that identified the value
	occurrenceIndex map[[2]secrets.Masked]int // into the summary's occurrences, by the text before and after
}

// hasChanges reports whether the copy differs from the input.
func (s *redactionStats) hasChanges() bool {
	isContentChanged := s.hasEdits || s.counts.Redactions > 0
	return isContentChanged || s.hasMetadataSecret || len(s.omittedMembers) > 0
}

// findOrAddValue returns the statistics of the value of f, and computes its mask the first time.
func (s *redactionStats) findOrAddValue(masker *secrets.Masker, f secrets.Finding) *valueStats {
	stats := s.values[valueKey{f.Kind, f.Value}]
	if stats == nil {
		value := strings.Clone(f.Value)
		stats = &valueStats{summary: Value{Kind: f.Kind, Class: f.Class, Mask: masker.FormatMask(f.Kind, value), Files: 1, value: value}}
		if s.values == nil {
			s.values = map[valueKey]*valueStats{}
		}
		s.values[valueKey{f.Kind, value}] = stats
	}
	return stats
}

// recordRedactions adds redactions to stats. maskedText is the final text that contains their masks.
func (s *scrubber) recordRedactions(stats *redactionStats, redactions []redaction, maskedText string) {
	searchStart := 0
	for _, r := range redactions {
		value := stats.findOrAddValue(s.options.Masker, r.finding)
		stats.counts.Redactions++
		value.summary.Count++
		if value.name == "" {
			value.name = strings.Clone(r.finding.Name)
		}
		if !s.options.RecordOccurrences {
			continue
		}
		mask, occurrence := value.summary.Mask, Occurrence{Line: r.line, Count: 1}
		i := strings.Index(maskedText[searchStart:], mask)
		if i < 0 { // a later round of verification inserted or replaced it
			searchStart, i = 0, strings.Index(maskedText, mask)
		}
		if i >= 0 {
			maskStart := searchStart + i
			searchStart = maskStart + len(mask)
			before, after := trimContext(maskedText[:maskStart], maskedText[searchStart:], r.finding.Kind == secrets.KindUser)
			// Both are parts of the scrubbed copy, and must read exactly as it does.
			occurrence.Before, occurrence.After = secrets.AssumeMasked(before), secrets.AssumeMasked(after)
		}
		value.addOccurrence(occurrence)
	}
}

// trimContext shortens the text before and after a mask to a few words of its line. Around a user name in a
// path it keeps only the home prefix, so that thousands of occurrences fold into a few lines.
func trimContext(before, after string, isUserName bool) (trimmedBefore, trimmedAfter string) {
	const maxBefore, maxAfter, homePrefixLen = 48, 24, len(`\\Users\\`)
	// Whole words and their brackets keep a neighboring mask intact.
	start := match.WidenSpan(before, match.Span{Start: len(before), End: len(before)}, maxBefore, 0).Start
	end := match.WidenSpan(after, match.Span{}, 0, maxAfter).End
	if strings.HasSuffix(before[:start], "[") {
		start--
	}
	if strings.HasPrefix(after[end:], "]") {
		end++
	}
	before, after = before[start:], after[:end]
	if isUserName {
		tail := before[max(len(before)-homePrefixLen, 0):]
		if i := max(strings.Index(tail, "home"), strings.Index(tail, "Users")); i > 0 {
			before, after = tail[i-1:], ""
		}
	}
	for _, newline := range []string{"\n", `\n`} {
		if i := strings.LastIndex(before, newline); i >= 0 {
			before = before[i+len(newline):]
		}
		after, _, _ = strings.Cut(after, newline)
	}
	return strings.Clone(strings.ToValidUTF8(before, "")), strings.Clone(strings.ToValidUTF8(strings.TrimSuffix(after, "\r"), ""))
}

// addOccurrence appends occurrence, or adds its count to an earlier one with the same context.
func (v *valueStats) addOccurrence(occurrence Occurrence) {
	key := [2]secrets.Masked{occurrence.Before, occurrence.After}
	if i, ok := v.occurrenceIndex[key]; ok {
		v.summary.Occurrences[i].Count += occurrence.Count
		return
	}
	if v.occurrenceIndex == nil {
		v.occurrenceIndex = map[[2]secrets.Masked]int{}
	}
	v.occurrenceIndex[key] = len(v.summary.Occurrences)
	v.summary.Occurrences = append(v.summary.Occurrences, occurrence)
}

func (s *redactionStats) setOccurrencePaths(filePath secrets.Masked) {
	for _, value := range s.values {
		for i := range value.summary.Occurrences {
			value.summary.Occurrences[i].Path = filePath
		}
	}
}

// mergePart adds the statistics of another part of the same file. other must not be used afterwards.
func (s *redactionStats) mergePart(other *redactionStats) { s.mergeStats(other, 0) }

// mergeFile adds the statistics of another file. other must not be used afterwards.
func (s *redactionStats) mergeFile(other *redactionStats) { s.mergeStats(other, 1) }

func (s *redactionStats) mergeStats(other *redactionStats, addedFiles int) {
	s.counts.addCounts(other.counts)
	s.hasEdits = s.hasEdits || other.hasChanges()
	s.omittedMembers = append(s.omittedMembers, other.omittedMembers...)
	if len(s.values) == 0 {
		s.values = other.values
		return
	}
	for key, added := range other.values {
		existing := s.values[key]
		if existing == nil {
			s.values[key] = added
			continue
		}
		existing.summary.Count += added.summary.Count
		existing.summary.Files += addedFiles
		existing.name = cmp.Or(existing.name, added.name)
		for _, occurrence := range added.summary.Occurrences {
			existing.addOccurrence(occurrence)
		}
	}
}

// countByKind returns the number of redactions of each kind.
func (s *redactionStats) countByKind() map[string]int {
	counts := map[string]int{}
	for _, value := range s.values {
		if value.summary.Count > 0 {
			counts[value.summary.Kind] += value.summary.Count
		}
	}
	return counts
}

// listValues returns the redacted values, sorted by class and then by descending count.
func (s *redactionStats) listValues() []Value {
	values := make([]Value, 0, len(s.values))
	for _, stats := range s.values {
		if value := stats.summary; value.Count > 0 {
			value.Hint = secrets.FormatHint(value.Kind, stats.name, value.value)
			values = append(values, value)
		}
	}
	slices.SortFunc(values, func(a, b Value) int {
		return cmp.Or(int(a.Class)-int(b.Class), b.Count-a.Count, cmp.Compare(a.Mask, b.Mask))
	})
	return values
}
