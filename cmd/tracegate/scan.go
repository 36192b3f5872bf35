package main

import (
	"cmp"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/config"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/flags"
	scanview "github.com/tracegate/tracegate/cmd/tracegate/internal/view/scan"
	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/corpus/fsutil"
	"github.com/tracegate/tracegate/corpus/harbor"
	"github.com/tracegate/tracegate/corpus/scan"
	"github.com/tracegate/tracegate/corpus/scan/excerpt"
	"github.com/tracegate/tracegate/detectors"
)

type scanCommand struct {
	Report    flags.Report `embed:""`
	Cite      citeValue    `placeholder:"[SEVERITY]" help:"Quote masked excerpts for the findings at this severity or above (default: medium)."`
	Shard     shardValue   `placeholder:"I/N" help:"Scan one of N shards of the inputs, for tracegate merge."`
	Timelines bool         `help:"Add each trace's masked steps to JSON, as a merge to HTML needs."`
	Partial   bool         `help:"Treat the traces as incomplete, so that what is not found is unknown."`
	AllChecks bool         `help:"Include the no_match rows in JSON."`
	Scan      flags.Scan   `embed:""`
}

// A citeValue is the optional value of --cite. minSeverity is zero if nothing is cited.
type citeValue struct{ minSeverity detectors.Severity }

// Decode consumes the next argument only if it is a severity. A setting cannot omit its value, so
// it may also be true or false.
func (v *citeValue) Decode(ctx *kong.DecodeContext) error {
	next := ctx.Scan.Peek()
	text, isExplicit := next.String(), next.Type == kong.FlagValueToken
	if isExplicit {
		text = cmp.Or(map[string]string{"true": "medium", "false": "none"}[strings.ToLower(text)], text)
	}
	err := v.minSeverity.UnmarshalText([]byte(text))
	if err == nil || isExplicit {
		ctx.Scan.Pop()
		return err
	}
	v.minSeverity = detectors.Medium
	return nil
}

// A shardValue is the value of --shard.
type shardValue struct{ corpus.Shard }

func (v *shardValue) UnmarshalText(text []byte) (err error) {
	v.Shard, err = corpus.ParseShard(string(text))
	return err
}

func (*scanCommand) Help() string {
	return `Exits 0 if nothing reaches --fail-on, 1 if something does, and 2 if a trace could not be read.

Examples:

	tracegate scan jobs/2026-01-31
	tracegate scan jobs/2026-01-31 --category cheating --cite high
	tracegate scan jobs/2026-01-31 -o report.html
	tracegate scan 'traces/**/*.json' --baseline known.json -o report.sarif`
}

func (c *scanCommand) Run(app *cli.App) error {
	scanner, err := c.Scan.NewScanner(app, "scan")
	if err != nil {
		return err
	}
	if path := c.Report.Labels.Path; path != "" {
		scanner.Inputs.Exclude = append(scanner.Inputs.Exclude, config.EscapeGlob(fsutil.AbsPath(path)))
	}
	progress := app.NewFileProgress("Scanning", scanner.Inputs.Selection)
	scanner.Partial, scanner.AllChecks, scanner.Cite, scanner.OnFile = c.Partial, c.AllChecks, c.Cite.minSeverity, progress.Increment
	scanner.Inputs.Shard = c.Shard.Shard
	if c.Timelines || c.Report.Format == "html" {
		scanner.Timeline = excerpt.Abridged
	}
	layout, prefersBriefs := scanview.PerCandidate, c.Cite.minSeverity == 0 && areAllJobs(scanner.Inputs.Paths)
	if prefersBriefs && c.Shard.Count == 0 {
		layout = scanview.PerJob
	}
	return c.Report.Write(app, scanner.Engine.Masker(), layout, func(builder *scan.ReportBuilder) error {
		defer progress.Close()
		emit := builder.Emit
		builder.Emit = func(row *scan.Input) error {
			progress.Hide()
			return emit(row)
		}
		err := scanner.BuildReport(app.Ctx, builder)
		if builder.Shard != nil {
			builder.Shard.IsJobScan = prefersBriefs
		}
		return err
	})
}

// areAllJobs reports whether every path is the directory of a Harbor job.
func areAllJobs(paths []string) bool {
	return !slices.ContainsFunc(paths, func(path string) bool { return !harbor.IsJobDir(path) })
}
