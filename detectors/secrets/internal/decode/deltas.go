package decode

import (
	"strings"

	"github.com/tracegate/tracegate/detectors/secrets/internal/heuristic"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
	"github.com/tracegate/tracegate/detectors/secrets/internal/tokenformat"
)

// IsContinuation reports whether next may continue a token or an assignment that previous left
// incomplete. next must not be empty.
func IsContinuation(previous, next string) bool {
	const maxDeltaLen = 24
	head := next[:lex.TokenChar.RunEndMax(next, 0, 64)]
	isShort := len(next) <= maxDeltaLen
	if head == "" || !lex.TokenChar.HasAt(previous, len(previous)-1) {
		splitsAtSeparator := lex.IsOneOfAt(previous, len(previous)-1, "=: ") || lex.IsOneOfAt(next, 0, "=: ")
		return isShort && previous != "" && splitsAtSeparator
	}
	tail := previous[lex.TokenChar.WordStart(previous, len(previous), len(previous)):]
	switch missing := tokenformat.CountMissingBytes(tail); {
	case missing == 0:
		return isShort && !isPlainWord(head)
	case missing > 0:
		return isShort || len(head) == missing || !isPlainWord(head)
	case isShort:
		return !startsSentence(head) || !heuristic.LooksRandom(tail)
	}
	return heuristic.HasRandomPart(head) && tokenformat.CountMissingBytes(head) < 0 && !heuristic.IsDigest(head)
}

// startsSentence reports whether word is a capitalized ordinary word.
func startsSentence(word string) bool {
	isCapitalized := len(word) > 3 && lex.Upper.Has(word[0]) && lex.Lower.MatchesAll(strings.TrimRight(word[1:], "."))
	return isCapitalized && isPlainWord(word)
}
