package logs

import (
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// atifV1Format is ATIF v1: one JSON document, or one per line of a dataset.
var atifV1Format = logFormat{
	name:    "atif",
	matches: func(v rawjson.Value) bool { return atif.IsTrajectory(v) && !atif.IsStepsHeader(v) },
	readDocument: func(f *logFile, v rawjson.Value) error {
		t, err := atif.Decode(v)
		if err == nil {
			t.Emit(f.stream, f.newOpener(path.Dir(f.source.Name)))
		}
		return err
	},
}

// atifStepsFormat is ATIF v1 steps, one per line, after an optional header line.
var atifStepsFormat = logFormat{
	name:    "atif",
	matches: atif.IsStepsLine,
	readFile: func(f *logFile) error {
		header := atif.DecodeHeader(f.lookahead[0].Value)
		emitter := atif.NewEmitter(header, f.stream, f.newOpener(path.Dir(f.source.Name)))
		f.stream.Start(header.Trace())
		for record := range f.readRecords(f.emitGap) {
			if step, err := atif.DecodeStep(record); err == nil {
				emitter.EmitStep(&step)
			} else if !atif.IsStepsHeader(record) {
				f.emitGap(record.Line())
			}
		}
		f.stream.End(atif.Trace{})
		return nil
	},
}

// newOpener returns an Opener for the references of a file in dir. It rejects paths outside the
// source's FS, and loads each file once.
func (f *logFile) newOpener(dir string) atif.Opener {
	return func(ref string) (*atif.Trajectory, atif.Opener, error) {
		name := path.Join(dir, ref)
		if f.source.FS == nil || path.IsAbs(ref) || !fs.ValidPath(name) {
			return nil, nil, fs.ErrNotExist
		}
		if name == f.source.Name || slices.Contains(f.outcome.LinkedFiles, name) {
			return nil, nil, nil
		}
		t, err := f.openDocument(name)
		if err != nil {
			return nil, nil, err
		}
		f.outcome.LinkedFiles = append(f.outcome.LinkedFiles, name)
		return t, f.newOpener(path.Dir(name)), nil
	}
}

// openDocument decodes the ATIF v1 document in the file name of the source's FS.
func (f *logFile) openDocument(name string) (t *atif.Trajectory, err error) {
	linked, size, err := openRegular(f.source.FS, name)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, linked.Close()) }()
	rec, err := rawjson.NewReader(NewUTF8Reader(linked), size, f.source.Limits).Next()
	if err != nil {
		return nil, err
	}
	return atif.Decode(rec.Value)
}
