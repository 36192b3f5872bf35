package atif

import (
	"strings"

	"github.com/tracegate/tracegate/atif/rawjson"
)

func (b *Builder) mask(text string) string {
	if b.Mask == nil || text == "" {
		return text
	}
	return b.Mask(text)
}

// maskObject returns the object v with its keys and strings masked. For any other kind it returns
// an absent value.
func (b *Builder) maskObject(v rawjson.Value) rawjson.Value {
	switch {
	case v.Kind() != rawjson.Object:
		return rawjson.Value{}
	case b.Mask == nil:
		return v
	}
	var masked strings.Builder
	source, copied := v.Raw(), 0
	var walk func(rawjson.Value)
	walk = func(inner rawjson.Value) {
		if text := inner.Str(); text != "" {
			start := int(inner.Offset() - v.Offset())
			masked.WriteString(source[copied:start])
			masked.WriteString(rawjson.Quote(b.Mask(text)))
			copied = start + len(inner.Raw())
		}
		for _, item := range inner.Items() {
			walk(item)
		}
		for key, value := range inner.Members() {
			walk(key)
			walk(value)
		}
	}
	walk(v)
	if object, err := rawjson.Parse(masked.String() + source[copied:]); err == nil {
		return object
	}
	return rawjson.StringObject("input", b.Mask(source)) // nesting exceeds rawjson.DefaultMaxDepth
}
