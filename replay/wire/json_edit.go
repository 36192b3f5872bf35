package wire

import (
	"encoding/json/jsontext"
	"strings"

	"github.com/tracegate/tracegate/atif/rawjson"
)

// A jsonDocument is parsed JSON with pending edits. Values that are not edited retain their source
// text, so unknown fields and signatures are preserved.
type jsonDocument struct {
	root     rawjson.Value
	replaced map[rawjson.Value]string   // the new JSON text of a value; "" removes it
	added    map[rawjson.Value][]string // the members or items to append to a container
}

func (d *jsonDocument) isEdited() bool { return len(d.replaced)+len(d.added) > 0 }

// replace replaces v with the JSON text raw. It does nothing if v is absent.
func (d *jsonDocument) replace(v rawjson.Value, raw string) {
	if v.Kind() == rawjson.Absent || v.Raw() == raw {
		delete(d.replaced, v)
		return
	}
	if d.replaced == nil {
		d.replaced = map[rawjson.Value]string{}
	}
	d.replaced[v] = raw
}

func (d *jsonDocument) remove(v rawjson.Value) { d.replace(v, "") }

func (d *jsonDocument) appendTo(container rawjson.Value, raw ...string) {
	if d.added == nil {
		d.added = map[rawjson.Value][]string{}
	}
	d.added[container] = append(d.added[container], raw...)
}

// setMember sets the member key of object to the JSON text raw, or removes it if raw is empty.
func (d *jsonDocument) setMember(object rawjson.Value, key, raw string) {
	if v := object.Get(key); v.Kind() != rawjson.Absent {
		d.replace(v, raw)
	} else if raw != "" {
		d.appendTo(object, rawjson.Quote(key)+":"+raw)
	}
}

// render returns v, a value in the document, as single-line JSON with the edits applied.
func (d *jsonDocument) render(v rawjson.Value) string {
	var out strings.Builder
	out.Grow(len(v.Raw()))
	d.writeValue(&out, v)
	return out.String()
}

func (d *jsonDocument) writeValue(out *strings.Builder, v rawjson.Value) {
	if raw, ok := d.replaced[v]; ok {
		out.WriteString(raw)
		return
	}
	source := v.Raw()
	if v.Kind() != rawjson.Object && v.Kind() != rawjson.Array {
		out.WriteString(source)
		return
	}
	out.WriteByte(source[0])
	comma := ""
	entry := func(key string, value rawjson.Value) {
		if raw, ok := d.replaced[value]; !ok || raw != "" {
			out.WriteString(comma + key)
			d.writeValue(out, value)
			comma = ","
		}
	}
	for key, value := range v.Members() {
		entry(key.Raw()+":", value)
	}
	for _, item := range v.Items() {
		entry("", item)
	}
	if added := d.added[v]; len(added) > 0 {
		out.WriteString(comma + strings.Join(added, ","))
	}
	out.WriteByte(source[len(source)-1])
}

// parseJSON returns the value in text, or an absent value if text is not JSON.
func parseJSON(text string) rawjson.Value {
	v, _ := rawjson.Parse(text)
	return v
}

// isStrictJSON reports whether all JSON parsers read text alike: it is valid and has no duplicate
// keys. Parsers differ on duplicates, and some repair invalid JSON.
func isStrictJSON(text string) bool {
	return jsontext.Value(text).IsValid(jsontext.AllowInvalidUTF8(true))
}
