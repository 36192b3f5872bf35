package atif

import (
	"strings"
	"time"
)

// timeLayouts lists the ISO 8601 variants that Python's datetime.fromisoformat accepts. Go accepts
// fractional seconds in each.
var timeLayouts = []string{
	time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07",
	"2006-01-02T15:04Z07:00", "2006-01-02T15:04", "20060102T150405Z0700", "20060102T150405", time.DateOnly,
}

// ParseTime parses an ISO 8601 timestamp and reports whether it is valid. A timestamp without a
// zone is in UTC.
func ParseTime(text string) (time.Time, bool) {
	if text == "" {
		return time.Time{}, false
	}
	if strings.HasSuffix(text, "Z") {
		if t, err := time.Parse(time.RFC3339, text); err == nil {
			return t, true // the common case
		}
	}
	text = strings.ToUpper(strings.Replace(text, " ", "T", 1))
	// Make RFC 3339 match if possible: it has a fast path, and each failed layout is slow.
	if len(text) >= len(time.DateTime) && !strings.ContainsAny(text[len(time.DateOnly):], "Z+-") {
		text += "Z"
	}
	for _, layout := range timeLayouts {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}
