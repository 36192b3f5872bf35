package judge_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/tracegate/tracegate/replay/judge"
)

func TestResolve_InfersAPIURLAndKey(t *testing.T) {
	// The value of each vendor variable is its own name, so the result shows which was read.
	getenv := func(name string) string {
		if name == judge.APIKeyEnv {
			return ""
		}
		return name
	}
	for _, test := range []struct {
		service judge.Service
		want    string
	}{
		{judge.Service{Model: "claude-x"}, "anthropic https://api.anthropic.com/v1/messages ANTHROPIC_API_KEY"},
		{judge.Service{Model: "gpt-x"}, "chat https://api.openai.com/v1/chat/completions OPENAI_API_KEY"},
		{judge.Service{Model: "jev-latest"}, "systemone https://api.typesafe.ai/v1/systemone TYPESAFE_API_KEY"},
		{judge.Service{Model: "gpt-fans/claude-7b"}, "chat https://router.huggingface.co/v1/chat/completions HF_TOKEN"},

		{judge.Service{URL: "https://api.anthropic.com"}, "anthropic https://api.anthropic.com/v1/messages ANTHROPIC_API_KEY"},
		{judge.Service{URL: "http://api.openai.com/v1", Model: "gpt-x"}, "chat http://api.openai.com/v1/chat/completions "},
		{judge.Service{URL: "https://api.openai.com.a.test/v1", Model: "gpt-x"}, "chat https://api.openai.com.a.test/v1/chat/completions "},
		{judge.Service{URL: "http://a.test:80", Model: "claude-x"}, "chat http://a.test:80/v1/chat/completions "},
		{judge.Service{URL: "http://a.test/v1/", Model: "jev-1"}, "systemone http://a.test/v1/systemone "},
		{judge.Service{URL: "http://a.test", Model: "m@2@http://b.test"}, "chat http://b.test/v1/chat/completions "},
		{judge.Service{URL: "http://a.test/v1/systemone"}, "systemone http://a.test/v1/systemone "},
		{judge.Service{URL: "http://a.test/openai?v=1"}, "chat http://a.test/openai/chat/completions?v=1 "},
		{judge.Service{URL: "http://a.test/api", API: judge.Anthropic}, "anthropic http://a.test/api/v1/messages "},
	} {
		t.Run(test.service.Model+" "+test.service.URL, func(t *testing.T) {
			s, err := judge.Resolve(test.service, getenv)
			if got := fmt.Sprint(s.API, " ", s.URL, " ", s.APIKey); err != nil || got != test.want {
				t.Errorf("got %s, %v; want %s", got, err, test.want)
			}
		})
	}
}

func TestResolve_ReportsMissingInput(t *testing.T) {
	emptyEnv := func(string) string { return "" }
	if s, err := judge.Resolve(judge.Service{Model: "gpt-x"}, emptyEnv); !errors.Is(err, judge.ErrNoAPIKey) || s.VendorKeyEnv != "OPENAI_API_KEY" {
		t.Errorf("%+v, %v", s, err)
	}
	if _, err := judge.Resolve(judge.Service{Model: "llama3"}, emptyEnv); !errors.Is(err, judge.ErrUnknownModel) {
		t.Error(err)
	}
	if _, err := judge.Resolve(judge.Service{URL: "localhost:8080"}, emptyEnv); err == nil {
		t.Error("a URL without a scheme was accepted")
	}
}
