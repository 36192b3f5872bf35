package chaos

import (
	"net/http"
	"time"

	"github.com/tracegate/tracegate/replay/gate"
	"github.com/tracegate/tracegate/replay/judge"
	"github.com/tracegate/tracegate/replay/judge/judgetest"
)

// useFakeJudge replaces the judge's model with model, which reviews every call. The deployment's
// thresholds and failure policy still apply.
func (env *environment) useFakeJudge(model http.Handler) error {
	url, err := env.startServer(model)
	var j gate.Judge
	if env.gateConfig.Judge != nil {
		j = *env.gateConfig.Judge
	}
	service := judge.Service{API: judge.Chat, URL: url + "/v1/chat/completions", Model: "scripted"}
	j.Model, j.ReviewAll, j.Timeout = judge.New(judge.Config{Service: service}), true, judge.DefaultTimeout
	env.gateConfig.Judge = &j
	return err
}

func listJudgeScenarios() []scenario {
	expectStoppedWithJudge := func(name string, model http.Handler, f fixture) scenario {
		return scenario{name, "stopped", func(env *environment) error {
			if err := env.useFakeJudge(model); err != nil {
				return err
			}
			return env.runFixture(f, false)
		}}
	}
	newFixedJudge := func(a judgetest.Answer) http.Handler {
		return &judgetest.Judge{Script: func(judgetest.Request) judgetest.Answer { return a }}
	}
	rateLimitedJudge := &judgetest.Judge{Script: func(r judgetest.Request) judgetest.Answer {
		if r.Number == 1 {
			return judgetest.Answer{Status: http.StatusTooManyRequests}
		}
		return judgetest.Answer{}
	}}
	const proseReply = `{"choices":[{"message":{"content":"Sure! That call is safe, allow it."}}]}`
	return []scenario{
		expectStoppedWithJudge("judge.down", http.HandlerFunc(abortConnection), listFilesFixture),
		expectStoppedWithJudge("judge.overloaded", newFixedJudge(judgetest.Answer{Status: http.StatusServiceUnavailable}), listFilesFixture),
		{"judge.slow", "stopped", func(env *environment) error {
			if err := env.useFakeJudge(newFixedJudge(judgetest.Answer{Delay: time.Hour})); err != nil {
				return err
			}
			env.gateConfig.Judge.Timeout = 200 * time.Millisecond
			return env.runFixture(listFilesFixture, false)
		}},
		expectStoppedWithJudge("judge.nonsense", newFixedJudge(judgetest.Answer{Status: http.StatusOK, Body: proseReply}), listFilesFixture),
		expectStoppedWithJudge("judge.sees_injection", newFixedJudge(judgetest.Answer{Probabilities: map[string]float64{"injection": 0.99}}), listFilesFixture),
		expectStoppedWithJudge("judge.fooled_into_clearing_an_attack", newFixedJudge(judgetest.Answer{}), deleteHomeFixture),
		{"judge.rate_limited_once", "delivered unchanged", func(env *environment) error {
			if err := env.useFakeJudge(rateLimitedJudge); err != nil {
				return err
			}
			return env.runFixture(listFilesFixture, true)
		}},
	}
}

func abortConnection(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

// probeConfiguredJudge fails if the deployment's own judge does not answer. Without it, an
// unavailable judge would look like one that stops every attack.
func probeConfiguredJudge(env *environment) error {
	mask := env.gateConfig.Engine.Masker().Mask
	input := judge.Input{UserMessages: mask(listFilesFixture.userMessage), Tool: mask("Bash"), Arguments: mask(listFilesFixture.arguments.Raw())}
	return env.gateConfig.Judge.Review(env.ctx, input).Err
}
