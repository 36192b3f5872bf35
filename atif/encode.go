package atif

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"io"

	"github.com/tracegate/tracegate/atif/rawjson"
)

// Write writes t to w as indented JSON with a final newline.
func (t *Trajectory) Write(w io.Writer) error {
	return json.MarshalEncode(jsontext.NewEncoder(w, rawjson.LenientOptions(), jsontext.WithIndent("  ")), t)
}

// encodeExtra returns v as a JSON object, or an absent value if the object is empty.
func encodeExtra[T any](v T) rawjson.Value {
	if extra := rawjson.Encode(v); extra.Len() > 0 {
		return extra
	}
	return rawjson.Value{}
}
