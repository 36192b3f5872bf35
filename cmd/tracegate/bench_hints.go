package main

import (
	"errors"
	"net/http"
	"os"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/tracegate/tracegate/bench"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/replay/gate"
	"github.com/tracegate/tracegate/replay/judge"
)

// findProbeHint returns the command to try after the probe of judgeConfig failed with err.
func (c *benchCommand) findProbeHint(app *cli.App, rulesGate *gate.Gate, judgeConfig judge.Config, err error) string {
	status := 0
	if statusErr, ok := errors.AsType[*judge.StatusError](err); ok {
		status = statusErr.StatusCode
	}
	isVendor, service := judgeConfig.VendorKeyEnv != "", judgeConfig.Service
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		variable := judge.APIKeyEnv
		if isVendor && os.Getenv(variable) == "" {
			variable = judgeConfig.VendorKeyEnv
		}
		return "set a valid key: " + variable + "=... " + c.formatCommand(service)
	case errors.Is(err, judge.ErrTimeout):
		return "raise the timeout: " + c.formatCommand(service, "--judge-timeout", (4*judgeConfig.Timeout).String())
	case status == http.StatusTooManyRequests || status == http.StatusPaymentRequired:
		return "check the account's credit, then limit the rate: " + c.formatCommand(service, "--rate", "1")
	case !isVendor && errors.Is(err, judge.ErrUnreachable):
		return "start the server or correct the URL (Ollama's is http://localhost:11434/v1), then: " + c.formatCommand(service)
	case !isVendor:
		if alternative, found := c.probeOtherAPIs(app, rulesGate, judgeConfig); found {
			return "the server answers another API: " + c.formatCommand(alternative)
		}
	}
	local := judge.Service{Model: judgeConfig.Model, URL: "http://localhost:8080/v1/chat/completions"}
	return "check the model's name, or serve it yourself (llama-server -m MODEL.gguf) and run: " + c.formatCommand(local)
}

// probeOtherAPIs returns the first other API at which the server of judgeConfig responds.
func (c *benchCommand) probeOtherAPIs(app *cli.App, rulesGate *gate.Gate, judgeConfig judge.Config) (judge.Service, bool) {
	for _, service := range judgeConfig.ListOtherAPIs() {
		judgeConfig.Service, judgeConfig.MaxAttempts = service, 1
		if _, err := bench.ProbeJudge(app.Ctx, rulesGate, c.newRun(judgeConfig)); err == nil {
			return service, true
		}
	}
	return judge.Service{}, false
}

// formatCommand returns this bench command for one judge, with extraArgs, quoted for a shell.
func (c *benchCommand) formatCommand(service judge.Service, extraArgs ...string) string {
	words := []string{"tracegate", "bench"}
	addFlagIf := func(condition bool, flag, value string) {
		if condition {
			words = append(words, flag, value)
		}
	}
	addFlagIf(c.Suite != "", "--suite", c.Suite)
	addFlagIf(c.Dataset != "", "--dataset", c.Dataset)
	addFlagIf(c.Protocol != string(bench.LeaderboardProtocol), "--protocol", c.Protocol)
	words = append(words, "--judge-model", service.Model)
	addFlagIf(service.VendorKeyEnv == "" || c.Gate.Policy.Judge.URL != "", "--judge-url", service.RedactedURL())
	words = append(words, extraArgs...)
	for i, word := range words {
		words[i], _ = syntax.Quote(word, syntax.LangBash) // fails only on NUL, which no argument contains
	}
	return strings.Join(words, " ")
}
