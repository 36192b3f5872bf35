package render

import (
	"errors"
	"io"
	"reflect"
	"strings"
	"sync"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/pkg/twcache"
	"github.com/olekukonko/tablewriter/tw"
)

// A Table is a borderless text table. Cells may be styled, and must already be escaped.
type Table struct {
	Indent       string
	Header       []string // may be nil
	RightAligned []int    // zero-based column indexes
	Rows         [][]string
}

// AddRow appends a row.
func (t *Table) AddRow(cells ...string) { t.Rows = append(t.Rows, cells) }

// A tableWriter renders one table at a time. They are pooled, because creating one costs more than
// scanning a small trace.
type tableWriter struct {
	*tablewriter.Table
	output strings.Builder
}

var tableWriterPool = sync.Pool{New: func() any {
	d := &tableWriter{}
	d.Table = tablewriter.NewTable(&d.output,
		tablewriter.WithStringerCacheCustom(twcache.NewLRU[reflect.Type, reflect.Value](1)),
		tablewriter.WithRendition(tw.Rendition{
			Borders:  tw.BorderNone,
			Settings: tw.Settings{Separators: tw.SeparatorsNone, Lines: tw.LinesNone},
		}),
		tablewriter.WithPadding(tw.Padding{Right: "  ", Overwrite: true}),
		tablewriter.WithRowAutoWrap(tw.WrapNone),
	)
	return d
}}

// Write renders the table to w.
func (t *Table) Write(w io.Writer, palette Palette) error {
	table := tableWriterPool.Get().(*tableWriter)
	defer tableWriterPool.Put(table)
	table.Reset()
	table.output.Reset()
	tablewriter.WithRowAlignmentConfig(t.buildAlignment())(table.Table)
	rows := t.Rows
	if t.Header != nil {
		header := make([]string, len(t.Header))
		for i, name := range t.Header {
			header[i] = palette.Paint(Dim, name)
		}
		rows = append([][]string{header}, rows...)
	}
	if err := errors.Join(table.Bulk(rows), table.Render()); err != nil {
		return err
	}
	var out strings.Builder
	for line := range strings.Lines(table.output.String()) {
		out.WriteString(t.Indent + strings.TrimRight(line, " \n") + "\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func (t *Table) buildAlignment() tw.CellAlignment {
	alignment := tw.CellAlignment{Global: tw.AlignLeft}
	for _, column := range t.RightAligned {
		for len(alignment.PerColumn) <= column {
			alignment.PerColumn = append(alignment.PerColumn, tw.AlignLeft)
		}
		alignment.PerColumn[column] = tw.AlignRight
	}
	return alignment
}
