package scan

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/tracegate/tracegate/detectors/match"
)

var cachedGetwd = sync.OnceValues(os.Getwd)

// PortablePath returns path cleaned and slash-separated, and relative to the working directory if it
// is below it.
func PortablePath(path string) string {
	if workingDir, err := cachedGetwd(); err == nil && filepath.IsAbs(path) {
		if relative, err := filepath.Rel(workingDir, path); err == nil && filepath.IsLocal(relative) {
			path = relative
		}
	}
	return filepath.ToSlash(filepath.Clean(path))
}

// maskHashPattern matches the hash at the end of a mask, which depends on the mask key.
var maskHashPattern = match.NewPattern(`_[0-9a-f]{8}\]`)

// Fingerprint returns a stable identifier for the finding of checkID in one trace. traceIndex is
// [Input.Trace]. The result does not depend on the trace's text or on the mask key, so it survives
// reformatting and appended steps.
func Fingerprint(path string, traceIndex *int, checkID string) string {
	index := 0
	if traceIndex != nil {
		index = *traceIndex
	}
	path = maskHashPattern.Regexp().ReplaceAllLiteralString(PortablePath(path), "]")
	path = string([]rune(path)) // invalid UTF-8 becomes U+FFFD, as it does in a report
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\x00%d\x00%s", path, index, checkID))
	return hex.EncodeToString(sum[:16])
}
