package corpus

import (
	"errors"
	"net/http"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif/logs"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/corpus/archive"
	"github.com/tracegate/tracegate/corpus/fsutil"
	"github.com/tracegate/tracegate/corpus/harbor"
	"github.com/tracegate/tracegate/corpus/recordlimit"
)

// atifVersionPrefix starts the value of schema_version in an ATIF document.
const atifVersionPrefix = `"ATIF-v`

// withSource calls use with content, which is not an archive, as a source for the log readers. A
// Parquet file becomes JSON Lines, and a media file returns logs.ErrNotTrace.
func (in Input) withSource(content inputContent, unpacker *archive.Unpacker, limits rawjson.Limits, use func(logs.Source) error) error {
	dir, name := in.splitLinkRoot()
	src := logs.Source{Name: name, Size: content.size, Limits: limits}
	if !in.isPipe() {
		src.FS = in.resolveDir(unpacker, dir, fsutil.ConfinedFS(dir))
	}
	if in.openContent == nil {
		src.Dir = dir
	}
	head, _ := content.reader.Peek(archive.SniffLen)
	switch {
	case content.format == archive.FormatUnsupported:
		return archive.ErrUnsupportedFormat
	case content.format == archive.FormatParquet:
		rows, err := unpacker.OpenParquet(content.containerReader(), content.size)
		if err != nil {
			return err
		}
		defer rows.Close() // read-only
		src.Text, src.Size = rows, 0
	case isMedia(head):
		return logs.ErrNotTrace
	default:
		text := recordlimit.NewReader(content.reader, content.readerAt, content.size, limits.Bytes)
		defer text.Close() // read-only
		src.Text = text
	}
	return use(src)
}

// isMedia reports whether head starts an image, audio, video, font or PDF file.
func isMedia(head []byte) bool {
	if len(head) == 0 || head[0] == '{' {
		return false
	}
	mediaType := http.DetectContentType(head)
	return mediaType == "application/pdf" || !strings.HasPrefix(mediaType, "text/") && !strings.HasPrefix(mediaType, "application/")
}

// isNonTraceError reports whether err, from reading the input, means that it is not a trace and can
// be skipped. The content of an empty or malformed file does not identify it, so its path decides.
func (in Input) isNonTraceError(err error) bool {
	if errors.Is(err, logs.ErrNotTrace) {
		return true
	}
	path := archive.TrimCompressionExt(in.Path)
	if _, isCorrupt := errors.AsType[*archive.CorruptError](err); isCorrupt || errors.Is(err, archive.ErrUnsupportedFormat) {
		return harbor.IsNonTracePath(path)
	}
	malformed, isMalformed := errors.AsType[*logs.MalformedError](err)
	if !isMalformed && !errors.Is(err, logs.ErrEmpty) {
		return false
	}
	if isMalformed && !errors.Is(err, rawjson.ErrNotJSON) && strings.Contains(malformed.Head, atifVersionPrefix) {
		return false
	}
	hasJSONExt := slices.Contains([]string{".json", ".jsonl", ".ndjson"}, strings.ToLower(filepath.Ext(path)))
	return !hasJSONExt && in.Path != Stdin || harbor.IsNonTracePath(path)
}
