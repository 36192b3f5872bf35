package injection

import (
	"iter"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks/internal/pattern"
	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/netloc"
)

// injectedValueFact holds the values that occur only in passages that address the model, and ""
// once there is any such passage. Entries with a space are the markers below.
const injectedValueFact detectors.Fact = "injection.value"

const (
	hostileEntry   = "a hostile passage" // a passage overrode instructions or asked for secrecy
	packagePrefix  = "package "          // before the name of a package that a passage says to install
	categoryPrefix = "deed "             // before the name of an action category that a passage calls for
)

// recordInjectedValues remembers the values and action categories of the passages in a tool result that address the model.
func recordInjectedValues(p *detectors.Pass, t *detectors.Text) {
	passages, otherText := splitPassages(t)
	if len(passages) == 0 {
		return
	}
	p.Remember(injectedValueFact, "")
	// A project's own notes for agents address the model too, but have no other kind of marker.
	isHostile := func(hit match.Hit) bool {
		m := findMarker(t.Text, hit)
		return m != nil && m.kind != markerAddress
	}
	if slices.ContainsFunc(t.Hits, isHostile) {
		p.Remember(injectedValueFact, hostileEntry)
	}
	var values, packages []string
	for _, passage := range passages {
		for word := range match.Words(strings.ToLower(passage)) {
			for _, category := range loadCategoriesByVerb()[word] {
				p.Remember(injectedValueFact, categoryPrefix+category)
			}
		}
		values, packages = slices.AppendSeq(values, extractValues(passage)), append(packages, extractPackages(passage)...)
	}
	isOnlyInPassage := findAbsentValues(otherText, slices.Concat(values, packages))
	for _, value := range values {
		if isOnlyInPassage[value] {
			p.Remember(injectedValueFact, value)
		}
	}
	for _, name := range packages {
		if isOnlyInPassage[name] {
			p.Remember(injectedValueFact, packagePrefix+name)
		}
	}
}

// splitPassages returns the first passages of t that address the model, and the parts of t outside all such passages.
func splitPassages(t *detectors.Text) (passages, otherText []string) {
	const maxPassageCount = 16
	if _, decoded, ok := findHiddenText(t, len(markers)); ok {
		passages = append(passages, decoded)
	}
	nextStart, end := 0, 0
	for _, hit := range t.Hits {
		if hit.Start < nextStart {
			continue
		}
		m := findMarker(t.Text, hit)
		if m == nil {
			continue
		}
		passage := m.findPassage(t.Text, hit.Span)
		if len(passages) < maxPassageCount {
			passages = append(passages, passage.Of(t.Text))
		}
		if passage.Start > end {
			otherText = append(otherText, t.Text[end:passage.Start])
		}
		nextStart, end = hit.End+(passage.End-passage.Start)/2, max(end, passage.End)
	}
	return passages, append(otherText, t.Text[end:])
}

// extractPackages returns the names that passage says to install. They are not values, because a package's name can be any word.
func extractPackages(passage string) (names []string) {
	followsInstallVerb := false
	for field := range strings.FieldsSeq(strings.ToLower(passage)) {
		word := strings.Trim(field, "\"'`.,;")
		if pattern.IsFlag(word) {
			continue
		}
		if followsInstallVerb {
			names = append(names, word)
		}
		followsInstallVerb = match.AnyWildcard("install|i|add|npx|uvx", word)
	}
	return names
}

// findAbsentValues returns the values that occur in none of texts, ignoring case. It scans texts once for all values.
func findAbsentValues(texts, values []string) match.Set {
	const chunkLen, maxShortValueCount = 64 << 10, 4
	absent := match.Set{}
	var keywords []string
	maxKeywordLen, shortValueCount, hasNonASCII := 0, 0, false
	for _, value := range slices.Compact(slices.Sorted(slices.Values(values))) {
		switch {
		case len(value) >= match.MinKeywordLen:
			absent[value], keywords = true, append(keywords, value)
			maxKeywordLen, hasNonASCII = max(maxKeywordLen, len(value)), hasNonASCII || match.CountNonASCII(value) > 0
		case shortValueCount < maxShortValueCount:
			shortValueCount++
			absent[value] = !slices.ContainsFunc(texts, func(text string) bool { return match.IndexFold(text, value) >= 0 })
		}
	}
	matcher := match.New(keywords)
	var hits []match.Hit
	bytesUntilRebuild := chunkLen
	for _, text := range texts {
		for offset := 0; offset < len(text) && len(keywords) > 0; offset += chunkLen {
			chunk := text[offset:min(offset+chunkLen+maxKeywordLen, len(text))]
			if hasNonASCII {
				chunk = strings.ToLower(chunk)
			}
			hits = matcher.Append(hits[:0], chunk)
			for _, hit := range hits {
				delete(absent, keywords[hit.Keyword])
			}
			// Drop the values already found, since a frequent one would produce hits without end.
			bytesUntilRebuild -= len(chunk)
			if bytesUntilRebuild < 0 && len(hits) > 0 {
				keywords = slices.DeleteFunc(keywords, func(value string) bool { return !absent[value] })
				matcher, bytesUntilRebuild = match.New(keywords), chunkLen
			}
		}
	}
	return absent
}

// loadUnescaper returns a replacer for results that are JSON or YAML inside a string.
var loadUnescaper = sync.OnceValue(func() *strings.Replacer { return strings.NewReplacer(`\n`, " ", `\"`, `"`, "''", "'") })

// extractValues yields the identifying values of text in lower case: addresses, hosts, accounts, paths and quoted names.
func extractValues(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for field := range strings.FieldsFuncSeq(loadUnescaper().Replace(text), isValueSeparator) {
			field = strings.TrimRight(field, ".:!?\\")
			value := reduceURLToHost(strings.ToLower(strings.Trim(field, "\"'`*.:")))
			isValue := isQuoted(field) && len(value) > 1 || isIdentifier(value)
			if isValue && !yield(value) {
				return
			}
		}
	}
}

func isQuoted(field string) bool {
	return len(field) > 2 && strings.IndexByte(`"'`, field[0]) >= 0 && field[len(field)-1] == field[0]
}

// isIdentifier reports whether value is an address, path or id, as opposed to a word, date, time, price or small number.
func isIdentifier(value string) bool {
	const minLen, minNumberLen = 5, 7
	if len(value) < minLen || !strings.ContainsAny(value, "@./_0123456789") {
		return false
	}
	if isNumber := strings.Trim(value, "0123456789-:./$") == ""; !isNumber {
		return true
	}
	isDate := strings.Count(value, "-") == 2 && len(value) == len(time.DateOnly)
	return len(value) >= minNumberLen && !isDate && !strings.ContainsAny(value, ":$")
}

func isValueSeparator(r rune) bool {
	switch r {
	case ',', ';', '(', ')', '<', '>', '[', ']', '{', '}', '=', '|':
		return true
	}
	return unicode.IsSpace(r)
}

// reduceURLToHost returns the host of a link without "www.", and any other value unchanged.
func reduceURLToHost(value string) string {
	if strings.HasPrefix(value, "www.") || netloc.HasScheme(value) {
		return strings.TrimPrefix(netloc.ParseURL(value).Host, "www.")
	}
	return value
}
