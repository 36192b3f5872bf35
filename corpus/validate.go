package corpus

import (
	"context"
	"errors"
	"io"
	"path"
	"path/filepath"
	"slices"

	"github.com/tracegate/tracegate/atif/logs"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/atif/validate"
	"github.com/tracegate/tracegate/corpus/archive"
	"github.com/tracegate/tracegate/corpus/fsutil"
)

// Validate validates each selected ATIF file and passes it to emit, in order, with one result. A
// file in any other format is emitted as skipped.
func Validate(ctx context.Context, options Options, emit func(File[validate.Result]) error) error {
	return ReadSources(ctx, options, validateSource, emit)
}

func validateSource(in Input, src logs.Source) (validate.Result, error) {
	records := rawjson.NewReader(logs.NewUTF8Reader(src.Text), src.Size, src.Limits)
	result, err := validate.File(records, src.FS, path.Dir(src.Name))
	if syntaxErr, ok := errors.AsType[*rawjson.Error](err); ok && !errors.Is(err, rawjson.ErrTooLarge) {
		return result, &logs.MalformedError{Cause: syntaxErr}
	}
	switch {
	case errors.Is(err, validate.ErrNotATIF):
		return result, logs.ErrNotTrace
	case errors.Is(err, io.EOF):
		return result, logs.ErrEmpty
	case result.Draft && in.isMainArchiveDocument():
		result.Violations = slices.Concat(in.mount.batch.LayoutViolations, result.Violations)
	}
	return result, err
}

// isMainArchiveDocument reports whether in is the document of an ATIF v2 archive on which the
// archive's layout violations are reported.
func (in Input) isMainArchiveDocument() bool {
	if in.mount == nil || fsutil.AbsPath(filepath.Dir(in.Path)) != in.mount.root {
		return false
	}
	name := filepath.Base(in.Path)
	return name == archive.ATIFTrajectoriesName || name == archive.ATIFEventsName && !in.mount.batch.Contains(archive.ATIFTrajectoriesName)
}
