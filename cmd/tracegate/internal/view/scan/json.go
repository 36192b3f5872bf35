package scanview

import (
	"fmt"
	"io"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/corpus/scan"
)

// jsonLinesView writes one row on each line, with no summary.
type jsonLinesView struct{ w io.Writer }

func (v jsonLinesView) Add(in *scan.Input) error { return render.WriteJSONLine(v.w, in) }
func (jsonLinesView) Finish() error              { return nil }

// jsonView writes one document, with a row on each line.
type jsonView struct {
	Options
	w    io.Writer
	rows arrayWriter
}

func (v *jsonView) formatPrefix() string {
	return fmt.Sprintf(`{"schema_version":%d,"scanner_version":%q,"inputs":[`, scan.SchemaVersion, v.Version)
}

func (v *jsonView) Add(in *scan.Input) error { return v.rows.writeItem(v.w, v.formatPrefix(), in) }

func (v *jsonView) Finish() error {
	summary := *v.Summary
	// Only a shard keeps the checks' docs, which a merge needs for the other formats.
	if summary.Shard == nil {
		summary.Checks = make(map[string]scan.Check, len(v.Checks))
		for id, c := range v.Checks {
			c.Doc = ""
			summary.Checks[id] = c
		}
	}
	return v.rows.finish(v.w, v.formatPrefix(), summary, "")
}
