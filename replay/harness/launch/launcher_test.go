package launch_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/replay/harness/launch"
)

func TestLauncher_FindsAndRedirectsServers(t *testing.T) {
	const codexConfig = "model_provider = 'own'\n[model_providers.own]\nbase_url = 'http://own/v1'"
	for _, test := range []struct {
		command, env, file, content string
		wantUpstream                string // the URL of one of the servers found
		wantCommand                 string // a substring of the redirected Args and Env
	}{
		{"claude -p hi", "", "", "", "https://api.anthropic.com", "[claude -p hi] [ANTHROPIC_BASE_URL=PROXY]"},
		{"/bin/claude.exe", "ANTHROPIC_BASE_URL=http://env", "", "", "http://env", "ANTHROPIC_BASE_URL=PROXY]"},
		{"claude", "ANTHROPIC_BASE_URL=http://env", "home/.claude/settings.json", "\uFEFF{\"env\": {\"ANTHROPIC_BASE_URL\": \"http://file\"}}\r\n",
			"http://file", `--settings {"env":{"ANTHROPIC_BASE_URL":"PROXY"}}`},
		{"claude", "", "project/.claude/settings.json", `{"env": {"ANTHROPIC_BASE_URL": "http://project"}}`, "https://api.anthropic.com", "--settings"},
		{"claude", "HTTPS_PROXY=http://corp", "", "", "https://api.anthropic.com", "NO_PROXY=127.0.0.1"},
		{"codex exec hi", "", "", "", "https://api.openai.com/v1", `[codex -c openai_base_url="PROXY" exec hi]`},
		{"codex", "", "home/.codex/auth.json", `{"OPENAI_API_KEY": null, "tokens": {"id_token": "x"}}`, "https://chatgpt.com/backend-api/codex", "PROXY"},
		{"codex", "", "home/.codex/config.toml", codexConfig, "http://own/v1", `-c model_providers.own.base_url="PROXY"`},
		{"codex exec -c openai_base_url='http://flag' hi", "", "", "", "http://flag", `'http://flag' -c openai_base_url="PROXY" hi]`},
		{"gemini", "", "", "", "https://generativelanguage.googleapis.com", "GOOGLE_GEMINI_BASE_URL=PROXY"},
		{"qwen --openai-base-url http://flag", "", "", "", "http://flag", "[qwen --openai-base-url PROXY] [OPENAI_BASE_URL=PROXY]"},
		{"qwen --openai-base-url=http://flag", "", "", "", "http://flag", "[qwen --openai-base-url=PROXY]"},
		{"pi -p hi", "", "home/.pi/agent/models.json", `{"providers": {"own": {"baseUrl": "http://own"}}}`, "http://own", "[pi --extension "},
		{"opencode", `OPENCODE_CONFIG_CONTENT={"provider":{"own":{"name":"Kept"}}}`, "project/opencode.jsonc",
			`{"provider": {"own": {"options": {"baseURL": "http://own",}}}} // note`, "http://own", `{"own":{"name":"Kept","options":{"baseURL":"PROXY"}}}`},
		{"opencode", "ANTHROPIC_API_KEY=k", "", "", "https://api.anthropic.com/v1", `{"provider":{"anthropic":{"options":{"baseURL":"PROXY"}}}}`},
		{"python agent.py", "", "", "", "https://api.openai.com/v1", "OPENAI_BASE_URL=PROXY ANTHROPIC_BASE_URL=PROXY"},
	} {
		t.Run(test.command, func(t *testing.T) {
			cmd := newCommand(t, test.command, test.env, test.file, test.content)
			launcher := launch.Launchers[launch.DetectLauncher(cmd.Args[0])]
			servers, err := launcher.FindServers(cmd)
			if err != nil || !slices.ContainsFunc(servers, func(s launch.Server) bool { return s.URL == test.wantUpstream }) {
				t.Errorf("servers = %v, error %v; want %s among them", servers, err, test.wantUpstream)
			}
			for i := range servers {
				servers[i].URL = "PROXY"
			}
			if err := launcher.Redirect(cmd, servers); err != nil || !strings.Contains(fmt.Sprint(cmd.Args, cmd.Env), test.wantCommand) {
				t.Errorf("command = %v %v, error %v; want it to contain %s", cmd.Args, cmd.Env, err, test.wantCommand)
			}
		})
	}
}

func TestFindServers_ReportsProxyBypass(t *testing.T) {
	_, err := launch.Launchers["claude"].FindServers(newCommand(t, "claude", "CLAUDE_CODE_USE_BEDROCK=1", "", ""))
	want := launch.ProxyBypassError{Harness: "claude", Variable: "CLAUDE_CODE_USE_BEDROCK"}
	if got, ok := errors.AsType[*launch.ProxyBypassError](err); !ok || *got != want {
		t.Errorf("error = %v, want %+v", err, want)
	}
}

func TestFindServers_RejectsInvalidSettingsWithoutQuotingThem(t *testing.T) {
	for _, cmd := range []*launch.Command{
		newCommand(t, "codex", "", "home/.codex/config.toml", "key = hunter2"),
		newCommand(t, "opencode", "OPENCODE_CONFIG_CONTENT=hunter2", "", ""),
	} {
		t.Run(cmd.Args[0], func(t *testing.T) {
			if _, err := launch.Launchers[cmd.Args[0]].FindServers(cmd); err == nil || strings.Contains(err.Error(), "hunter2") {
				t.Errorf("error = %v, want one that does not quote the settings", err)
			}
		})
	}
}

// newCommand returns a command in a temporary directory that contains file, unless file is empty.
func newCommand(t *testing.T, command, env, file, content string) *launch.Command {
	t.Helper()
	root := t.TempDir()
	if file != "" {
		path := filepath.Join(root, file)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(content), 0o600) != nil {
			t.Fatal("cannot write", path)
		}
	}
	return &launch.Command{
		Args: strings.Fields(command), Env: strings.Fields(env), TempDir: root,
		Home: filepath.Join(root, "home"), Dir: filepath.Join(root, "project"),
	}
}
