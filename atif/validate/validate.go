// Package validate checks ATIF files strictly: v1 by the rules of Harbor's validator, and v2 by
// its working draft. To read a trace tolerantly, use package logs.
package validate

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif"
	v2 "github.com/tracegate/tracegate/atif/internal/v2"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// A Result describes a validated file. The file is valid if Violations is empty.
type Result struct {
	Draft      bool // the file is ATIF v2, whose rules may still change
	Documents  int
	Violations []atif.Violation // sorted by line
}

// ErrNotATIF reports a file that neither declares an ATIF version nor has ATIF's structure.
var ErrNotATIF = errors.New("not an ATIF file")

// maxLeadingNonJSONLines is the number of unparsable lines after which File stops looking for a
// first document.
const maxLeadingNonJSONLines = 500

// File validates records: a v1 document, a dataset with one per line, or a v2 document. Media
// files and blobs are looked up relative to the directory dir of fsys; if fsys is nil, they are not
// checked.
//
// It returns a *rawjson.Error if a v1 document is malformed JSON or no record parses, io.EOF if
// there is no record, and [ErrNotATIF] for other JSON.
func File(records *rawjson.Reader, fsys fs.FS, dir string) (Result, error) {
	var result Result
	var v2Validator *v2.Validator
	var firstSyntaxErr error
	for {
		rec, err := records.Next()
		if errors.Is(err, io.EOF) && result.Documents > 0 {
			break
		}
		v, isFirst := rec.Value, result.Documents == 0
		switch {
		case errors.Is(err, io.EOF):
			return Result{}, cmp.Or(firstSyntaxErr, err)
		case err != nil:
			return Result{}, err
		case v2Validator == nil && isMalformedDocument(rec, isFirst):
			return Result{}, rec.Err
		case rec.Err != nil:
			result.Violations = append(result.Violations, atif.Violation{Path: "$", Line: rec.Line, Message: "the line is not JSON"})
			firstSyntaxErr = cmp.Or(firstSyntaxErr, error(rec.Err))
			if isFirst && len(result.Violations) > maxLeadingNonJSONLines {
				return Result{}, firstSyntaxErr
			}
		case v2Validator != nil:
			v2Validator.CheckRow(v)
		case isFirst && v2.IsRow(v):
			result.Draft, result.Documents = true, 1
			v2Validator = v2.NewValidator(&v2.Blobs{FS: fsys, Dir: dir})
			v2Validator.CheckRow(v)
		case isFirst && atif.IsStepsLine(v):
			const message = "the file has one step per line; ATIF requires one object with a steps array"
			return Result{Documents: 1, Violations: []atif.Violation{{Path: "$", Line: rec.Line, Message: message}}}, nil
		case !isFirst || resemblesV1(v) || isWrappedInArray(v):
			result.Documents++
			mediaExists := func(name string) bool { return mayExist(fsys, dir, name) }
			result.Violations = append(result.Violations, checkV1Document(v, mediaExists)...)
		default:
			return Result{}, ErrNotATIF
		}
	}
	if v2Validator != nil {
		result.Violations = append(result.Violations, v2Validator.Finish()...)
	}
	slices.SortStableFunc(result.Violations, func(a, b atif.Violation) int { return a.Line - b.Line })
	return result, nil
}

// isMalformedDocument reports whether rec is malformed JSON where a document is expected. Before
// the first document, it must mention an ATIF version.
func isMalformedDocument(rec rawjson.Record, isFirst bool) bool {
	if rec.Err == nil || errors.Is(rec.Err, rawjson.ErrNotJSON) {
		return false
	}
	return !isFirst || strings.Contains(rec.Text, `"ATIF-v`)
}

// resemblesV1 reports whether v is meant to be a v1 document. It accepts more than
// atif.IsTrajectory, because a file that needs validating can be far from valid.
func resemblesV1(v rawjson.Value) bool {
	declaresATIF := strings.HasPrefix(strings.ToUpper(v.Get("schema_version").Str()), "ATIF")
	hasV1Fields := v.Get("steps").Exists() && v.First("agent", "session_id", "schema_version").Exists()
	return declaresATIF || hasV1Fields || atif.IsTrajectory(v)
}

// isWrappedInArray reports whether v is an array of v1 documents or v2 rows, which is invalid.
func isWrappedInArray(v rawjson.Value) bool { return resemblesV1(v.At(0)) || v2.IsRow(v.At(0)) }

// mayExist reports whether name exists in the directory dir of fsys. A trace is untrusted, so a
// name outside dir is not looked up, and counts as existing.
func mayExist(fsys fs.FS, dir, name string) bool {
	name = path.Clean(name)
	if fsys == nil || !fs.ValidPath(name) {
		return true
	}
	_, err := fs.Stat(fsys, path.Join(dir, name))
	return err == nil
}
