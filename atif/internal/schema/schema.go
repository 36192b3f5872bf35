// Package schema provides the combinators in which the ATIF v1 and v2 validators describe JSON
// structure. A Rule checks one value and reports violations, with their JSON paths, to a Validator.
package schema

import (
	"encoding/json/jsontext"
	"fmt"
	"slices"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// A Validator collects the violations of one document. Rules are built once and shared, so it also
// has the per-document state that they read. The zero value is ready to use.
type Validator struct {
	Violations []atif.Violation

	// MediaExists reports whether a v1 document's local media file exists.
	MediaExists func(path string) bool
	// MinorVersion is that of the v1 document that is being checked.
	MinorVersion int

	// Strict selects v2's conventions: null differs from absent, and numbers cannot be quoted.
	Strict bool
	// InPatch is set inside a v2 event, where RequiredUnlessPatch fields are optional.
	InPatch bool
	// HasDigestMismatch reports whether the content of a v2 blob differs from its digest.
	HasDigestMismatch func(blob rawjson.Value) bool

	path   []pathSegment  // from the root to the current value; formatted only for a violation
	buffer jsontext.Value // reused by String; a copy of every string would double the heap
}

// A pathSegment is an object key or, if key is empty, an array index.
type pathSegment struct {
	key   string
	index int
}

// A Rule checks v, which is neither absent nor null unless it is an element of an array or a map.
type Rule func(c *Validator, v rawjson.Value)

// A Field is a key that an object may have, with the rule for its value.
type Field struct {
	name                string
	required            bool
	requiredUnlessPatch bool
	rule                Rule
}

// Required returns a field that must be present.
func Required(name string, rule Rule) Field { return Field{name: name, required: true, rule: rule} }

// RequiredUnlessPatch returns a field that only a v2 event may omit.
func RequiredUnlessPatch(name string, rule Rule) Field {
	return Field{name: name, requiredUnlessPatch: true, rule: rule}
}

// Optional returns a field that may be absent.
func Optional(name string, rule Rule) Field { return Field{name: name, rule: rule} }

// Report records a violation on the line of v. pathSuffix, such as ".step_id", is appended to the
// path of the current value.
func (c *Validator) Report(v rawjson.Value, pathSuffix, format string, args ...any) {
	path := []byte("$")
	for _, segment := range c.path {
		if segment.key == "" {
			path = fmt.Appendf(path, "[%d]", segment.index)
		} else {
			path = append(append(path, '.'), segment.key...)
		}
	}
	c.Violations = append(c.Violations, atif.Violation{
		Path: string(path) + pathSuffix, Line: v.Line(), Message: fmt.Sprintf(format, args...),
	})
}

// checkChild applies rule to v, the child of the current value at segment.
func (c *Validator) checkChild(segment pathSegment, v rawjson.Value, rule Rule) {
	c.path = append(c.path, segment)
	rule(c, v)
	c.path = c.path[:len(c.path)-1]
}

// CheckKind reports whether v has kind, and records a violation if not.
func (c *Validator) CheckKind(kind rawjson.Kind, v rawjson.Value) bool {
	if v.Kind() != kind {
		c.Report(v, "", "expected %v, found %v", kind, v.Kind())
	}
	return v.Kind() == kind
}

// CheckFields checks fields of v and ignores other keys. It reports whether v is an object.
func (c *Validator) CheckFields(v rawjson.Value, fields []Field) bool {
	if !c.CheckKind(rawjson.Object, v) {
		return false
	}
	for _, f := range fields {
		switch value := v.Get(f.name); {
		case value.Exists():
			c.checkChild(pathSegment{key: f.name}, value, f.rule)
		case f.required || f.requiredUnlessPatch && !c.InPatch:
			c.Report(v, "."+f.name, "this field is required")
		case c.Strict && value.Kind() == rawjson.Null:
			c.Report(value, "."+f.name, "null is not allowed; omit the field")
		}
	}
	return true
}

// CheckObject is CheckFields that also records a violation for each key that is not in fields.
func (c *Validator) CheckObject(v rawjson.Value, fields ...Field) bool {
	extensionKey := "extra"
	if c.Strict {
		extensionKey = "extensions"
	}
	isObject := c.CheckFields(v, fields)
	for key := range v.Members() {
		name := key.Str()
		if !slices.ContainsFunc(fields, func(f Field) bool { return f.name == name }) {
			c.Report(key, "."+atif.PrintableKey(name), "unknown field; custom data belongs in %s", extensionKey)
		}
	}
	return isObject
}
