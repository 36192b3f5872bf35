package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/flags"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/hint"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/hubclient"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/state"
	publishview "github.com/tracegate/tracegate/cmd/tracegate/internal/view/publish"
	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/hub"
	"github.com/tracegate/tracegate/scrub"
	"github.com/tracegate/tracegate/scrub/publish"
)

type publishCommand struct {
	Repo           string             `required:"" placeholder:"NS/NAME" help:"The dataset. A new one is created as private."`
	PathInRepo     string             `placeholder:"DIR" help:"The directory in the dataset (default: its root)."`
	Public         bool               `help:"Create a new dataset as public, or upload to a public one."`
	Revision       string             `placeholder:"BRANCH" help:"Commit to this branch, or to refs/pr/N (default: main)."`
	CreatePR       bool               `name:"create-pr" help:"Open a pull request instead of committing to the branch."`
	Include        []string           `placeholder:"GLOB" sep:"none" help:"Also publish the files that match, though they are not traces. Repeatable."`
	ExcludeFlagged detectors.Severity `placeholder:"SEVERITY" help:"Exclude the traces in which scan has a finding at this severity or above."`
	KeepMedia      bool               `help:"Publish images and audio, which cannot be checked."`
	To             string             `enum:",atif" default:"" placeholder:"atif" help:"Convert the traces to ATIF first."`
	NoEvents       bool               `help:"Omit the events table, which is what the datasets library loads."`
	DryRun         bool               `help:"Show what would be published, without calling the Hub."`
	Yes            bool               `short:"y" help:"Upload without confirmation."`
	Format         string             `enum:"text,json" default:"text" help:"The report's format: ${enum}."`
	Rules          flags.Rules        `embed:""`
	Scrub          flags.Scrub        `embed:""`
}

func (*publishCommand) Help() string {
	return `Only scrubbed copies that pass a second scan are sent. Running it again uploads only what changed. The token is HF_TOKEN, or the one that "hf auth login" saved.

Examples:

	tracegate publish ~/.claude/projects --repo alice/sessions --dry-run --show-all
	tracegate publish jobs/2026-01-31 --repo acme/evals --path-in-repo 2026-01-31 -y`
}

const nothingUploaded = "nothing was uploaded"

func (c *publishCommand) Run(app *cli.App) error {
	// If a pager exits, the process must still remove its staging directory.
	signal.Ignore(syscall.SIGPIPE)
	progress := &render.StagedProgress{Out: app.Stderr}
	files, options, err := c.buildOptions(app)
	if err != nil {
		return wrapPublishError(err, nothingUploaded, "")
	}
	options.OnProgress = func(stage publish.Stage, done, total int64) {
		progress.Update(string(stage), stage == publish.Uploading, done, total)
	}
	plan, err := publish.Prepare(app.Ctx, files, options)
	progress.Close()
	if err != nil {
		return wrapPublishError(err, nothingUploaded, "")
	}
	defer plan.Close()
	printScrubErrors(app, plan.Report)
	view := &publishview.View{Plan: plan, RepoID: options.Repo.ID, DryRun: c.DryRun, PublicRequested: c.Public, Scrub: c.Scrub.NewView()}
	if c.Format == "text" {
		if err := app.WriteStdout(view.WritePlan); err != nil {
			return err
		}
	}
	warnAboutExposures(app, plan.Exposures)
	err = c.confirmUpload(app, view)
	if err == nil && !c.DryRun {
		outcome, sendErr := plan.Send(app.Ctx)
		progress.Close()
		view.Outcome, err = &outcome, wrapUploadError(sendErr, outcome)
	}
	return c.printResult(app, view, err)
}

// printResult prints the final report, and returns the command's result. publishErr is the error
// that ended the upload, or nil.
func (c *publishCommand) printResult(app *cli.App, view *publishview.View, publishErr error) error {
	var writeErr error
	if c.Format == "json" {
		writeErr = app.WriteStdout(func(w io.Writer, _ render.Palette) error { return render.WriteJSON(w, view.NewDocument(publishErr)) })
	} else if publishErr == nil {
		writeErr = app.WriteStdout(view.WriteOutcome)
	}
	err := cmp.Or(publishErr, writeErr)
	if err == nil && view.Plan.Report.CountFiles(scrub.Failed) > 0 {
		return cli.ErrReported
	}
	return err
}

// buildOptions returns the arguments of [publish.Prepare]. A dry run has no Hub client.
func (c *publishCommand) buildOptions(app *cli.App) (files []scrub.File, options publish.Options, err error) {
	options = publish.Options{
		Branch: c.Revision, RepoDir: c.PathInRepo, Public: c.Public, PullRequest: c.CreatePR,
		Include: c.Include, Exclude: c.Scrub.Input.Exclude, ToATIF: c.To == "atif", NoEvents: c.NoEvents,
		FlaggedSeverity: c.ExcludeFlagged, Version: app.Version,
	}
	if options.Repo, err = parseDatasetName(c.Repo); err != nil {
		return nil, options, fmt.Errorf("--repo: %w", err)
	}
	hubConfig, err := hub.LoadConfig(os.Getenv)
	hubConfig.Token = hubConfig.WriteToken
	if err == nil && !c.DryRun {
		options.Client, err = hubclient.New(app, hubConfig)
	}
	if err != nil {
		return nil, options, err
	}
	if slices.Contains(c.Scrub.Input.Paths, corpus.Stdin) {
		return nil, options, hint.Wrap(errors.New("publish does not read stdin"), "save the traces to a directory first")
	}
	if files, options.Scrub, err = c.Scrub.Prepare(app, "publish"); err != nil {
		return nil, options, err
	}
	options.Scrub.DropMedia = !c.KeepMedia
	// The token grants access to the dataset that would expose it, so it is masked even with --no-env.
	options.Scrub.Environ = append(options.Scrub.Environ, "HF_TOKEN="+hubConfig.Token)
	options.FingerprintDir, err = state.Path(state.PublishedDir)
	if err == nil && c.ExcludeFlagged != 0 {
		options.Engine, err = c.Rules.NewEngine(options.Scrub.Masker)
	}
	return files, options, err
}

// parseDatasetName accepts NAMESPACE/NAME, or the address of a whole dataset.
func parseDatasetName(name string) (hub.Repo, error) {
	if !hub.IsAddress(name) {
		return hub.NewRepo(hub.Dataset, name)
	}
	address, err := hub.ParseAddress(name)
	if err == nil && (address.Repo.Kind != hub.Dataset || address != hub.Address{Repo: address.Repo}) {
		err = errors.New("expected a dataset, with no revision or path")
	}
	return address.Repo, err
}

// warnAboutExposures lists the values that an earlier run published unmasked. It must run before
// the upload: once a copy is replaced, no later run can determine what it contained.
func warnAboutExposures(app *cli.App, exposures []publish.Exposure) {
	if len(exposures) == 0 {
		return
	}
	app.Warnf("values that are masked now were published in the clear before, in:")
	for _, exposure := range exposures {
		app.Logf("  %s: %s", exposure.Path, strings.Join(exposure.Kinds, ", "))
		if exposure.Renamed {
			app.Logf("    the old copy is still there under its unmasked name; delete it on the Hub")
		}
	}
	app.PrintHint("the Hub's history still contains the old copies, so rotate these secrets; only deleting the dataset removes them")
}

// confirmUpload returns nil if there is something to publish and the user consents. No consent is
// needed if nothing would be sent.
func (c *publishCommand) confirmUpload(app *cli.App, view *publishview.View) error {
	switch {
	case len(view.Plan.Copies) == 0:
		return hint.Wrap(errors.New("no trace to publish; "+nothingUploaded),
			"tracegate publishes ATIF files and harness session logs, and recognises them by content")
	case c.Yes || c.DryRun || len(view.Plan.ListPendingUploads()) == 0:
		return nil
	case !render.IsTerminal(app.Stdin):
		return hint.Wrap(errors.New("there is no terminal to ask on; "+nothingUploaded), "pass -y to upload without asking")
	}
	fmt.Fprintf(app.Stderr, "Upload %s? [y/N] ", view.DescribeUpload())
	answer, _ := bufio.NewReader(corpus.NewInterruptibleReader(app.Ctx, app.Stdin)).ReadString('\n') // no answer means no
	if app.Ctx.Err() != nil {
		fmt.Fprintln(app.Stderr)
	} else if slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer))) {
		return nil
	}
	return errors.New("cancelled; " + nothingUploaded)
}

// wrapUploadError adds to err how much was uploaded, and how to resume. It returns nil for nil.
func wrapUploadError(err error, outcome publish.Outcome) error {
	if err == nil {
		return nil
	}
	status, retryHint := nothingUploaded, "run the same command again"
	if len(outcome.Uploaded)+len(outcome.Unconfirmed) > 0 {
		status = fmt.Sprintf("%s uploaded, %s not", render.FormatCount(len(outcome.Uploaded), "file"), render.FormatInt(len(outcome.NotUploaded)))
		retryHint += " to upload the rest"
	}
	if len(outcome.Unconfirmed) > 0 {
		status += fmt.Sprintf(", and %s in a commit that may have succeeded", render.FormatInt(len(outcome.Unconfirmed)))
	}
	if outcome.PullRequest != "" {
		retryHint += ", with --revision " + outcome.PullRequest + " in place of --create-pr"
	}
	return wrapPublishError(err, status, retryHint)
}

// wrapPublishError appends the upload's status to err, and retryHint, if any, to its hint.
func wrapPublishError(err error, status, retryHint string) error {
	causeHint := hint.Find(err)
	switch {
	case errors.Is(err, context.Canceled):
		err = cli.ErrInterrupted
	case errors.Is(err, publish.ErrPublic):
		retryHint = "" // the same command would fail again
	}
	if causeHint != "" && retryHint != "" {
		causeHint += "; then "
	}
	return hint.Wrap(fmt.Errorf("%w; %s", err, status), causeHint+retryHint)
}
