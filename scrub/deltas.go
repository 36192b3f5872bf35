package scrub

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets"
)

// deltaStreams joins consecutive strings under the same key, so that a secret is found even if no single
// delta contains all of it.
type deltaStreams []*deltaStream

// A deltaStream is the pending deltas of one key.
type deltaStream struct {
	keyName string
	deltas  []delta
	rawTail string // the last bytes of their undecoded text
}

// A delta is a string that may be a fragment of a longer text.
type delta struct {
	unit       *textUnit
	value      rawjson.Value
	key        *keyInfo
	parent     rawjson.Value // the enclosing object
	isStreamed bool          // a key marks it as a delta
}

// streamOverlapBytes is how much of a stream is searched again with the next batch.
const streamOverlapBytes = 8 << 10

// findOrCreate returns the stream for keyName, or nil if there are already too many streams.
func (streams *deltaStreams) findOrCreate(keyName string) *deltaStream {
	const maxStreams = 32
	if i := slices.IndexFunc(*streams, func(stream *deltaStream) bool { return stream.keyName == keyName }); i >= 0 {
		return (*streams)[i]
	}
	if len(*streams) == maxStreams {
		return nil
	}
	stream := &deltaStream{keyName: keyName}
	*streams = append(*streams, stream)
	return stream
}

// joinDeltas adds the walker's deltas to their streams and searches each stream. The last deltas of the units
// from batchOffset on stay in their streams for the next batch.
func (w *walker) joinDeltas(streams *deltaStreams, batchOffset int64) {
	for _, d := range w.deltas {
		if stream := streams.findOrCreate(d.key.name); stream != nil {
			w.appendDelta(stream, d)
		}
	}
	w.deltas = nil
	for _, stream := range *streams {
		w.searchStream(stream)
		first := len(stream.deltas)
		for size := 0; first > 0 && size < streamOverlapBytes && stream.deltas[first-1].unit.offset >= batchOffset; first-- {
			size += len(stream.deltas[first-1].value.Raw())
		}
		stream.deltas = slices.Clone(stream.deltas[first:])
		if len(stream.deltas) == 0 {
			stream.rawTail = ""
		}
	}
}

// appendDelta adds d to stream. If d does not continue the stream, it first searches and resets the stream.
func (w *walker) appendDelta(stream *deltaStream, d delta) {
	const maxTailLen = 256
	rawBody := stripQuotes(d.value.Raw())
	if len(stream.deltas) > 0 && !d.continuesText(stream.rawTail) {
		w.searchStream(stream)
		stream.deltas, stream.rawTail = stream.deltas[:0], ""
	}
	stream.deltas = append(stream.deltas, d)
	if len(rawBody) < maxTailLen {
		rawBody = stream.rawTail + rawBody
	}
	stream.rawTail = rawBody[max(len(rawBody)-maxTailLen, 0):]
}

// continuesText reports whether d may continue a text that ends in rawTail.
func (d delta) continuesText(rawTail string) bool {
	return d.isStreamed || secrets.IsContinuation(rawTail, stripQuotes(d.value.Raw())) || isDeltaRecord(d.parent)
}

// isDeltaRecord reports whether the members of record mark it as streamed output.
func isDeltaRecord(record rawjson.Value) bool {
	return isDeltaName(record.Get("type").Raw()) || record.Get("delta").Bool() || record.Get("done").Kind() == rawjson.Bool
}

// isAsciinemaEvent reports whether array has the form [time, "o", text].
func isAsciinemaEvent(array rawjson.Value) bool {
	hasTimeAndCode := array.At(0).Kind() == rawjson.Number && len(array.At(1).Raw()) == len(`"o"`)
	return hasTimeAndCode && array.At(2).Kind() == rawjson.String && !array.At(3).Exists()
}

// searchStream searches the joined text of stream, and masks the part of each finding in each delta.
func (w *walker) searchStream(stream *deltaStream) {
	deltas := stream.deltas
	if len(deltas) < 2 {
		return
	}
	var joined strings.Builder
	starts := make([]int, len(deltas)+1)
	for i, d := range deltas {
		joined.WriteString(d.value.Str())
		starts[i+1] = joined.Len()
		w.markForRescan(d.unit, d.unit.locateValue(d.value).Start)
	}
	findings, _ := w.scrubber.findSecrets(secrets.Field{}, joined.String())
	changes := make([]textUnit, len(deltas))
	for _, f := range findings {
		if f.Class == secrets.Media {
			continue
		}
		w.result.hasFindings = true
		next, _ := slices.BinarySearch(starts, f.Start+1)
		for i := next - 1; i < len(deltas) && starts[i] < f.End; i++ {
			fragment := f
			fragment.Span = match.Span{Start: max(f.Start-starts[i], 0), End: min(f.End, starts[i+1]) - starts[i]}
			changes[i].findings = append(changes[i].findings, fragment)
		}
	}
	for i, d := range deltas {
		if changes[i].hasChanges() && !w.scrubber.isLearning() {
			d.unit.addStringChanges(&changes[i], d.value)
		}
	}
}
