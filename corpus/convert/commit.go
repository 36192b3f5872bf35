package convert

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/corpus/fsutil"
)

// ErrOutputExists reports that an output path is the input itself, or a file that [Run] did not write.
var ErrOutputExists = errors.New("the converted trace would overwrite")

// commitOutputs moves the staged outputs of file into the tree. It leaves those that succeeded in
// file.Results, and the first error in file.Err.
func (t *outputTree) commitOutputs(file *corpus.File[Output]) {
	staged := file.Results
	file.Results = nil
	// The stub is written first, so that a killed process leaves no trace without its reward.
	if len(staged) > 0 {
		file.Err = cmp.Or(file.Err, t.writeTrialStub(file.Path, file.Trial))
	}
	for i, output := range staged {
		output.Path = t.reservePath(file.Path, i, len(staged))
		err := output.stagingErr
		if err == nil {
			err = moveStagedFile(output.stagedPath, output.Path, file.Path)
		}
		if err == nil {
			file.Results = append(file.Results, output)
		}
		file.Err = cmp.Or(file.Err, err)
	}
}

// moveStagedFile renames stagedPath to outputPath, and creates its directory if necessary.
func moveStagedFile(stagedPath, outputPath, inputPath string) error {
	if existing, err := os.Stat(outputPath); err == nil {
		if fsutil.IsSameFile(inputPath, outputPath) || !isEarlierConversion(outputPath, existing) {
			return fmt.Errorf("%w %s", ErrOutputExists, outputPath)
		}
	}
	if os.Rename(stagedPath, outputPath) == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(outputPath), 0o700); err != nil {
		return err
	}
	return os.Rename(stagedPath, outputPath)
}

// isEarlierConversion reports whether the file ends with the extra.tracegate object that
// atif.Builder always writes last.
func isEarlierConversion(path string, info fs.FileInfo) bool {
	const tailBytes = 256
	if !info.Mode().IsRegular() {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close() // read-only
	tail, _ := io.ReadAll(io.NewSectionReader(file, max(info.Size()-tailBytes, 0), tailBytes))
	return bytes.Contains(bytes.Join(bytes.Fields(tail), nil), []byte(`"extra":{"tracegate":{"format":`))
}
