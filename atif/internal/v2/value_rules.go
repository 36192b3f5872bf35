package v2

import (
	"strings"
	"time"

	"github.com/tracegate/tracegate/atif/internal/schema"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// optionalFields returns an optional field with the rule r for each of the space-separated names.
func optionalFields(r schema.Rule, names string) (fields []schema.Field) {
	for name := range strings.FieldsSeq(names) {
		fields = append(fields, schema.Optional(name, r))
	}
	return fields
}

// extensibleObject returns the rule for an object that has fields, more and an optional extensions
// map.
func extensibleObject(fields []schema.Field, more ...[]schema.Field) schema.Rule {
	for _, group := range more {
		fields = append(fields, group...)
	}
	return schema.Object(append(fields, schema.Optional("extensions", schema.MapOf(schema.OfKind(rawjson.Object))))...)
}

func checkIdentifier(c *schema.Validator, v rawjson.Value) {
	if c.CheckKind(rawjson.String, v) && v.Str() == "" {
		c.Report(v, "", "must not be empty")
	}
}

func checkTimestamp(c *schema.Validator, v rawjson.Value) {
	if _, err := time.Parse(time.RFC3339, strings.ToUpper(v.Str())); err != nil {
		c.Report(v, "", "expected an RFC 3339 time such as 2026-01-31T09:30:00Z")
	}
}

func isValidDigest(digest string) bool {
	sum, ok := strings.CutPrefix(digest, digestPrefix)
	return ok && len(sum) == 64 && strings.Trim(sum, "0123456789abcdef") == ""
}

func checkDigest(c *schema.Validator, v rawjson.Value) {
	if !isValidDigest(v.Str()) {
		c.Report(v, "", "expected %s and 64 lower-case hex digits", digestPrefix)
	}
}

// checkStoredBlob verifies the digest of the blob v. As in the draft, a missing blob is valid.
func checkStoredBlob(c *schema.Validator, v rawjson.Value) {
	if isValidDigest(v.Get("digest").Str()) && c.HasDigestMismatch(v) {
		c.Report(v, ".digest", "the stored blob does not have this digest")
	}
}

func checkTokenCounts(c *schema.Validator, v rawjson.Value) {
	tokens := func(name string) int64 { return v.Get(name + "_tokens").Count() }
	if v.Get("input_tokens").Exists() && tokens("input") < tokens("cache_read")+tokens("cache_write") {
		c.Report(v, ".input_tokens", "is less than the cache's read and write tokens, which it includes")
	}
	if v.Get("output_tokens").Exists() && tokens("output") < tokens("reasoning") {
		c.Report(v, ".output_tokens", "is less than the reasoning tokens, which it includes")
	}
}

// singlePayloadRule returns the rule that an object has at most one of keys, and has the key that
// keyFor returns for its type, if any.
func singlePayloadRule(keyFor func(kind string) string, keys ...string) schema.Rule {
	return func(c *schema.Validator, v rawjson.Value) {
		var present []string
		for _, key := range keys {
			if v.Get(key).Exists() {
				present = append(present, key)
			}
		}
		switch expectedKey := keyFor(v.Get("type").Str()); {
		case len(present) > 1:
			c.Report(v, "", "has both %s and %s; only one is allowed", present[0], present[1])
		case expectedKey != "" && v.Kind() == rawjson.Object && !v.Get(expectedKey).Exists():
			c.Report(v, "."+expectedKey, "this field is required for the type")
		}
	}
}
