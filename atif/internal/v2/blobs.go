package v2

import (
	"cmp"
	"crypto/sha256"
	"encoding/json/jsontext"
	"fmt"
	"io"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
)

const digestPrefix = "urn:sha256:"

// Blobs locates and loads the files beside a document in which v2 stores long values.
type Blobs struct {
	FS        fs.FS    // nil if there is none
	Dir       string   // of the document, within FS
	MaxBytes  int64    // for all loaded blobs together; 0 selects rawjson.DefaultMaxBytes
	ReadFiles []string // the paths of the loaded blobs, in order

	loadedBytes int64
	digests     map[string]string // cached by path
}

// locate returns the path and size of blob: at its URI, or else at the archive's path for its
// digest.
func (b *Blobs) locate(blob rawjson.Value) (name string, size int64, found bool) {
	names := []string{path.Clean(blob.Get("uri").Str())}
	if sum, ok := strings.CutPrefix(blob.Get("digest").Str(), digestPrefix); ok && len(sum) > 2 {
		names = append(names, path.Join("blobs/sha256", sum[:2], sum))
	}
	for _, name := range names {
		if b.FS == nil || !fs.ValidPath(name) {
			continue
		}
		// Opening a pipe or a device could block indefinitely.
		if info, err := fs.Stat(b.FS, path.Join(b.Dir, name)); err == nil && info.Mode().IsRegular() {
			return path.Join(b.Dir, name), info.Size(), true
		}
	}
	return "", 0, false
}

// copyAndHash copies up to limit bytes of the file name to w and returns their digest, or "" after
// an error.
func (b *Blobs) copyAndHash(w io.Writer, name string, limit int64) (digest string) {
	file, err := b.FS.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close() // only read from
	sum := sha256.New()
	if _, err := io.Copy(io.MultiWriter(w, sum), io.LimitReader(file, limit)); err != nil {
		return ""
	}
	return fmt.Sprintf("%s%x", digestPrefix, sum.Sum(nil))
}

// hasDigestMismatch reports whether blob exists and its content differs from its digest. It streams
// the file, so MaxBytes does not apply.
func (b *Blobs) hasDigestMismatch(blob rawjson.Value) bool {
	name, _, found := b.locate(blob)
	if !found {
		return false
	}
	if b.digests == nil {
		b.digests = map[string]string{}
	}
	if _, checked := b.digests[name]; !checked {
		b.digests[strings.Clone(name)] = b.copyAndHash(io.Discard, name, math.MaxInt64)
	}
	return b.digests[name] != blob.Get("digest").Str()
}

// load returns the content of blob. It fails if blob is missing, differs from its digest or would
// exceed MaxBytes.
func (b *Blobs) load(blob rawjson.Value) (content string, ok bool) {
	name, size, found := b.locate(blob)
	remainingBytes := cmp.Or(b.MaxBytes, rawjson.DefaultMaxBytes) - b.loadedBytes
	if !found || size > remainingBytes {
		return "", false
	}
	var stored strings.Builder
	stored.Grow(int(size))
	digest := b.copyAndHash(&stored, name, remainingBytes+1) // a compressed file is larger than its size says
	b.loadedBytes += int64(stored.Len())
	if digest == "" || int64(stored.Len()) > remainingBytes || digest != cmp.Or(blob.Get("digest").Str(), digest) {
		return "", false
	}
	b.ReadFiles = append(b.ReadFiles, name)
	return stored.String(), true
}

// restore replaces each preview that owner's truncated_fields lists with the blob's content.
// complete reports whether every one was replaced.
func (b *Blobs) restore(owner rawjson.Value) (restored rawjson.Value, complete bool) {
	type splice struct {
		preview rawjson.Value
		content string
	}
	var replacements []splice
	complete = true
	for field, truncation := range owner.Get("truncated_fields").Members() {
		previews := findValuesAtPath(owner, strings.Split(field.Str(), "."))
		content, ok := b.load(truncation.Get("blob"))
		if !ok || len(previews) != 1 {
			complete = false
			continue
		}
		if previews[0].Kind() == rawjson.String || !jsontext.Value(content).IsValid(rawjson.LenientOptions()) {
			content = rawjson.Quote(content)
		}
		replacements = append(replacements, splice{previews[0], content})
	}
	if len(replacements) == 0 {
		return owner, complete
	}
	slices.SortFunc(replacements, func(a, b splice) int { return cmp.Compare(a.preview.Offset(), b.preview.Offset()) })
	var text strings.Builder
	copied := 0
	for _, s := range replacements {
		start := int(s.preview.Offset() - owner.Offset())
		if start < copied {
			return owner, false
		}
		text.WriteString(owner.Raw()[copied:start] + s.content)
		copied = start + len(s.preview.Raw())
	}
	restored, err := rawjson.Parse(text.String() + owner.Raw()[copied:])
	return preferNewer(owner, restored), complete && err == nil
}

// findValuesAtPath returns the values at the path keys below v. It descends into every element of
// each array on the path.
func findValuesAtPath(v rawjson.Value, keys []string) (found []rawjson.Value) {
	switch {
	case !v.Exists():
		return nil
	case len(keys) == 0:
		return []rawjson.Value{v}
	}
	for _, item := range atif.OneOrMany(v) {
		found = append(found, findValuesAtPath(item.Get(keys[0]), keys[1:])...)
	}
	return found
}
