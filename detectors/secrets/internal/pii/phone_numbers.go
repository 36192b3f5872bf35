package pii

import (
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/heuristic"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
	"github.com/tracegate/tracegate/detectors/secrets/internal/search"
)

// matchPhoneNumber matches the international number whose + is at offset start. It rejects a time zone
// offset, a sum and an added line of a diff.
func matchPhoneNumber(s *search.State, start int) {
	const minDigits, maxDigits, maxGroups = 9, 15, 7
	text := s.Text
	end, digitCount, groupCount := start+1, 0, 0
	for i := end; groupCount <= maxGroups && lex.Digit.HasAt(text, i); {
		groupEnd := lex.Digit.RunEnd(text, i)
		if digitCount+groupEnd-i > maxDigits {
			break
		}
		end, digitCount, groupCount = groupEnd, digitCount+groupEnd-i, groupCount+1
		if strings.HasPrefix(text[end:], "  ") {
			break
		}
		i = lex.SkipAny(lex.Truncate(text, end+2), end, " ", "-", ".", "(", ")")
	}
	if digitCount < minDigits || groupCount > maxGroups {
		return
	}
	number := text[start:end]
	isSeparate := lex.StartsWord(text, start) && !lex.IsOneOfAt(text, start-1, ")]+/") && !lex.Base64Any.HasAt(text, end)
	if !isSeparate || !isPlausiblePhoneNumber(number, digitCount) {
		return
	}
	hasLongCountryCode := groupCount > 1 && lex.Digit.RunEnd(number, 1) > 4
	isShortInteger := groupCount == 1 && digitCount < 11
	isDiffLine := lex.ByteAt(text, start-1) == '\n' && groupCount != 3 && groupCount != 4
	needsLabel := hasLongCountryCode || isShortInteger || isDiffLine
	if !needsLabel || match.ContainsAnyFold(lex.Before(text, start, 32), loadWords().phoneWords...) {
		s.Add(start, end, "PHONE", finding.Personal, "")
	}
}

// isPlausiblePhoneNumber rejects an invalid country code, a decimal fraction and filler. number starts with +.
func isPlausiblePhoneNumber(number string, digitCount int) bool {
	if number[1] == '0' || number[1] == '1' && digitCount != 11 {
		return false
	}
	return strings.Count(number, ".") != 1 && !heuristic.IsRepetitive(number) && !strings.Contains(number, "1234567")
}
