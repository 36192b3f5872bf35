package wire

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tracegate/tracegate/atif/rawjson"
)

// encodeWith returns object as single-line JSON with members set from pairs, which alternates keys
// and JSON text. Empty text removes the member. Without pairs, object may be any value.
func encodeWith(object rawjson.Value, pairs ...string) string {
	var d jsonDocument
	for i := 0; i < len(pairs); i += 2 {
		d.setMember(object, pairs[i], pairs[i+1])
	}
	return d.render(object)
}

// encodeObject returns a JSON object from pairs, which alternates keys and JSON text. It omits
// members whose text is empty.
func encodeObject(pairs ...string) string {
	var members []string
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			members = append(members, rawjson.Quote(pairs[i])+":"+pairs[i+1])
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

// encodeArray returns a JSON array of items, each of which is JSON text. It omits empty items.
func encodeArray(items ...string) string {
	return "[" + strings.Join(slices.DeleteFunc(slices.Clone(items), func(item string) bool { return item == "" }), ",") + "]"
}

// quoteOrOmit returns text as a JSON string, or "" if text is empty, so that encodeObject omits the
// member.
func quoteOrOmit(text string) string {
	if text == "" {
		return ""
	}
	return rawjson.Quote(text)
}

func encodeInt[N int | int64](n N) string { return strconv.FormatInt(int64(n), 10) }

// splitInHalf splits text at a rune boundary near its middle, so that an encoded stream delivers
// arguments in several deltas, as real servers do.
func splitInHalf(text string) []string {
	for i := range text {
		if i > 0 && i >= len(text)/2 {
			return []string{text[:i], text[i:]}
		}
	}
	return []string{text}
}
