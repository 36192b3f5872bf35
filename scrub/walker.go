package scrub

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets"
)

// A walker visits the values of units, and records in each unit what must change.
type walker struct {
	scrubber *scrubber
	pass     *filePass
	result   *batchResult
	counts   *Counts // in result, or a throwaway while verifying

	unit        *textUnit
	ranges      scanRanges // of unit
	keyCache    keyCache
	previousKey *keyInfo

	joinsDeltas bool    // it collects deltas for joinDeltas
	deltas      []delta // not yet joined

	nestingDepth int  // the number of JSON strings around unit
	needsRescan  bool // of a nested walk: pass 2 must scan the enclosing string again
}

// A jsonContext describes the position of a value in its record.
type jsonContext struct {
	key        *keyInfo
	parent     rawjson.Value // the enclosing object
	field      secrets.Field
	isStreamed bool // inside a delta or a chunk
	isInMedia  bool
}

// walkUnit visits the parts of unit that w.ranges selects.
func (w *walker) walkUnit(unit *textUnit) {
	w.unit, w.previousKey = unit, nil
	switch {
	case unit.text == "", w.ranges != nil && len(w.ranges) == 0:
	case unit.value.Exists():
		w.visitValue(unit.value, jsonContext{key: noKey})
	default:
		findings, hasEncodedText := w.scrubber.findSecrets(secrets.Field{}, unit.text)
		unit.findings = w.filterKeptMedia(findings, false)
		if len(findings) > 0 || hasEncodedText {
			w.markForRescan(unit, 0)
		}
	}
}

// markForRescan makes pass 2 visit the given offset of unit.
func (w *walker) markForRescan(unit *textUnit, offset int) {
	w.needsRescan = true
	if w.scrubber.isLearning() && w.nestingDepth == 0 {
		w.result.rescanOffsets = append(w.result.rescanOffsets, w.pass.textOffset+unit.offset+int64(offset))
	}
}

// markValueForRescan makes pass 2 visit value.
func (w *walker) markValueForRescan(value rawjson.Value) {
	w.markForRescan(w.unit, w.unit.locateValue(value).Start)
}

// replaceValue records that the JSON text rawJSON replaces value.
func (w *walker) replaceValue(value rawjson.Value, rawJSON string) {
	if rawJSON != value.Raw() {
		w.unit.replacements = append(w.unit.replacements, edit{Span: w.unit.locateValue(value), text: rawJSON})
	}
}

func (w *walker) isInRange(value rawjson.Value) bool {
	return w.ranges == nil || w.ranges.overlapsSpan(w.unit.locateValue(value))
}

func (w *walker) visitValue(value rawjson.Value, context jsonContext) {
	switch value.Kind() {
	case rawjson.String:
		w.visitString(value, context)
	case rawjson.Object:
		w.visitObject(value, context)
	case rawjson.Array:
		w.visitArray(value, context)
	case rawjson.Number:
		if context.field.IsPassword() {
			w.maskNumericPassword(value, context.field)
		}
	}
}

func (w *walker) visitObject(object rawjson.Value, context jsonContext) {
	if !context.isInMedia {
		if replacement, ok := buildMediaReplacement(object); ok {
			if w.handleMediaPart(object, replacement) {
				return
			}
			context.isInMedia = true
		}
	}
	if len(w.scrubber.blobs) > 0 {
		w.updateBlobReference(object)
	}
	parentKey := context.key
	for rawKey, value := range object.Members() {
		isKeyInRange := w.isInRange(rawKey)
		if !isKeyInRange && !w.isInRange(value) {
			continue
		}
		key := w.resolveKey(rawKey)
		if isKeyInRange && !key.isClean {
			w.visitString(rawKey, jsonContext{key: noKey})
		}
		if key.hasTrait(traitBlobDigest) {
			w.markValueForRescan(value)
		}
		inner := jsonContext{key: key, parent: object, field: key.field, isStreamed: context.isStreamed || key.hasTrait(traitDelta), isInMedia: context.isInMedia}
		switch {
		case key.hasTrait(traitNamedBySibling):
			inner.field = findSiblingField(object, parentKey)
		case key.hasTrait(traitPrivateJWKMember) && object.Get("kty").Exists():
			inner.field = secrets.ParseField("", "private_key")
		case parentKey.hasTrait(traitTokenArray) && key.name == "content": // OpenAI's logprobs
			inner.key = parentKey
		case key.hasTrait(traitNamedByParent) && object.Get("type").Raw() == `"Organization"`:
			inner.field = secrets.Field{}
		case key.hasTrait(traitNamedByParent) && parentKey.hasTrait(traitSignificantParent):
			inner.field = secrets.ParseField(parentKey.name, key.name)
		}
		w.visitValue(value, inner)
	}
}

func (w *walker) visitArray(array rawjson.Value, context jsonContext) {
	if context.key.hasTrait(traitTokenArray) && w.handleTokenArray(array) {
		return
	}
	if context.key == noKey && isAsciinemaEvent(array) {
		w.visitString(array.At(2), jsonContext{key: &keyInfo{name: array.At(1).Str()}, isStreamed: true})
		return
	}
	var previous rawjson.Value
	for i, item := range array.Items() {
		if w.isInRange(item) {
			inner := context
			isValueOfPair := i == 1 && !array.At(2).Exists() && !context.key.hasTrait(traitNameList)
			if isValueOfPair || strings.HasPrefix(previous.Raw(), `"--`) {
				inner.field = cmp.Or(parsePairField(previous, item), context.field)
			}
			w.visitValue(item, inner)
		}
		previous = item
	}
}

// findSiblingField returns the field for the "value" member of object. A sibling member names it, or else
// objectKey, the key of the object itself.
func findSiblingField(object rawjson.Value, objectKey *keyInfo) secrets.Field {
	name := object.First("name", "key", "Name", "Key", "path")
	if !name.Exists() && (object.Get("sensitive").Bool() || object.Len() == 1) { // Terraform outputs have "sensitive"
		return objectKey.field
	}
	return secrets.ParseField("", path.Base(name.Str()))
}

// parsePairField returns the field for adjacent array items that are a flag and its argument, or a header
// and its value.
func parsePairField(name, value rawjson.Value) secrets.Field {
	if name.Kind() != rawjson.String || value.Kind() != rawjson.String || strings.HasPrefix(value.Raw(), `"-`) {
		return secrets.Field{}
	}
	field := secrets.ParseField("", name.Str())
	if !field.IsZero() && secrets.IsSecretName(value.Str()) { // a list of names
		return secrets.Field{}
	}
	return field
}

// maskNumericPassword replaces a number with a string that holds its mask. No other masking changes a value's type.
func (w *walker) maskNumericPassword(number rawjson.Value, field secrets.Field) {
	findings, _ := w.scrubber.findSecrets(field, number.Raw())
	if len(findings) == 0 {
		return
	}
	w.result.hasFindings = true
	w.markValueForRescan(number)
	mask := w.scrubber.options.Masker.FormatMask(findings[0].Kind, findings[0].Value)
	w.unit.replacements = append(w.unit.replacements, edit{w.unit.locateValue(number), rawjson.Quote(mask), findings[0]})
}

func (w *walker) visitString(value rawjson.Value, context jsonContext) {
	key, rawBody := context.key, stripQuotes(value.Raw())
	if key.hasTrait(traitOpaque) && secrets.IsOpaqueData(value.Str()) {
		return
	}
	mayBeDelta := (context.isStreamed || key.hasTrait(traitText)) && !key.hasTrait(traitDeltaMetadata)
	if mayBeDelta && w.joinsDeltas && rawBody != "" {
		w.deltas = append(w.deltas, delta{w.unit, value, key, context.parent, context.isStreamed})
	}
	isLearning := w.scrubber.isLearning()
	skipsClean := isLearning && context.field.IsZero()
	if len(rawBody) < match.MinKeywordLen || skipsClean && rawBody == string(key.lastCleanValue) {
		return
	}
	slot := w.scrubber.findingCache.lookUpSlot(rawBody)
	if skipsClean && slot.flags == flagClean {
		key.rememberCleanValue(rawBody)
		return
	}
	decoded := textUnit{text: value.Str()}
	needsRescan, isNested := w.walkNestedJSON(&decoded)
	if !isNested {
		findings, hasEncodedText := w.scrubber.findSecretsCached(slot, context.field, decoded.text)
		needsRescan = hasEncodedText || len(findings) > 0
		decoded.findings = w.filterKeptMedia(findings, context.isInMedia)
	}
	switch {
	case isLearning && (needsRescan || hasUncommonEscape(rawBody, decoded.text)):
		w.markValueForRescan(value)
	case isLearning:
		slot.storeFlags(flagClean)
		key.rememberCleanValue(rawBody)
	case decoded.hasChanges():
		w.unit.addStringChanges(&decoded, value)
		if key.hasTrait(traitThinking) && context.parent.First("signature", "thinkingSignature", "thoughtSignature").Str() != "" {
			w.counts.SignaturesBroken++
		}
	}
}

// stripQuotes returns the undecoded body of a JSON string.
func stripQuotes(rawString string) string { return rawString[1 : len(rawString)-1] }

// hasUncommonEscape reports whether rawBody has an escape such as \u0041, which hides a value from a search
// of undecoded text. decoded is the decoded form of rawBody.
func hasUncommonEscape(rawBody, decoded string) bool {
	// Decoding a two-byte escape removes one byte and one backslash. Counting is much faster than parsing.
	if removed := len(rawBody) - len(decoded); removed == 0 || removed == strings.Count(rawBody, `\`)-strings.Count(decoded, `\`) {
		return false
	}
	for {
		_, rest, ok := strings.Cut(rawBody, `\u00`)
		if !ok || len(rest) < 2 {
			return false
		}
		if c, err := strconv.ParseUint(rest[:2], 16, 8); err == nil && !secrets.IsCommonlyEscaped(byte(c)) {
			return true
		}
		rawBody = rest
	}
}
