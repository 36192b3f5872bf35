package publish

import (
	"bytes"
	"mime"
	"os"
	"path"
	"path/filepath"
	"strings"
)

func hasMediaExtension(name string) bool {
	kind := mime.TypeByExtension(path.Ext(name))
	return strings.HasPrefix(kind, "image/") || strings.HasPrefix(kind, "audio/")
}

// includeReferencedMedia selects the images and audio files that an ATIF file in their directory,
// or in its parent, refers to.
func includeReferencedMedia(candidates candidateSet) {
	mediaByDir := map[string][]*candidate{}
	for _, c := range candidates.all {
		if dir := filepath.Dir(c.Path); hasMediaExtension(c.Name) {
			mediaByDir[dir], mediaByDir[filepath.Dir(dir)] = append(mediaByDir[dir], c), append(mediaByDir[filepath.Dir(dir)], c)
		}
	}
	for _, c := range candidates.all {
		media := mediaByDir[filepath.Dir(c.Path)]
		if c.format != "atif" || len(media) == 0 {
			continue
		}
		text, _ := os.ReadFile(c.Path) // scrub reports a file that cannot be read
		for _, m := range media {
			m.hasNonTraceContent = m.hasNonTraceContent && !bytes.Contains(text, []byte(filepath.Base(m.Path)+`"`))
		}
	}
}
