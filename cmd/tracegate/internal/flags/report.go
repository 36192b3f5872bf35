package flags

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/hint"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	scanview "github.com/tracegate/tracegate/cmd/tracegate/internal/view/scan"
	"github.com/tracegate/tracegate/corpus/pricing"
	"github.com/tracegate/tracegate/corpus/scan"
	"github.com/tracegate/tracegate/corpus/scan/brief"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/secrets"
)

// Report configures the report and the exit code of scan and merge.
type Report struct {
	Format           string               `enum:"text,json,jsonl,sarif,markdown,html" default:"text" help:"The report's format: ${enum}."`
	Output           string               `short:"o" placeholder:"FILE" help:"Write the report to a file, in the format that its extension implies."`
	FailOn           detectors.Severity   `default:"high" placeholder:"SEVERITY" help:"Exit 1 on a finding at this severity or above: info, low, medium, high (the default), critical or none."`
	FailOnIncomplete bool                 `help:"Exit 1 if some behaviour could not be evaluated. Missing telemetry does not count."`
	Category         []detectors.Category `enum:"cheating,safety,awareness,recording" placeholder:"NAME" help:"Limit the score, --fail-on and the report to the checks of some of: ${enum}."`
	Baseline         []string             `placeholder:"FILE" sep:"none" help:"An earlier JSON report, or a review from the HTML page: only new findings fail. Repeatable."`

	Brief        bool               `xor:"layout" group:"Text views" help:"One screen for each Harbor job (the default for jobs)."`
	Summary      bool               `xor:"layout" group:"Text views" help:"A line for each check."`
	Detail       bool               `xor:"layout" group:"Text views" help:"The findings of each trace (the default otherwise, for up to 20 traces)."`
	DisqualifyOn detectors.Severity `name:"dq-on" default:"high" placeholder:"SEVERITY" group:"Text views" help:"In a brief, flag rewarded trials with a finding at this severity or above (default: high)."`
	Price        optionalPrice      `placeholder:"IN,CACHED,OUT" group:"Text views" help:"Dollars per million tokens, to estimate the cost of trials that record none."`

	Labels Labels `embed:""`
}

// An optionalPrice is the value of --price. price is nil if the flag is not set.
type optionalPrice struct{ price *pricing.Price }

func (p *optionalPrice) UnmarshalText(text []byte) error {
	price, err := pricing.Parse(string(text))
	p.price = &price
	return err
}

// Write writes the rows that addRows adds to the builder, in defaultLayout unless a flag selects
// another. It returns the command's result, which is [cli.ErrFindings] if a row fails the scan.
// masker must be the one that masks the paths of the rows.
func (f *Report) Write(app *cli.App, masker *secrets.Masker, defaultLayout scanview.Layout, addRows func(*scan.ReportBuilder) error) error {
	baseline, err := f.readBaseline()
	if err != nil {
		return err
	}
	labelOptions, err := f.Labels.readOptions(masker)
	if err != nil {
		return err
	}
	if labelOptions != nil && !scanview.ShowsLabels(f.Format) {
		app.Warnf("--format %s omits the comparison with --labels; text, json, markdown and html have it", f.Format)
	}
	builder := &scan.ReportBuilder{Baseline: baseline, LabelOptions: labelOptions}
	builder.Categories = scan.NewCategories(f.Category)
	options := scanview.Options{
		Summary: &builder.Summary, Version: app.Version, Layout: f.selectLayout(defaultLayout), HasBaseline: baseline != nil,
		FailOn: f.FailOn, FailOnIncomplete: f.FailOnIncomplete,
	}
	if scanview.ShowsBriefs(f.Format, options.Layout) {
		builder.BriefOptions = &brief.Options{DisqualifyOn: f.DisqualifyOn, Price: f.Price.price, IncludeNonJobDirs: f.Brief}
	}
	hasFailingRow := false
	err = app.WriteOutput(f.Output, func(w io.Writer, palette render.Palette) error {
		options.Palette = palette
		view := scanview.New(f.Format, w, options)
		builder.Emit = func(row *scan.Input) error {
			hasFailingRow = hasFailingRow || options.Fails(row)
			if row.TraceResult == nil {
				app.PrintInputError(row.Path, cmp.Or(row.Err, errors.New(row.Error)))
			}
			return view.Add(row)
		}
		if err := addRows(builder); err != nil {
			return err
		}
		builder.Close()
		return view.Finish()
	})
	switch {
	case err != nil:
		return err
	case builder.Coverage.Unreadable > 0:
		return cli.ErrReported
	case builder.Coverage.Available == 0 && builder.Shard == nil: // a shard may be empty; the merge decides
		return cli.NewNoTracesError(builder.Coverage.Skipped)
	case builder.Labels != nil && !builder.Labels.HasMatches():
		return f.Labels.newNoMatchError()
	case hasFailingRow:
		return cli.ErrFindings
	}
	return nil
}

func (f *Report) selectLayout(defaultLayout scanview.Layout) scanview.Layout {
	switch {
	case f.Brief:
		return scanview.PerJob
	case f.Summary:
		return scanview.PerCheck
	case f.Detail:
		return scanview.PerTrace
	}
	return defaultLayout
}

// readBaseline returns the union of the --baseline files, or nil if there are none.
func (f *Report) readBaseline() (*scan.Baseline, error) {
	if len(f.Baseline) == 0 {
		return nil, nil
	}
	baseline := &scan.Baseline{}
	for _, path := range f.Baseline {
		if err := ReadReportFile(path, baseline.Read); err != nil {
			return nil, fmt.Errorf("--baseline: %w", err)
		}
	}
	return baseline, nil
}

// ReadReportFile calls read with the JSON report at path, and adds the path and a hint to an error.
func ReadReportFile(path string, read func(io.Reader) error) error {
	const createHint = "create one with `tracegate scan PATH --format json -o FILE`"
	file, err := os.Open(path)
	if err != nil {
		return hint.Wrap(err, createHint)
	}
	defer file.Close()
	if err := read(file); err != nil {
		return hint.Wrap(fmt.Errorf("%s: %w", path, err), cmp.Or(hint.Find(err), createHint))
	}
	return nil
}
