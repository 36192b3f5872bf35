package logs

import (
	"io/fs"
	"path"

	v2 "github.com/tracegate/tracegate/atif/internal/v2"
)

// atifV2Format is the draft of ATIF v2.0: a trajectories document or an events document.
var atifV2Format = logFormat{
	name:    "atif",
	matches: v2.IsRow,
	readFile: func(f *logFile) error {
		src := f.source
		blobs := &v2.Blobs{FS: src.FS, Dir: path.Dir(src.Name), MaxBytes: src.Limits.Bytes}
		document := v2.NewDocument(blobs)
		for row := range f.readRecords(document.AddLostLine) {
			document.AddRow(row)
		}
		document.Emit(f.stream)
		f.outcome.LinkedFiles = append(f.outcome.LinkedFiles, blobs.ReadFiles...)

		// In the layout of a v2 archive, atif.jsonl is the consolidation of atif-e.jsonl. Linking
		// the events prevents the same run from being read twice.
		isIntact := len(f.outcome.CorruptRecords) == 0 && f.truncationErr == nil
		if isIntact && path.Base(src.Name) == "atif.jsonl" && src.FS != nil {
			events := path.Join(blobs.Dir, "atif-e.jsonl")
			if _, err := fs.Stat(src.FS, events); err == nil {
				f.outcome.LinkedFiles = append(f.outcome.LinkedFiles, events)
			}
		}
		return nil
	},
}
