package scrub

import (
	"strings"

	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets"
)

// walkNestedJSON walks outer if its text, a decoded string, is JSON, JSON Lines or server-sent events, so
// that the nested JSON stays valid. isNested reports whether it was, and needsRescan whether pass 2 must
// visit the string.
func (w *walker) walkNestedJSON(outer *textUnit) (needsRescan, isNested bool) {
	const maxNestingDepth = 8
	text := outer.text
	if w.nestingDepth == maxNestingDepth || !startsLikeJSON(text) && !containsServerSentEvent(text) {
		return false, false
	}
	var units []*textUnit
	if value, err := rawjson.Parse(text); err == nil {
		units = []*textUnit{{text: value.Raw(), value: value, offset: value.Offset()}}
	} else {
		for unit, err := range readUnits(strings.NewReader(text), int64(len(text)), w.scrubber.options.Limits) {
			if err != nil {
				return false, false
			}
			units = append(units, unit)
		}
	}
	inner := walker{
		scrubber: w.scrubber, pass: w.pass, result: w.result, counts: w.counts,
		keyCache: w.keyCache, nestingDepth: w.nestingDepth + 1, joinsDeltas: true,
	}
	for _, unit := range units {
		inner.walkUnit(unit)
	}
	inner.joinDeltas(new(deltaStreams), int64(len(text)))
	for _, unit := range units {
		outer.addInnerChanges(unit, func(offset int) int { return int(unit.offset) + offset }, func(text string) string { return text })
	}
	return inner.needsRescan, true
}

// startsLikeJSON reports whether text starts with opening brackets or braces and then a string.
func startsLikeJSON(text string) bool {
	hasOpening := false
	for _, c := range []byte(text) {
		if c != '[' && c != '{' && c > ' ' {
			return hasOpening && c == '"'
		}
		hasOpening = hasOpening || c > ' '
	}
	return false
}

// containsServerSentEvent reports whether text contains `data: {"`. It searches for the brace, the rarest byte.
func containsServerSentEvent(text string) bool {
	for {
		i := strings.IndexByte(text, '{')
		if i < 0 || strings.HasSuffix(text[:i], "data: ") && strings.HasPrefix(text[i:], `{"`) {
			return i >= 0
		}
		text = text[i+1:]
	}
}

// addInnerChanges adds the changes of inner, a unit inside u. mapOffset converts an offset in inner to one
// in u, and encodeText converts replacement text.
func (u *textUnit) addInnerChanges(inner *textUnit, mapOffset func(int) int, encodeText func(string) string) {
	for _, f := range secrets.Merge(inner.findings) {
		f.Span = match.Span{Start: mapOffset(f.Start), End: mapOffset(f.End)}
		u.findings = append(u.findings, f)
	}
	for _, e := range inner.replacements {
		e.Span, e.text = match.Span{Start: mapOffset(e.Start), End: mapOffset(e.End)}, encodeText(e.text)
		u.replacements = append(u.replacements, e)
	}
}

// addStringChanges adds the changes of decoded, the decoded text of the string value in u.
func (u *textUnit) addStringChanges(decoded *textUnit, value rawjson.Value) {
	bodyStart, offsets := u.locateValue(value).Start+1, rawjson.NewOffsetMapper(stripQuotes(value.Raw()))
	u.addInnerChanges(decoded,
		func(offset int) int { return bodyStart + offsets.Raw(offset) },
		func(text string) string { return stripQuotes(rawjson.Quote(text)) })
}
