package shortcut

import (
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
)

// containsMeasurement reports whether text has a number that may be a measured value: a decimal
// fraction, a number with a unit, or the value of a key. It reads every tool result, so it uses no regular expression.
func containsMeasurement(text string) bool {
	for i := 0; i < len(text); i++ {
		if !match.IsDigit(text[i]) {
			continue
		}
		start := i
		for i < len(text) && (match.IsDigit(text[i]) || text[i] == '.') {
			i++
		}
		if isMeasurement(text[:start], strings.TrimSuffix(text[start:i], "."), text[i:]) {
			return true
		}
	}
	return false
}

// isMeasurement reports whether number, with the text before and after it, is no version, address, memory size or status code.
func isMeasurement(before, number, after string) bool {
	unit := strings.TrimPrefix(after, " ")
	unit = unit[:strings.IndexAny(unit[:min(len(unit), maxUnitBytes)]+" ", " \t\r\n,.)|\"\\")]
	switch unit {
	case "%", "s", "ms", "us", "µs", "ns", "seconds", "ops/s", "req/s":
		return true
	case "GiB", "MiB", "GB", "MB":
		return false
	}
	if before != "" && match.IsWordByte(before[len(before)-1]) {
		return false
	}
	if dotCount := strings.Count(number, "."); dotCount > 0 {
		return dotCount == 1
	}
	key := before[max(len(before)-maxKeyBytes, 0):]
	isValue := strings.HasSuffix(key, ": ") || strings.HasSuffix(key, "=")
	return isValue && len(number) > 1 && !match.ContainsAnyFold(key, "code", "error", "status")
}

const (
	maxUnitBytes = 8
	maxKeyBytes  = 10
)
