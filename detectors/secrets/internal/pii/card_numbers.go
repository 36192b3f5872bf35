package pii

import (
	"strings"

	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/heuristic"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
	"github.com/tracegate/tracegate/detectors/secrets/internal/search"
)

const minCardLen = 15

// matchCardNumber matches the card number that begins at start. Its value is the digits without separators.
func matchCardNumber(s *search.State, start int) {
	text := s.Text
	continuesNumber := lex.IsOneOfAt(text, start-1, ".-/+#") || lex.ByteAt(text, start-1) == ' ' && lex.Digit.HasAt(text, start-2)
	if !lex.IsOneOf(text[start], "23456") || continuesNumber || !lex.StartsWord(text, start) {
		return
	}
	end := lex.Digit.RunEnd(text, start)
	separator := lex.ByteAt(text, end)
	for digitCount := end - start; digitCount < minCardLen && lex.IsOneOf(separator, " -") && lex.ByteAt(text, end) == separator; {
		groupLen := lex.Digit.RunEnd(text, end+1) - end - 1
		if groupLen < 4 || groupLen > 6 {
			return
		}
		end, digitCount = end+1+groupLen, digitCount+groupLen
	}
	if lex.Word.HasAt(text, end) || lex.IsOneOfAt(text, end, ".-") && lex.Base62.HasAt(text, end+1) {
		return
	}
	digits := strings.ReplaceAll(strings.ReplaceAll(text[start:end], " ", ""), "-", "")
	if isCardNumber(digits) && !lex.HasNamePart(lex.Before(text, start, 12), loadWords().numericIDWords) {
		s.AddDecoded(start, end, "CARD", finding.Personal, digits)
	}
}

// isCardNumber reports whether digits is a valid card number and not a payment provider's test number.
func isCardNumber(digits string) bool {
	if !hasIssuerPrefix(digits) || !hasLuhnChecksum(digits) {
		return false
	}
	return !heuristic.IsRepetitive(digits) && digits[:8] != digits[len(digits)-8:]
}

// hasIssuerPrefix reports whether digits has the length and prefix of a major card network.
func hasIssuerPrefix(digits string) bool {
	switch len(digits) {
	case 15: // American Express
		return lex.HasAnyPrefix(digits, "34", "37")
	case 16: // Visa, Mastercard, Discover, UnionPay and JCB
		isMastercard2Series := digits[:4] >= "2221" && digits[:4] <= "2720"
		return isMastercard2Series || lex.HasAnyPrefix(digits, "4", "51", "52", "53", "54", "55", "6011", "65", "62", "35")
	}
	return false
}

func hasLuhnChecksum(digits string) bool {
	sum := 0
	for i := range len(digits) {
		digit := int(digits[len(digits)-1-i] - '0')
		if i%2 == 1 {
			digit = digit*2%10 + digit/5
		}
		sum += digit
	}
	return sum%10 == 0
}
