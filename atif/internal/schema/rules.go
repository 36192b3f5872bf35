package schema

import (
	"encoding/json/jsontext"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// Object returns the rule for an object that has no keys other than fields.
func Object(fields ...Field) Rule {
	return func(c *Validator, v rawjson.Value) { c.CheckObject(v, fields...) }
}

// OfKind returns the rule for any value of kind.
func OfKind(kind rawjson.Kind) Rule {
	return func(c *Validator, v rawjson.Value) { c.CheckKind(kind, v) }
}

// ArrayOf returns the rule for an array whose elements satisfy element.
func ArrayOf(element Rule) Rule {
	return func(c *Validator, v rawjson.Value) {
		c.CheckKind(rawjson.Array, v)
		for i, value := range v.Items() {
			c.checkChild(pathSegment{index: i}, value, element)
		}
	}
}

// MapOf returns the rule for an object with arbitrary keys whose values satisfy element.
func MapOf(element Rule) Rule {
	return func(c *Validator, v rawjson.Value) {
		c.CheckKind(rawjson.Object, v)
		for key, value := range v.Members() {
			c.checkChild(pathSegment{key: atif.PrintableKey(key.Str())}, value, element)
		}
	}
}

// AllOf returns the rule that applies each of rules.
func AllOf(rules ...Rule) Rule {
	return func(c *Validator, v rawjson.Value) {
		for _, rule := range rules {
			rule(c, v)
		}
	}
}

// OneOf returns the rule for a string that is one of values.
func OneOf(values ...string) Rule {
	return func(c *Validator, v rawjson.Value) {
		if !slices.Contains(values, v.Str()) {
			c.Report(v, "", "expected one of %s", strings.Join(values, ", "))
		}
	}
}

// AtLeast returns the rule for a number that satisfies numberRule and is not below minimum.
func AtLeast(minimum float64, numberRule Rule) Rule {
	return func(c *Validator, v rawjson.Value) {
		numberRule(c, v)
		if n, ok := v.Float(); ok && n < minimum {
			c.Report(v, "", "must be at least %v", minimum)
		}
	}
}

// String is the rule for a string in strict JSON syntax. It accepts invalid UTF-8.
func String(c *Validator, v rawjson.Value) {
	if !c.CheckKind(rawjson.String, v) {
		return
	}
	c.buffer = append(c.buffer[:0], v.Raw()...)
	if !c.buffer.IsValid(jsontext.AllowInvalidUTF8(true)) {
		c.Report(v, "", "the string contains an unescaped control character or an invalid escape")
	}
}

// Integer is the rule for an integer.
func Integer(c *Validator, v rawjson.Value) {
	if _, ok := v.Int(); !ok || !c.acceptsAsNumber(v) {
		c.Report(v, "", "expected an integer, found %v", v.Kind())
	}
}

// Number is the rule for any number, including NaN and the infinities, or a finite one in a string.
func Number(c *Validator, v rawjson.Value) {
	if _, ok := v.Float(); !ok {
		c.CheckKind(rawjson.Number, v)
	}
}

// FiniteNumber is the rule for a number other than NaN and the infinities.
func FiniteNumber(c *Validator, v rawjson.Value) {
	if _, ok := v.Float(); !ok || !c.acceptsAsNumber(v) {
		c.Report(v, "", "expected a finite number, found %v", v.Kind())
	}
}

// acceptsAsNumber reports whether the kind of v is valid for a number. Harbor's v1 models accept a
// number in a string.
func (c *Validator) acceptsAsNumber(v rawjson.Value) bool {
	return !c.Strict || v.Kind() == rawjson.Number
}
