package scrub

import (
	"strings"

	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors/secrets"
)

// formatMediaPlaceholder returns the text that replaces dropped media, such as "[image removed]".
func formatMediaPlaceholder(kind string) string { return "[" + strings.ToLower(kind) + " removed]" }

// buildMediaReplacement reports whether part is an image or audio part of ATIF or of a provider's message,
// and returns the JSON of a text part that can replace it.
func buildMediaReplacement(part rawjson.Value) (replacement string, ok bool) {
	kind, typeMember := secrets.KindImage, `"type":"text",`
	switch part.Get("type").Raw() {
	case `"image"`, `"image_url"`:
	case `"input_image"`:
		typeMember = `"type":"input_text",`
	case `"audio"`, `"input_audio"`:
		kind = secrets.KindAudio
	case "": // Gemini's parts have no type
		inline := part.First("inlineData", "inline_data")
		if !inline.Exists() {
			return "", false
		}
		kind, _, _ = strings.Cut(strings.ToUpper(inline.First("mimeType", "mime_type").Str()), "/")
		if kind != secrets.KindImage && kind != secrets.KindAudio {
			return "", false
		}
		typeMember = ""
	default:
		return "", false
	}
	if typeMember != "" && !part.First("source", "data", "image_url", "input_audio", "image", "url").Exists() {
		return "", false
	}
	return "{" + typeMember + `"text":"` + formatMediaPlaceholder(kind) + `"}`, true
}

// handleMediaPart counts a media part, and replaces it if Options.DropMedia is set. It reports whether the
// walk may skip the part's members.
func (w *walker) handleMediaPart(part rawjson.Value, replacement string) (skipMembers bool) {
	w.markValueForRescan(part)
	if !w.scrubber.options.DropMedia {
		w.counts.MediaKept++
		return false
	}
	w.result.hasFindings = true
	w.counts.MediaDropped++
	w.replaceValue(part, replacement)
	return !w.scrubber.isLearning() // pass 1 still learns from its path or URL
}

// filterKeptMedia removes, in place, the Media findings that the copy keeps. It counts them unless they are
// inside a media part, which has already been counted.
func (w *walker) filterKeptMedia(findings []secrets.Finding, isInMediaPart bool) []secrets.Finding {
	remaining := findings[:0]
	for _, f := range findings {
		switch {
		case f.Class != secrets.Media || w.scrubber.options.DropMedia:
			remaining, w.result.hasFindings = append(remaining, f), true
		case !isInMediaPart:
			w.counts.MediaKept++
		}
	}
	return remaining
}

// handleTokenArray counts an array of token ids or log probabilities, which encodes a text, and empties it if
// the file has redactions. It reports whether the walk may skip the array's items.
func (w *walker) handleTokenArray(array rawjson.Value) (skipItems bool) {
	first := array.At(0)
	if first.Kind() == rawjson.Array {
		first = first.At(0)
	}
	isTokenID := first.Kind() == rawjson.Number && !strings.ContainsAny(first.Raw(), "-.")
	isLogprob := first.Get("token").Exists() && first.Get("logprob").Exists()
	if !isTokenID && !isLogprob {
		return false
	}
	w.result.hasTokenArrays = true
	w.markValueForRescan(array)
	if !w.pass.clearsTokenArrays {
		w.counts.TokenArraysKept++
		return isTokenID
	}
	w.counts.TokenArraysEmptied++
	w.replaceValue(array, "[]")
	return true
}
