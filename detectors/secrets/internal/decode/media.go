package decode

import (
	"strings"

	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/heuristic"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
)

// DetectMediaKind returns finding.KindImage or finding.KindAudio if a run of base64 starts with the magic
// number of such a file, and "" otherwise.
func DetectMediaKind(run string) string {
	const minMediaLen = 56
	if len(run) < minMediaLen {
		return ""
	}
	switch run[:4] {
	case "iVBO", "/9j/", "_9j_", "R0lG", "SUkq": // PNG, JPEG in both alphabets, GIF, TIFF
		return finding.KindImage
	case "UklG": // RIFF, which is WebP or WAV
		if run[11:16] == "XRUJQ" {
			return finding.KindImage
		}
		return finding.KindAudio
	case "SUQz", "T2dn", "Zkxh", "GkXf", "//uQ", "//tQ": // ID3, Ogg, FLAC, WebM, MP3 frames
		return finding.KindAudio
	}
	return ""
}

// findFoldedBase64End returns the end of the base64 data that has a run ending at end. It follows the
// data across line breaks and escaped slashes.
func findFoldedBase64End(text string, end int) int {
	const minLineLen = 60
	for {
		if strings.HasPrefix(text[end:], `\/`) {
			end = lex.Base64Any.RunEnd(text, end+1)
			continue
		}
		lineStart := lex.Newline.RunEnd(text, end)
		lineEnd := lex.Base64Std.RunEnd(text, lineStart)
		if lineStart == end || lineEnd-lineStart < minLineLen || !heuristic.LooksRandom(text[lineStart:lineEnd]) {
			return lex.Equals.RunEnd(text, end)
		}
		end = lineEnd
	}
}
