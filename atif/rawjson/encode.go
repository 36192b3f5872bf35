package rawjson

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
)

// MarshalJSONTo writes v as strict JSON. NaN and the infinities become null.
func (v Value) MarshalJSONTo(enc *jsontext.Encoder) error {
	switch v.Kind() {
	case String:
		return enc.WriteToken(jsontext.String(v.Str()))
	case Array:
		return v.marshalChildren(enc, jsontext.BeginArray, jsontext.EndArray)
	case Object:
		return v.marshalChildren(enc, jsontext.BeginObject, jsontext.EndObject)
	}
	if raw := jsontext.Value(v.Raw()); raw.IsValid() {
		return enc.WriteValue(raw)
	}
	return enc.WriteToken(jsontext.Null)
}

func (v Value) marshalChildren(enc *jsontext.Encoder, begin, end jsontext.Token) error {
	if err := enc.WriteToken(begin); err != nil {
		return err
	}
	for i := v.index + 1; i < v.node().next; i = v.doc.nodes[i].next {
		if err := (Value{v.doc, i}).MarshalJSONTo(enc); err != nil {
			return err
		}
	}
	return enc.WriteToken(end)
}

// NewSingletonObject returns the object {key: v}, with the line number of v. key must not need
// escaping.
func NewSingletonObject(key string, v Value) Value {
	object, _ := ParseAt(`{"`+key+`":`+cmp.Or(v.Raw(), "null")+"}", v.Line())
	return object
}

// StringObject returns an object of strings, built from pairs of alternating keys and values.
func StringObject(pairs ...string) Value {
	text := []byte{'{'}
	for i, s := range pairs {
		if i > 0 {
			text = append(text, ",:"[i%2])
		}
		text = AppendQuote(text, s)
	}
	v, _ := Parse(string(text) + "}")
	return v
}

// LenientOptions returns the JSON options that accept what traces contain: duplicate keys, and
// invalid UTF-8, which is written as U+FFFD. Map keys are written in sorted order.
func LenientOptions() json.Options {
	return json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), json.Deterministic(true))
}

// Encode marshals v with [LenientOptions] and parses the result. It is for types that always
// marshal: after an error it returns an absent Value.
func Encode(v any) Value {
	text, _ := json.Marshal(v, LenientOptions())
	value, _ := Parse(string(text))
	return value
}
