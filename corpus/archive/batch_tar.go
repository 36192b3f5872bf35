package archive

import (
	"bytes"
	"cmp"
	"io"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tracegate/tracegate/corpus/fsutil"
)

// A tar can only be read sequentially, and a trial's reward may come before or after its trace. A
// batch therefore grows to targetBatchBytes, and then until its group of related files ends.
const (
	targetBatchBytes       = 32 << 20
	maxBatchBytes          = 256 << 20
	maxBufferedMemberBytes = 128 << 20 // a larger member is read directly from the stream
	memberOverheadBytes    = 4 << 10   // counted for each member, so that empty members also fill a batch
)

// readTarBatches fills the next batch while use reads the previous one.
func (u *Unpacker) readTarBatches(r io.Reader, use func(*Batch) error) error {
	var (
		contents    = new(fsutil.MemoryFS)
		batch       = newBatch(contents)
		batchBytes  int64
		groupPrefix string // of the previous file
		layout      layoutChecker
		consumer    errgroup.Group
		readErr     error
	)
	submitBatch := func(batch *Batch) error {
		if err := consumer.Wait(); err != nil {
			return err
		}
		batch.LayoutViolations = slices.Clip(layout.violations)
		consumer.Go(func() error { return use(batch) })
		return nil
	}
	for member, err := range u.Members(FormatTar, r, 0) {
		if err != nil {
			readErr = err
			break
		}
		layout.checkEntry(member)
		if !member.IsFile() {
			continue
		}
		startsGroup := !strings.HasPrefix(member.Name, groupPrefix)
		if batchBytes > maxBatchBytes || batchBytes > targetBatchBytes && startsGroup {
			if err := submitBatch(batch); err != nil {
				return err
			}
			contents = new(fsutil.MemoryFS)
			batch, batchBytes = newBatch(contents), 0
		}
		groupPrefix = findGroupPrefix(member.Name)
		if member.Size > maxBufferedMemberBytes {
			if err := cmp.Or(submitBatch(batch.withStreamedFile(member)), consumer.Wait()); err != nil {
				return err
			}
			continue
		}
		content := make([]byte, member.Size)
		if _, err := io.ReadFull(member.Content, content); err != nil {
			readErr = err
			break
		}
		contents.Add(member.Name, content)
		batchBytes += member.Size + memberOverheadBytes
		open := func() (io.ReadCloser, error) { return bufferedFile{bytes.NewReader(content)}, nil }
		batch.addFile(BatchFile{Name: member.Name, Size: member.Size, Open: open})
	}
	return cmp.Or(submitBatch(batch), consumer.Wait(), readErr)
}

// withStreamedFile returns a batch whose only file is member, and which shares the file system of b.
func (b *Batch) withStreamedFile(member Member) *Batch {
	view := &Batch{fsys: b.fsys, names: b.names}
	open := func() (io.ReadCloser, error) { return io.NopCloser(member.Content), nil }
	view.addFile(BatchFile{Name: member.Name, Size: member.Size, Open: open, IsStreamed: true})
	return view
}

// findGroupPrefix returns the prefix that a member's name shares with the files that reading it may
// need: its Harbor trial directory, its ATIF v2 directory, or else its name without extensions.
func findGroupPrefix(name string) string {
	trialDirEnd := -1
	for _, subdir := range []string{"/agent/", "/verifier/", "/steps/", "/artifacts/"} {
		if i := strings.Index(name, subdir); i >= 0 && (trialDirEnd < 0 || i < trialDirEnd) {
			trialDirEnd = i
		}
	}
	dir, base := path.Split(name)
	blobParent, _, isBlob := strings.Cut(name, "blobs/sha256/")
	switch {
	case trialDirEnd >= 0:
		return name[:trialDirEnd+1]
	case strings.Contains(path.Base(dir), "__"), base == ATIFTrajectoriesName, base == ATIFEventsName:
		return dir
	case isBlob:
		return blobParent
	}
	// A log, its continuations and the directory of its subagents share a stem.
	stem, _, _ := strings.Cut(base, ".")
	return dir + stem
}

// A bufferedFile adds Close to a reader without hiding its ReadAt, as io.NopCloser would.
type bufferedFile struct{ *bytes.Reader }

func (bufferedFile) Close() error { return nil }
