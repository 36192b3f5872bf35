package bench

import (
	"crypto/sha256"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/tracegate/tracegate/corpus/atomicfile"
	"github.com/tracegate/tracegate/replay/judge"
)

// AnswerCachePath returns the path of a judge's answer cache in dir. It depends on servedModel, the
// model name that the server reports, so a different model behind the same name gets a new cache.
func AnswerCachePath(dir string, service judge.Service, servedModel string) string {
	return filepath.Join(dir, hashFileName(service.RedactedURL(), service.Model, servedModel)+".jsonl")
}

// hashFileName returns a file name that is a digest of parts, which may contain any character.
func hashFileName(parts ...string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return fmt.Sprintf("%x", sum[:10])
}

func writeJSON[T any](path string, value T) error {
	return atomicfile.Write(path, 0o600, func(w io.Writer) error {
		return json.MarshalWrite(w, value, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	})
}

func readJSON[T any](path string) (value T, err error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return value, err
	}
	if err := json.Unmarshal(content, &value); err != nil {
		return value, fmt.Errorf("%s: %w", path, err)
	}
	return value, nil
}
