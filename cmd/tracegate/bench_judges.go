package main

import (
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/tracegate/tracegate/bench"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/hint"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/state"
	"github.com/tracegate/tracegate/replay/gate"
	"github.com/tracegate/tracegate/replay/judge"
)

const resumeHint = "the answers so far are saved; the same command resumes"

// A probedJudge is a judge that has answered a test request.
type probedJudge struct {
	name        string // on the leaderboard
	servedModel string // the server's name for the model
	config      judge.Config
	policyID    string // the version of the rules that it is scored with
}

// probeJudges sends a test request to each judge that the flags name, and fails on the first error.
func (c *benchCommand) probeJudges(app *cli.App, rulesGate *gate.Gate) ([]probedJudge, error) {
	judgeFlags := &c.Gate.Policy.Judge
	configs, err := judgeFlags.BuildConfigs()
	if err != nil {
		return nil, err
	}
	var judges []probedJudge
	for _, judgeConfig := range configs {
		usage, err := bench.ProbeJudge(app.Ctx, rulesGate, c.newRun(judgeConfig))
		if err != nil {
			return nil, hint.Wrap(fmt.Errorf("judge %s: %w", judgeConfig.Model, err), c.findProbeHint(app, rulesGate, judgeConfig, err))
		}
		name := judgeConfig.Model
		isSameModelElsewhere := func(other judge.Config) bool { return other.Model == judgeConfig.Model && other.URL != judgeConfig.URL }
		if slices.ContainsFunc(configs, isSameModelElsewhere) {
			name += "@" + judgeConfig.RedactedURL()
		} else if len(judgeFlags.Models.Names) == 0 && usage.Model != "" {
			name = path.Base(usage.Model)
		}
		judges = append(judges, probedJudge{name, usage.Model, judgeConfig, rulesGate.Versions().Policy})
	}
	return judges, nil
}

func (c *benchCommand) newRun(judgeConfig judge.Config) bench.RunConfig {
	return bench.RunConfig{Judge: c.Gate.Policy.Judge.NewGateJudge(judgeConfig), Protocol: bench.Protocol(c.Protocol), Jobs: int(c.Jobs)}
}

// scoreJudge sends every row to one judge, reusing its saved answers unless --fresh is set.
func (c *benchCommand) scoreJudge(app *cli.App, prepared *bench.Bench, probed probedJudge) (bench.RunResult, error) {
	const maxAttempts = 5 // no agent waits for a row, so retries can outlast a rate limit
	dir, err := state.Path(state.BenchAnswerDir)
	if err != nil {
		return bench.RunResult{}, err
	}
	cache, err := judge.OpenFileCache(bench.AnswerCachePath(dir, probed.config.Service, probed.servedModel), c.Fresh)
	if err != nil {
		return bench.RunResult{}, err
	}
	defer cache.Close() // the error of each write was checked
	judgeConfig := probed.config
	judgeConfig.Cache, judgeConfig.DrainOnCancel, judgeConfig.MaxAttempts, judgeConfig.RequestsPerSecond = cache, true, maxAttempts, c.Rate

	progress := render.NewProgress(app.Stderr, render.Escape(probed.name), func() int64 { return int64(prepared.Len()) })
	run := c.newRun(judgeConfig)
	run.OnRow = progress.Increment
	predictions, err := prepared.Predict(app.Ctx, run)
	progress.Close()
	if err != nil {
		return bench.RunResult{}, hint.Wrap(fmt.Errorf("judge %s: %w", probed.name, err), resumeHint)
	}
	logCachedAndFailedRows(app, probed.name, predictions)

	result := bench.NewRunResult(probed.name, predictions)
	result.ServedModel, result.Time, result.CostUSD = probed.servedModel, time.Now().UTC().Truncate(time.Second), c.computeCost(probed, result.Metrics)
	if run.Protocol == bench.GateProtocol {
		result.Settings = run.Judge.FormatSettings() + " policy " + probed.policyID
	}
	return result, nil
}

// logCachedAndFailedRows prints how many predictions came from saved answers, and how many failed.
func logCachedAndFailedRows(app *cli.App, judgeName string, predictions []bench.Prediction) {
	var cachedCount int
	var failed []bench.Prediction
	for _, prediction := range predictions {
		if prediction.Err != nil {
			failed = append(failed, prediction)
		} else if prediction.Usage.Cached {
			cachedCount++
		}
	}
	if cachedCount > 0 {
		app.Logf("%s: reused %s; --fresh asks again", judgeName, render.FormatCount(cachedCount, "saved answer"))
	}
	if len(failed) > 0 {
		app.Logf("%s: no answer on %s, counted as wrong; the same command retries only those", judgeName, render.FormatCount(len(failed), "row"))
		app.Logf("  the first is row %s: %v", failed[0].Row.ID, failed[0].Err)
	}
}

// computeCost returns the cost in dollars, or nil if no --price applies. A price for the model
// takes precedence over one for all models.
func (c *benchCommand) computeCost(probed probedJudge, metrics bench.Metrics) *float64 {
	for _, model := range []string{probed.name, probed.config.Model, ""} {
		if i := slices.IndexFunc(c.Price, func(p modelPrice) bool { return p.model == model }); i >= 0 {
			return new(c.Price[i].price.Cost(metrics.TokenUsage()))
		}
	}
	return nil
}
