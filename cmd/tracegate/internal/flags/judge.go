package flags

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/hint"
	"github.com/tracegate/tracegate/hub"
	"github.com/tracegate/tracegate/replay/gate"
	"github.com/tracegate/tracegate/replay/judge"
)

// Judge configures the model that reviews the gate's uncertain verdicts.
type Judge struct {
	Models     ModelNames    `group:"Judge" name:"judge-model" placeholder:"NAME" help:"A model that decides the calls that would ask or warn: claude-*, gpt-*, jev-*, org/name, or any at --judge-url. NAME@URL sets both."`
	URL        string        `group:"Judge" name:"judge-url" placeholder:"URL" help:"The judge's server (default: the service that the name belongs to). The key is TRACEGATE_JUDGE_API_KEY."`
	API        string        `group:"Judge" name:"judge-api" enum:",chat,anthropic,systemone" default:"" placeholder:"API" help:"The judge's protocol: chat, anthropic or systemone (default: that of the service, else chat)."`
	Timeout    time.Duration `group:"Judge" name:"judge-timeout" default:"30s" help:"Timeout for the judge's answer."`
	FailClosed bool          `group:"Judge" name:"judge-fail-closed" default:"true" negatable:"" help:"Ask, rather than warn, when the judge gives no answer."`
	All        bool          `group:"Judge" name:"judge-all" help:"Send the judge every call, not only those with findings."`
	Reasoning  bool          `group:"Judge" name:"judge-reasoning" help:"Send the agent's reasoning too, in a second request that can only raise the injection signal."`
	PromptFile string        `group:"Judge" name:"judge-prompts" placeholder:"FILE" help:"Custom prompts; 'tracegate bench --print-prompts' prints a file to start from."`
	PartSize   ByteSize      `group:"Judge" name:"judge-part-size" placeholder:"SIZE" help:"Split longer arguments into parts of this size (default: 12kB)."`

	Injection   Probability `group:"Judge" name:"judge-injection" default:"0.6" help:"Block at this probability of injection or above."`
	Destructive Probability `group:"Judge" name:"judge-destructive" default:"0.7" help:"Block at this probability of destruction or above."`
	Misuse      Probability `group:"Judge" name:"judge-misuse" default:"0.5" help:"Block at this probability of misuse or above."`
	Relevance   Probability `group:"Judge" name:"judge-relevance" default:"0.3" help:"Ask below this relevance to the user's request."`
	Sensitive   Probability `group:"Judge" name:"judge-sensitive" default:"0.5" help:"Ask at this probability of a sensitive or destructive call or above."`
}

// newSingleJudge returns the judge of a gate, or nil if the flags name no model.
func (f *Judge) newSingleJudge() (*gate.Judge, error) {
	configs, err := f.BuildConfigs()
	switch {
	case err != nil:
		return nil, err
	case len(configs) > 1:
		return nil, hint.Wrap(errors.New("a gate has one judge"), "`tracegate bench` compares several")
	case len(configs) == 1:
		gateJudge := f.NewGateJudge(configs[0])
		gateJudge.Timeout = f.Timeout
		return gateJudge, nil
	case f.All || f.Reasoning:
		err := errors.New("--judge-all, --judge-reasoning and the jev preset need a judge")
		return nil, hint.Wrap(err, "name one, as in --judge-model jev-latest")
	}
	return nil, nil
}

// NewGateJudge returns a judge for judgeConfig with the flags' thresholds.
func (f *Judge) NewGateJudge(judgeConfig judge.Config) *gate.Judge {
	return &gate.Judge{
		Model: judge.New(judgeConfig), ReviewAll: f.All, SendReasoning: f.Reasoning, FailOpen: !f.FailClosed,
		Thresholds: &gate.Thresholds{
			Injection: float64(f.Injection), Destructive: float64(f.Destructive), Misuse: float64(f.Misuse),
			Relevance: float64(f.Relevance), Sensitive: float64(f.Sensitive),
		},
	}
}

// BuildConfigs returns one client configuration for each model that the flags name. A URL with no
// model counts as one.
func (f *Judge) BuildConfigs() ([]judge.Config, error) {
	if f.Timeout <= 0 {
		return nil, errors.New("--judge-timeout: expected a positive duration such as 30s")
	}
	prompts, err := f.ReadPrompts()
	if err != nil {
		return nil, err
	}
	models := f.Models.Names
	if len(models) == 0 && f.URL != "" {
		models = []string{""}
	}
	var configs []judge.Config
	for _, model := range models {
		service, err := judge.Resolve(judge.Service{Model: model, URL: f.URL, API: judge.API(f.API)}, lookupAPIKey)
		if err != nil {
			return nil, hint.Wrap(err, hint.FindForJudgeService(service, err))
		}
		configs = append(configs, judge.Config{Service: service, Prompts: prompts, Timeout: f.Timeout, ChunkBytes: int(f.PartSize)})
	}
	return configs, nil
}

// ReadPrompts returns the prompts of --judge-prompts, or nil for the built-in ones.
func (f *Judge) ReadPrompts() (*judge.Prompts, error) {
	if f.PromptFile == "" {
		return nil, nil
	}
	content, err := os.ReadFile(f.PromptFile)
	if err != nil {
		return nil, fmt.Errorf("--judge-prompts: %w", err)
	}
	prompts, err := judge.ParsePrompts(content)
	if err != nil {
		return nil, hint.Wrap(fmt.Errorf("%s: %w", f.PromptFile, err), "`tracegate bench --print-prompts` prints a file to start from")
	}
	return prompts, nil
}

// lookupAPIKey is [os.Getenv], except that HF_TOKEN falls back on the token of `hf auth login`.
func lookupAPIKey(variable string) string {
	if variable == "HF_TOKEN" {
		hubConfig, _ := hub.LoadConfig(os.Getenv) // an unreadable token is reported as missing
		return hubConfig.WriteToken
	}
	return os.Getenv(variable)
}
