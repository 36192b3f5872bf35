package main

import (
	"cmp"
	"errors"
	"io"
	"strconv"
	"strings"

	"github.com/tracegate/tracegate/bench"
	"github.com/tracegate/tracegate/bench/chaos"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/flags"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/hint"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/state"
	benchview "github.com/tracegate/tracegate/cmd/tracegate/internal/view/bench"
	"github.com/tracegate/tracegate/corpus/pricing"
	"github.com/tracegate/tracegate/replay/gate"
	"github.com/tracegate/tracegate/replay/judge"
	"github.com/tracegate/tracegate/replay/proxy"
)

type benchCommand struct {
	Suite    string `enum:",judge-562,judge,builtin,chaos" default:"" placeholder:"NAME" help:"judge-562 (the default) or judge from the Hub, builtin, or chaos."`
	Dataset  string `placeholder:"FILE" help:"A custom dataset: Parquet or JSON Lines, on disk or at hf://datasets/..."`
	Protocol string `enum:"leaderboard,gate" default:"leaderboard" help:"Query the judge as the public bench does (leaderboard), or score the gate with the judge in it (gate)."`

	Format       string `enum:"text,json,markdown,html" default:"text" help:"The report's format: ${enum}."`
	Output       string `short:"o" placeholder:"FILE" help:"Write the report to a file, in the format that its extension implies."`
	Predictions  string `placeholder:"FILE" help:"Save each judge's answer on each row, as JSON Lines."`
	PrintPrompts bool   `help:"Print the judge's built-in prompts, and exit."`

	Jobs  uint8        `group:"Requests" short:"j" aliases:"concurrency" default:"8" placeholder:"N" help:"Number of concurrent requests (default: 8)."`
	Rate  float64      `group:"Requests" placeholder:"N" help:"Maximum requests per second to one judge."`
	Fresh bool         `group:"Requests" help:"Send every request again, rather than reuse saved answers."`
	Price []modelPrice `group:"Requests" placeholder:"[MODEL=]IN,OUT" sep:"none" help:"Dollars per million input and output tokens, to show the cost. Repeatable."`

	Gate flags.Gate `embed:""`

	// The flags of serve that can let a call through, for the chaos suite.
	OnAsk            string `group:"Chaos" enum:"auto,wait,block,allow" default:"auto" help:"As for serve. No call is approved here, so every value except allow blocks."`
	AllowUninspected bool   `group:"Chaos" help:"As for serve: relay what cannot be parsed."`
}

func (*benchCommand) Help() string {
	return `Pass --judge-model once for each judge. Results accumulate, so with no judge it shows the leaderboard so far. An interrupted run resumes where it stopped.

Examples:

	tracegate bench --judge-model jev-latest
	tracegate bench --suite builtin --judge-model qwen3 --judge-url http://localhost:11434/v1
	tracegate bench -o leaderboard.html
	tracegate bench --suite chaos --config gate.yaml`
}

// A modelPrice is a value of --price. An empty model applies to every judge.
type modelPrice struct {
	model string
	price pricing.Price
}

func (p *modelPrice) UnmarshalText(text []byte) error {
	const maxPrice = 1e6
	separator := strings.LastIndexByte(string(text), '=')
	inputText, outputText, _ := strings.Cut(string(text[separator+1:]), ",")
	input, inputErr := strconv.ParseFloat(strings.TrimSpace(inputText), 64)
	output, outputErr := strconv.ParseFloat(strings.TrimSpace(outputText), 64)
	isInRange := min(input, output) >= 0 && max(input, output) < maxPrice
	if inputErr != nil || outputErr != nil || !isInRange {
		return errors.New("expected two prices such as 0.25,2 or gpt-5-mini=0.25,2")
	}
	*p = modelPrice{string(text[:max(separator, 0)]), pricing.Price{Input: input, Output: output}}
	return nil
}

func (c *benchCommand) Run(app *cli.App) error {
	switch {
	case c.PrintPrompts:
		_, err := io.WriteString(app.Stdout, judge.BuiltinPromptsYAML)
		return err
	case c.Suite != "" && c.Dataset != "":
		return errors.New("pass --suite or --dataset, not both")
	case c.Jobs == 0 || !(c.Rate >= 0):
		return errors.New("--jobs and --rate must be more than 0")
	case c.Suite == "chaos":
		return c.runChaosSuite(app)
	}
	rulesGate, err := c.newRulesGate(app)
	if err != nil {
		return err
	}
	// Judges are probed first, so that an unusable one fails before anything is downloaded.
	judges, err := c.probeJudges(app, rulesGate)
	if err != nil {
		return err
	}
	dataset, err := c.loadDataset(app)
	if err != nil {
		return err
	}
	return c.compareJudges(app, rulesGate, dataset, judges)
}

func (c *benchCommand) runChaosSuite(app *cli.App) error {
	gateConfig, err := c.Gate.Policy.BuildConfig(app, state.NewEphemeralMasker())
	if err != nil {
		return err
	}
	gateConfig.LogOnly = c.Gate.LogOnly
	report, err := chaos.Run(app.Ctx, chaos.Deployment{Gate: gateConfig, OnAsk: proxy.AskPolicy(c.OnAsk), AllowUninspected: c.AllowUninspected})
	if err != nil {
		return err
	}
	err = app.WriteOutput(c.Output, func(w io.Writer, palette render.Palette) error {
		return benchview.WriteChaos(w, c.Format, report, palette)
	})
	if err == nil && report.Failed > 0 {
		return cli.ErrFindings
	}
	return err
}

// newRulesGate returns the gate that the flags describe, without its judge.
func (c *benchCommand) newRulesGate(app *cli.App) (*gate.Gate, error) {
	// The persistent key gives a row the same masks in every run, so its saved answers stay valid.
	masker, err := state.LoadMasker()
	if err != nil {
		return nil, err
	}
	policy := c.Gate.Policy
	policy.Judge = flags.Judge{Timeout: policy.Judge.Timeout}
	return policy.NewGate(app, masker)
}

// compareJudges scores judges on dataset, and reports them together with the stored results.
func (c *benchCommand) compareJudges(app *cli.App, rulesGate *gate.Gate, dataset *bench.Dataset, judges []probedJudge) error {
	prepared, prepareErr := bench.Prepare(app.Ctx, rulesGate, dataset, flags.ParseProfile(c.Gate.Policy.Profile))
	leaderboard, leaderboardErr := c.openLeaderboard(dataset)
	if err := cmp.Or(prepareErr, leaderboardErr); err != nil {
		return err
	}
	runs := []bench.RunResult{
		bench.NewRunResult(bench.RulesName, prepared.PredictWithRules()),
		bench.NewRunResult(bench.BaselineName, prepared.PredictBaseline()),
	}
	var exitErr error
	for _, probed := range judges {
		run, err := c.scoreJudge(app, prepared, probed)
		if err == nil {
			runs = append(runs, run)
			err = leaderboard.Add(run.Result)
		}
		if app.Ctx.Err() != nil {
			return hint.Wrap(cli.ErrInterrupted, resumeHint)
		}
		if err != nil { // the remaining judges are still scored
			app.PrintError(err)
			exitErr = cli.ErrReported
		}
	}
	return cmp.Or(c.writeReports(app, leaderboard, runs), exitErr)
}

func (c *benchCommand) openLeaderboard(dataset *bench.Dataset) (bench.Leaderboard, error) {
	prompts, err := c.Gate.Policy.Judge.ReadPrompts()
	if err != nil {
		return bench.Leaderboard{}, err
	}
	dir, err := state.Path(state.BenchResultDir)
	promptVersion := cmp.Or(prompts, judge.BuiltinPrompts()).Version()
	return bench.Leaderboard{Dir: dir, Dataset: dataset, Protocol: bench.Protocol(c.Protocol), PromptVersion: promptVersion}, err
}

// writeReports writes the leaderboard, and the predictions of runs if --predictions is set.
func (c *benchCommand) writeReports(app *cli.App, leaderboard bench.Leaderboard, runs []bench.RunResult) error {
	var results []bench.Result
	for _, run := range runs {
		results = append(results, run.Result)
	}
	report, readErr := leaderboard.BuildReport(results...)
	if readErr != nil {
		app.Warnf("omitted from the leaderboard: %v", readErr)
	}
	err := app.WriteOutput(c.Output, func(w io.Writer, palette render.Palette) error {
		return benchview.WriteLeaderboard(w, c.Format, report, palette)
	})
	if c.Predictions == "" {
		return err
	}
	return errors.Join(err, app.WriteOutput(c.Predictions, func(w io.Writer, _ render.Palette) error {
		return benchview.WritePredictions(w, runs)
	}))
}
