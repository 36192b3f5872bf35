package scrub

import (
	"bytes"
	"context"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"syscall"

	"github.com/tracegate/tracegate/corpus/archive"
)

// A filePass is one read of a file.
type filePass struct {
	ctx      context.Context
	scrubber *scrubber
	job      *fileJob
	unpacker archive.Unpacker
	stats    redactionStats

	textOffset        int64 // of the current text in the concatenation of all texts in the file
	clearsTokenArrays bool
	rehashedBlobs     map[string]blobInfo // if not nil, the pass adds each blob that it changes
}

func (j *fileJob) newPass(ctx context.Context) *filePass {
	options := &j.scrubber.options
	return &filePass{ctx: ctx, scrubber: j.scrubber, job: j, unpacker: archive.Unpacker{MaxBytes: options.MaxUnpacked, MaxBufferedBytes: options.Limits.Bytes}}
}

// scrubInput writes the scrubbed input to dst.
func (p *filePass) scrubInput(dst io.Writer) error {
	return p.readInput(func(src source) error {
		_, err := p.scrubContent(dst, src)
		return err
	})
}

// copyInput writes the unchanged input to dst.
func (p *filePass) copyInput(dst io.Writer) error {
	return p.readInput(func(src source) error {
		_, err := io.Copy(dst, src)
		return err
	})
}

var errInputChanged = errors.New("the file changed while it was being scrubbed; try again when its writer has finished")

// readInput opens the input and passes it to consume. After pass 1 it returns errInputChanged if the bytes
// differ from those that pass 1 read.
func (p *filePass) readInput(consume func(source) error) error {
	job := p.job
	if job.file.stdinContent != nil {
		content := bytes.NewReader(job.file.stdinContent)
		return consume(source{Reader: content, readerAt: content, size: job.size, name: job.file.Name})
	}
	// O_NONBLOCK has no effect on a regular file, and avoids the four system calls with which os sets and clears it.
	file, err := os.OpenFile(job.file.Path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer file.Close() // read-only
	reader := &checksumReader{ctx: p.ctx, reader: io.LimitReader(file, job.size)}
	if err := consume(source{Reader: reader, readerAt: file, size: job.size, name: job.file.Name}); err != nil || job.file.OmitReason != "" {
		return err
	}
	if _, err := io.Copy(io.Discard, reader); err != nil {
		return err
	}
	if p.scrubber.isLearning() {
		job.checksum = reader.checksum
	} else if job.checksum != reader.checksum {
		return errInputChanged
	}
	return nil
}

// A checksumReader computes the CRC-32 of what it reads. It fails when ctx ends, so a long file can be interrupted.
type checksumReader struct {
	ctx      context.Context
	reader   io.Reader
	checksum uint32
}

func (r *checksumReader) Read(buffer []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := r.reader.Read(buffer)
	r.checksum = crc32.Update(r.checksum, crc32.IEEETable, buffer[:n])
	return n, err
}
