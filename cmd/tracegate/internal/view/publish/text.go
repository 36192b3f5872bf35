// Package publishview writes the plan and the result of the publish command, as text or JSON.
package publishview

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	scrubview "github.com/tracegate/tracegate/cmd/tracegate/internal/view/scrub"
	"github.com/tracegate/tracegate/scrub"
	"github.com/tracegate/tracegate/scrub/publish"
)

// A View describes one run of publish.
type View struct {
	Plan            *publish.Plan
	Outcome         *publish.Outcome // nil until an upload was attempted
	RepoID          string
	DryRun          bool
	PublicRequested bool           // --public was passed
	Scrub           scrubview.View // with ListOccurrences, no table is truncated
}

// The default row limits of the tables.
const (
	maxProjectRows = 40
	maxFileRows    = 10
)

// WritePlan writes what the user needs in order to confirm the upload.
func (v *View) WritePlan(w io.Writer, palette render.Palette) error {
	projects := render.Table{Header: []string{"Files", "Traces", "Size", "Redactions", "Project"}, RightAligned: []int{0, 1, 2, 3}}
	for _, project := range v.sumByProject() {
		projects.AddRow(render.FormatInt(project.Files), render.FormatInt(project.Traces), humanize.Bytes(uint64(project.Size)),
			render.FormatInt(project.Redactions), render.Escape(project.Name))
	}
	// The omitted files have their own section here, so the scrub report does not repeat them.
	included := *v.Plan.Report
	included.Files = slices.DeleteFunc(slices.Clone(included.Files), func(file scrub.Result) bool { return file.Status == scrub.Omitted })
	return errors.Join(
		v.writeTruncated(w, palette, projects, maxProjectRows),
		v.writeOmittedFiles(w, palette),
		v.Scrub.WriteReport(w, palette, &included, "omit --keep-media"))
}

// writeTruncated writes the first maxRows rows of table, or all of them with --show-all.
func (v *View) writeTruncated(w io.Writer, palette render.Palette, table render.Table, maxRows int) error {
	if len(table.Rows) == 0 {
		return nil
	}
	footer := ""
	if hiddenCount := len(table.Rows) - maxRows; hiddenCount > 1 && !v.Scrub.ListOccurrences {
		table.Rows = table.Rows[:maxRows]
		footer = fmt.Sprintf("%sand %s more, which --show-all lists\n", table.Indent, render.FormatInt(hiddenCount))
	}
	if err := table.Write(w, palette); err != nil {
		return err
	}
	_, err := fmt.Fprintln(w, footer)
	return err
}

// omissionHints say how to publish a file that was omitted for each reason.
var omissionHints = map[scrub.OmitReason]string{
	publish.NotATrace:    " (--include GLOB adds such files)",
	publish.MixedArchive: " (unpack it, or pass --to atif)",
	scrub.Database:       " (--to atif exports its traces)",
	scrub.DroppedMedia:   " (--keep-media adds those that a trace names)",
}

// writeOmittedFiles lists the omitted files by reason. A .git directory is one entry.
func (v *View) writeOmittedFiles(w io.Writer, palette render.Palette) (err error) {
	pathsByReason := map[scrub.OmitReason][]string{}
	for _, file := range v.Plan.Report.Files {
		if file.Status != scrub.Omitted || file.OmitReason == publish.Converted {
			continue
		}
		path := file.Path.String()
		if parent, _, isInGitDir := strings.Cut("/"+path, "/.git/"); isInGitDir {
			path = (parent + "/.git/")[1:]
		}
		pathsByReason[file.OmitReason] = append(pathsByReason[file.OmitReason], path)
	}
	for _, reason := range slices.Sorted(maps.Keys(pathsByReason)) {
		fmt.Fprintf(w, "Left out: %s%s\n", reason, palette.Paint(render.Dim, omissionHints[reason]))
		table := render.Table{Indent: "  "}
		for _, path := range slices.Compact(pathsByReason[reason]) {
			table.AddRow(render.Escape(path))
		}
		err = errors.Join(err, v.writeTruncated(w, palette, table, maxFileRows))
	}
	return err
}

// DescribeUpload returns a phrase such as "3 files (12 kB) to the new private dataset acme/traces".
func (v *View) DescribeUpload() string {
	pending, totalBytes := v.Plan.ListPendingUploads(), int64(0)
	for _, upload := range pending {
		totalBytes += upload.Size
	}
	qualifier := "private "
	if v.Plan.IsPublic {
		qualifier = "PUBLIC "
	}
	if v.DryRun {
		qualifier = "" // unknown, since the Hub was not queried
	} else if !v.Plan.Exists {
		qualifier = "new " + qualifier
	}
	return fmt.Sprintf("%s (%s) to the %sdataset %s",
		render.FormatCount(len(pending), "file"), humanize.Bytes(uint64(totalBytes)), qualifier, v.RepoID)
}

// WriteOutcome writes the result of a successful upload or of a dry run.
func (v *View) WriteOutcome(w io.Writer, palette render.Palette) error {
	var lines []string
	switch {
	case v.DryRun:
		files := render.Table{Header: []string{"Size", "Would upload"}, RightAligned: []int{0}}
		for _, upload := range v.Plan.ListPendingUploads() {
			files.AddRow(humanize.Bytes(uint64(upload.Size)), render.Escape(upload.Path))
		}
		if err := v.writeTruncated(w, palette, files, maxFileRows); err != nil {
			return err
		}
		lines = []string{"Dry run: would upload " + v.DescribeUpload() + ", except those that it has already. Nothing was sent."}
	case len(v.Plan.ListPendingUploads()) == 0:
		lines = []string{"Nothing to upload: the dataset has these files already.", palette.Paint(render.Bold, v.Outcome.URL)}
	default:
		lines = append(v.listNotices(), "Uploaded "+v.DescribeUpload()+".", palette.Paint(render.Bold, v.Outcome.URL))
	}
	_, err := fmt.Fprintln(w, strings.Join(lines, "\n"))
	return err
}

// listNotices describes what a successful upload left unchanged.
func (v *View) listNotices() (lines []string) {
	changed := slices.DeleteFunc(slices.Clone(v.Plan.Copies), (*publish.Copy).IsUnchanged)
	if unchangedCount := len(v.Plan.Copies) - len(changed); unchangedCount > 0 {
		lines = append(lines, "Already there: "+render.FormatCount(unchangedCount, "file")+".")
	}
	for _, path := range v.Outcome.Ignored {
		lines = append(lines, "Not stored, as the dataset's .gitignore names it: "+render.Escape(path))
	}
	if v.Plan.HasCustomCard {
		lines = append(lines, "The dataset's own README.md is kept; docs/publish.md has the configs that it needs in order to load.")
	}
	if v.PublicRequested && !v.Plan.IsPublic {
		lines = append(lines, "The dataset stays private: --public applies only to a new one. Change it on its settings page.")
	}
	return lines
}
