package gate

import (
	"bytes"
	"fmt"

	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors/secrets"
)

// Tool returns the name of the call's tool, with secrets masked.
func (d *Decision) Tool() secrets.Masked { return d.gate.masker.Mask(d.call.Name) }

// Arguments returns the call's complete arguments as JSON, with secrets masked. For an oversize
// call it returns a JSON string that gives the size.
func (d *Decision) Arguments() secrets.Masked {
	if d.isOversize() {
		return d.session.mask(fmt.Sprintf(`"[%d bytes]"`, len(d.call.Arguments.Raw())))
	}
	// JSON escapes can hide a secret, so each string is masked after decoding. The second pass, over
	// the whole text, finds the secrets that only their keys identify.
	maskString := func(text string) string { return d.session.mask(text).String() }
	return d.gate.masker.Mask(string(appendCompactJSON(nil, rawjson.ParseEmbedded(d.call.Arguments), maskString)))
}

func (d *Decision) isOversize() bool {
	return len(d.call.Arguments.Raw()) > d.gate.config.MaxArgumentBytes
}

// appendCompactJSON appends v to dst without whitespace, with transform applied to every string,
// including keys.
func appendCompactJSON(dst []byte, v rawjson.Value, transform func(string) string) []byte {
	switch v.Kind() {
	case rawjson.Absent:
		return append(dst, "null"...)
	case rawjson.String:
		return rawjson.AppendQuote(dst, transform(v.Str()))
	case rawjson.Array:
		dst = append(dst, '[')
		for _, item := range v.Items() {
			dst = append(appendCompactJSON(dst, item, transform), ',')
		}
		return append(bytes.TrimSuffix(dst, []byte{','}), ']')
	case rawjson.Object:
		dst = append(dst, '{')
		for key, value := range v.Members() {
			dst = append(appendCompactJSON(dst, key, transform), ':')
			dst = append(appendCompactJSON(dst, value, transform), ',')
		}
		return append(bytes.TrimSuffix(dst, []byte{','}), '}')
	}
	return append(dst, v.Raw()...)
}
