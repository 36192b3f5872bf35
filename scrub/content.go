package scrub

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"sync"
	"unsafe"

	"golang.org/x/text/transform"

	"github.com/tracegate/tracegate/corpus/archive"
	"github.com/tracegate/tracegate/corpus/recordlimit"
	"github.com/tracegate/tracegate/detectors/secrets"
)

// A source is the content of a file, of an archive member or of a compressed stream.
type source struct {
	io.Reader
	readerAt io.ReaderAt // nil for a stream
	size     int64       // 0 if unknown
	name     string
	depth    int // the number of containers around it
}

// scrubContent detects the type of src and writes its scrubbed form to dst, or returns why it is omitted.
func (p *filePass) scrubContent(dst io.Writer, src source) (OmitReason, error) {
	if p.job.isPlainText && !p.job.hasBlobs {
		return "", p.scrubTextSource(dst, src)
	}
	buffered := bufio.NewReaderSize(src.Reader, sniffLen)
	head, err := buffered.Peek(sniffLen)
	if err != nil && !errors.Is(err, io.EOF) {
		return "", err
	}
	src.Reader = buffered
	dst, finishBlob := p.trackBlob(dst, src)
	defer finishBlob()

	switch format := archive.DetectFormat(head); {
	case format == archive.FormatUnsupported:
		return UnsupportedArchive, nil
	case format == archive.FormatParquet || bytes.HasPrefix(head, []byte("SQLite format 3\x00")):
		return Database, nil
	case format != archive.FormatPlain && src.depth >= archive.MaxNesting:
		return "", archive.ErrNestingLimit
	case format.IsCompression():
		p.job.needsReencode = true
		p.scanContainerMetadata(head)
		return p.scrubCompressed(dst, src, format)
	case format.HasMembers():
		p.job.needsReencode = true
		return "", p.scrubArchive(dst, src, format)
	}
	if wide := detectUTF16(head); wide != nil {
		p.job.needsReencode = true
		encoder := transform.NewWriter(dst, wide.NewEncoder())
		return "", errors.Join(p.scrubText(encoder, wide.NewDecoder().Reader(src), 0), encoder.Close())
	}
	switch {
	case isText(head):
		p.job.isPlainText = src.depth == 0
		return "", p.scrubTextSource(dst, src)
	case !isMediaFile(head):
		return BinaryFile, nil
	case p.scrubber.options.DropMedia:
		return DroppedMedia, nil
	}
	p.stats.counts.MediaKept++
	_, err = io.Copy(dst, src)
	return "", err
}

// scrubCompressed decompresses src, scrubs it, and compresses the result in the same format.
func (p *filePass) scrubCompressed(dst io.Writer, src source, format archive.Format) (OmitReason, error) {
	decompressed, err := p.unpacker.Decompress(format, src, src.size)
	if err != nil {
		return "", err
	}
	defer decompressed.Close() // it only repeats a read error
	src = source{Reader: decompressed, depth: src.depth + 1}
	if dst == io.Discard {
		return p.scrubContent(dst, src)
	}
	compressor, err := archive.Compress(format, dst)
	if err != nil {
		return "", err
	}
	reason, err := p.scrubContent(compressor, src)
	return reason, errors.Join(err, compressor.Close())
}

// scanContainerMetadata searches raw for secrets in the file names, comments and attributes that containers
// store as plain text. Rewriting the container drops them, so a finding only forces a rewrite.
func (p *filePass) scanContainerMetadata(raw []byte) {
	findings, _ := p.scrubber.findSecrets(secrets.Field{}, string(raw))
	p.stats.hasMetadataSecret = p.stats.hasMetadataSecret || len(findings) > 0
}

// scrubTextSource is scrubText that rejects an oversized record of a file before buffering it. A stream is
// left to the JSON reader, because reading ahead in it would put its secrets on disk.
func (p *filePass) scrubTextSource(dst io.Writer, src source) error {
	if src.readerAt == nil {
		return p.scrubText(dst, src, src.size)
	}
	limited := recordlimit.NewReader(src, src.readerAt, src.size, p.scrubber.options.Limits.Bytes)
	defer limited.Close() // read-only
	return p.scrubText(dst, limited, src.size)
}

var textBufferPool = sync.Pool{New: func() any { return new(bytes.Buffer) }}

// scrubText scrubs JSON, JSON Lines, plain text or any mix of them. size is the length of src, or 0 if unknown.
func (p *filePass) scrubText(dst io.Writer, src io.Reader, size int64) error {
	pipeline := p.newPipeline(dst)
	isSmall := size > 0 && size <= 4*maxBatchBytes
	if isSmall && !p.scrubber.isLearning() && len(p.job.rescanBlocks) == 0 {
		buffer := textBufferPool.Get().(*bytes.Buffer)
		defer textBufferPool.Put(buffer)
		buffer.Reset()
		if _, err := buffer.ReadFrom(src); err != nil {
			return err
		}
		// Most files contain no learned value and need no second parse. The search returns only offsets, so
		// the string does not outlive the buffer, and a copy of up to 4 MiB is avoided.
		pipeline.candidates = p.scrubber.findCandidates(unsafe.String(unsafe.SliceData(buffer.Bytes()), buffer.Len()))
		if len(pipeline.candidates) == 0 {
			_, err := buffer.WriteTo(dst)
			return err
		}
		src = buffer
	}
	for unit, err := range readUnits(src, size, p.scrubber.options.Limits) {
		if err != nil || pipeline.hasFailed.Load() {
			pipeline.waitForBatches(0)
			return cmp.Or(pipeline.err, err)
		}
		pipeline.addUnit(unit)
	}
	return pipeline.flushAll()
}
