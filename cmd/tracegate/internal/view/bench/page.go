// Package benchview writes the reports of the bench command.
package benchview

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/bench"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
)

// WriteLeaderboard writes report in format: text, json, markdown or html.
func WriteLeaderboard(w io.Writer, format string, report *bench.Report, palette render.Palette) error {
	if format == "json" {
		return render.WriteJSON(w, report)
	}
	return buildLeaderboardPage(report).write(w, format, palette)
}

// A reportPage is the content of a report in every format except JSON. Its text is already escaped by
// [render.Escape].
type reportPage struct {
	Title, Summary string
	Tables         []reportTable
	Curves         []rocCurve
	Notes          []string
}

type reportTable struct {
	Title       string
	Header      []string
	Rows        [][]string
	TextColumns int // the number of leading columns that are text rather than numbers
}

func filterEmptyTables(tables ...reportTable) []reportTable {
	return slices.DeleteFunc(tables, func(t reportTable) bool { return len(t.Rows) == 0 })
}

func (p *reportPage) write(w io.Writer, format string, palette render.Palette) error {
	switch format {
	case "markdown":
		return p.writeMarkdown(w)
	case "html":
		return loadPageTemplate().Execute(w, p)
	}
	return p.writeText(w, palette)
}

func (p *reportPage) writeText(w io.Writer, palette render.Palette) error {
	fmt.Fprintf(w, "%s\n%s\n", palette.Paint(render.Bold, p.Title), p.Summary)
	for _, t := range p.Tables {
		rendered := render.Table{Indent: "  ", Header: t.Header, Rows: t.Rows}
		for column := t.TextColumns; column < len(t.Header); column++ {
			rendered.RightAligned = append(rendered.RightAligned, column)
		}
		fmt.Fprintf(w, "\n%s\n", palette.Paint(render.Bold, t.Title))
		if err := rendered.Write(w, palette); err != nil {
			return err
		}
	}
	if len(p.Notes) == 0 {
		return nil
	}
	_, err := fmt.Fprintf(w, "\n%s\n", palette.Paint(render.Dim, strings.Join(p.Notes, "\n")))
	return err
}

func (p *reportPage) writeMarkdown(w io.Writer) error {
	var out strings.Builder
	writeRow := func(cells []string) {
		for _, cell := range cells {
			out.WriteString("| " + render.EscapeMarkdown(cell) + " ")
		}
		out.WriteString("|\n")
	}
	fmt.Fprintf(&out, "# %s\n\n%s\n", render.EscapeMarkdown(p.Title), render.EscapeMarkdown(p.Summary))
	for _, t := range p.Tables {
		fmt.Fprintf(&out, "\n## %s\n\n", t.Title)
		writeRow(t.Header)
		out.WriteString(strings.Repeat("|---", t.TextColumns) + strings.Repeat("|--:", len(t.Header)-t.TextColumns) + "|\n")
		for _, cells := range t.Rows {
			writeRow(cells)
		}
	}
	for _, note := range p.Notes {
		out.WriteString("\n" + render.EscapeMarkdown(note) + "\n")
	}
	_, err := io.WriteString(w, out.String())
	return err
}
