package scrub

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/corpus/atomicfile"
	"github.com/tracegate/tracegate/detectors/secrets"
)

// A fileJob is the state of one file across the passes of a run.
type fileJob struct {
	file     File
	scrubber *scrubber
	stats    redactionStats // of the name and of the final pass

	// The results of pass 1.
	size           int64 // both passes read this many bytes, even of a log that grows
	mode           fs.FileMode
	checksum       uint32
	rescanBlocks   blockBitmap
	hasFindings    bool
	needsReencode  bool // a rewritten copy would differ from the file even with nothing masked
	hasTokenArrays bool
	hasBlobs       bool
	isPlainText    bool // UTF-8 text that is in no container
}

// collectSecrets runs pass 1. It sets file.Err or file.OmitReason if the file can have no copy.
func (j *fileJob) collectSecrets(ctx context.Context) {
	j.scrubber.scrubPath(j.file.Name, nil)
	j.file.Err = j.statInput()
	if j.file.Err != nil {
		return
	}
	pass := j.newPass(ctx)
	j.file.Err = pass.readInput(func(src source) (err error) {
		j.file.OmitReason, err = pass.scrubContent(io.Discard, src)
		return err
	})
}

// statInput records the size and mode of the input.
func (j *fileJob) statInput() error {
	if j.file.stdinContent != nil {
		j.size, j.mode = int64(len(j.file.stdinContent)), 0o600
		return nil
	}
	info, err := os.Stat(j.file.Path)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errors.New("a pipe or device cannot be read twice; save it to a file first, or pass it on stdin")
	}
	j.size, j.mode = info.Size(), info.Mode().Perm()
	return nil
}

// writeCopy runs pass 2, and writes the copy if there is an output directory. It sets file.Err on failure.
func (j *fileJob) writeCopy(ctx context.Context) {
	hasOutput := j.scrubber.options.Out != ""
	pass := j.newPass(ctx)
	write, isChanged := pass.scrubInput, j.hasFindings
	dependsOnChange := j.hasTokenArrays || j.needsReencode && hasOutput
	if !isChanged && dependsOnChange {
		// Only a dry run shows whether the file contains a value that was learned from another.
		j.file.Err = pass.scrubInput(io.Discard)
		if j.file.Err != nil {
			return
		}
		write, isChanged = pass.copyInput, pass.stats.hasChanges()
		if isChanged {
			pass = j.newPass(ctx)
			write = pass.scrubInput
		}
	}
	pass.clearsTokenArrays = isChanged
	if hasOutput {
		j.file.Err = atomicfile.Write(j.outputPath(), j.mode&0o755|0o600, write)
	} else {
		j.file.Err = write(io.Discard)
	}
	if j.file.Err == nil {
		j.stats.mergePart(&pass.stats)
	}
}

func (j *fileJob) outputPath() string {
	return filepath.Join(j.scrubber.options.Out, filepath.FromSlash(j.file.Name))
}

// displayPath returns the path of the input for reports and errors.
func (j *fileJob) displayPath() secrets.Masked {
	return j.scrubber.maskForDisplay(corpus.DisplayPath(j.file.Path))
}

// buildResult returns the file's Result, and sets the path of its occurrences.
func (j *fileJob) buildResult() Result {
	result := Result{Path: j.displayPath(), OmitReason: j.file.OmitReason, Counts: j.stats.counts, OmittedMembers: j.stats.omittedMembers}
	switch {
	case j.file.Err != nil:
		err := j.file.Err
		if pathErr, ok := err.(*fs.PathError); ok && pathErr.Path == j.file.Path { //nolint:errorlint // a wrapped one concerns another file
			err = pathErr.Err
		}
		result.Status, result.Err, result.Counts = Failed, &Error{j.scrubber.maskForDisplay(err.Error()), err}, Counts{}
	case j.file.OmitReason != "":
		result.Status = Omitted
	case j.stats.hasChanges():
		result.Status, result.Name, result.Kinds = Masked, j.file.Name, j.stats.countByKind()
	default:
		result.Status, result.Name = Clean, j.file.Name
	}
	j.stats.setOccurrencePaths(result.Path)
	return result
}
