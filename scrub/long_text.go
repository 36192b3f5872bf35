package scrub

import (
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets"
)

const (
	chunkBytes = 512 << 10
	// chunkMargin is read on both sides of a chunk. It is twice the length of the longest value that a rule matches.
	chunkMargin = 16 << 10
)

// A searchFunc returns the findings in text, and whether text has encoded parts.
type searchFunc func(s *scrubber, text string) (findings []secrets.Finding, hasEncodedText bool)

// searchInChunks applies search to text, and divides a very long text among workers. Chunks and their margins
// end at spaces, so base64 of any length is not split.
func (s *scrubber) searchInChunks(text string, search searchFunc) (findings []secrets.Finding, hasEncodedText bool) {
	if len(text) < 4*chunkBytes {
		return search(s, text)
	}
	chunks := splitChunks(text)
	chunkFindings, isEncoded := make([][]secrets.Finding, len(chunks)), make([]bool, len(chunks))
	var workers errgroup.Group
	workers.SetLimit(s.countWorkersPerFile())
	for i, chunk := range chunks {
		workers.Go(func() error {
			chunkFindings[i], isEncoded[i] = s.searchChunk(text, chunk, search)
			return nil
		})
	}
	_ = workers.Wait() // no worker returns an error
	return secrets.Merge(slices.Concat(chunkFindings...)), slices.Contains(isEncoded, true)
}

func splitChunks(text string) (chunks []match.Span) {
	for start := 0; start < len(text); {
		end := findNextSpace(text, start+chunkBytes)
		chunks, start = append(chunks, match.Span{Start: start, End: end}), end
	}
	return chunks
}

// findNextSpace returns the offset of the first space at or after start, or len(text).
func findNextSpace(text string, start int) int {
	start = min(start, len(text))
	if i := strings.IndexByte(text[start:], ' '); i >= 0 {
		return start + i
	}
	return len(text)
}

// searchChunk searches chunk and its margins, and returns the findings that overlap chunk, with offsets in text.
func (s *scrubber) searchChunk(text string, chunk match.Span, search searchFunc) (findings []secrets.Finding, hasEncodedText bool) {
	start := max(strings.LastIndexByte(text[:max(chunk.Start-chunkMargin, 0)], ' '), 0)
	findings, hasEncodedText = search(s, text[start:findNextSpace(text, chunk.End+chunkMargin)])
	for i := range findings {
		findings[i].Start += start
		findings[i].End += start
	}
	return slices.DeleteFunc(findings, func(f secrets.Finding) bool { return f.End <= chunk.Start || f.Start >= chunk.End }), hasEncodedText
}
