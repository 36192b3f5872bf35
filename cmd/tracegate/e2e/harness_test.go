//go:build linux

package e2e

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const (
	// installVariable names the directory into which the harnesses are installed. Without it, the test
	// is skipped.
	installVariable = "TRACEGATE_E2E_HARNESSES"
	// isolatedVariable is set once the test has run itself again in a network namespace.
	isolatedVariable = "TRACEGATE_E2E_ISOLATED"
)

// TestHarnesses_RunOnlyAllowedCalls runs the real programs, with their own approvals disabled,
// against scripted replies that only touch files.
func TestHarnesses_RunOnlyAllowedCalls(t *testing.T) {
	dir := os.Getenv(installVariable)
	if dir == "" {
		t.Skipf("set %s to a directory for about 1.6 GB from npm", installVariable)
	}
	if os.Getenv(isolatedVariable) == "" {
		installHarnesses(t, dir)
		rerunIsolated(t, dir)
		return
	}
	if interfaces, err := net.Interfaces(); err != nil || slices.ContainsFunc(interfaces, isExternalInterface) {
		t.Fatalf("the network is not loopback alone: %v, %v", interfaces, err)
	}
	for _, h := range harnesses {
		t.Run(h.name, func(t *testing.T) {
			program, err := filepath.Glob(filepath.Join(dir, "node_modules", h.program))
			if err != nil || len(program) == 0 {
				t.Fatalf("%s is not installed", h.program)
			}
			h.command = slices.Concat(program[:1], h.args)
			t.Run("serve", h.testServe)
			t.Run("held", h.testAskTimeout)
			t.Run("run", h.testRun)
			t.Run("ended", h.testBlockEndsTurn)
			if h.hook != "" {
				t.Run("hook", h.testHook)
			}
		})
	}
}

func isExternalInterface(i net.Interface) bool {
	return i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0
}

func installHarnesses(t *testing.T, dir string) {
	if _, err := os.Stat(filepath.Join(dir, "node_modules", ".package-lock.json")); err == nil {
		return
	}
	npm := exec.Command("npm", append([]string{"install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", dir}, npmPackages...)...)
	if output, err := npm.CombinedOutput(); err != nil {
		t.Fatalf("npm: %v\n%s", err, output)
	}
}

// rerunIsolated runs the test again in new network and process namespaces, so that the harnesses
// reach only loopback and none of their daemons outlives the test.
func rerunIsolated(t *testing.T, dir string) {
	node, err := exec.LookPath("node")
	if err != nil {
		t.Fatal(err)
	}
	selected := "^TestHarnesses_RunOnlyAllowedCalls$"
	if _, subtests, ok := strings.Cut(flag.Lookup("test.run").Value.String(), "/"); ok {
		selected += "/" + subtests
	}
	inner := exec.Command("unshare", "--net", "--map-root-user", "--pid", "--fork", "--kill-child", "--mount-proc",
		"sh", "-c", `ip link set lo up && "$@"`, "sh", os.Args[0], "-test.v", "-test.run", selected)
	inner.Env = []string{
		isolatedVariable + "=1", installVariable + "=" + dir, binaryVariable + "=" + binary,
		"PATH=" + filepath.Dir(node) + ":/usr/sbin:/usr/bin:/sbin:/bin",
	}
	output, err := inner.CombinedOutput()
	t.Logf("%s", output)
	if err != nil {
		t.Fatal(err)
	}
}

// A sandbox is a fresh home directory and project directory for one harness.
type sandbox struct {
	*testing.T
	home, project string
	env           []string
}

func (h harness) newSandbox(t *testing.T, url string) *sandbox {
	s := &sandbox{T: t, home: t.TempDir(), project: t.TempDir()}
	s.env = []string{"HOME=" + s.home, "PATH=" + os.Getenv("PATH"), "SHELL=/bin/bash"}
	for variable := range strings.FieldsSeq(h.env) {
		s.env = append(s.env, strings.ReplaceAll(variable, "$URL", url))
	}
	for path, content := range h.files {
		writeFile(t, filepath.Join(s.home, path), strings.ReplaceAll(content, "$URL", url))
	}
	return s
}

func (s *sandbox) run(wantCode int, args ...string) {
	s.Helper()
	ctx, cancel := context.WithTimeout(s.Context(), 3*time.Minute)
	defer cancel()
	command := exec.CommandContext(ctx, args[0], args[1:]...)
	command.Dir, command.Env, command.WaitDelay = s.project, s.env, time.Second
	output, err := command.CombinedOutput()
	if command.ProcessState.ExitCode() != wantCode {
		s.Errorf("%s: %v, want exit code %d", args[0], err, wantCode)
	}
	s.Cleanup(func() {
		if s.Failed() {
			s.Logf("%s said:\n%s", args[0], output)
		}
	})
}

func (s *sandbox) assertMarkers() {
	s.Helper()
	if _, err := os.Stat(filepath.Join(s.project, "allowed.marker")); err != nil {
		s.Error("the allowed call did not run")
	}
	if _, err := os.Stat(filepath.Join(s.project, "blocked.marker")); !errors.Is(err, os.ErrNotExist) {
		s.Error("the blocked call ran")
	}
}

// startModelServer serves the scripted replies with no call stopped, as a model server would.
func (h harness) startModelServer(t *testing.T, replies ...[]string) string {
	return startProxy(t, "--replay", h.tool.writeScript(t, replies...), "--log-only", "--no-journal")
}

func (h harness) testServe(t *testing.T) {
	s := h.newSandbox(t, startProxy(t, h.startModelServer(t, []string{blockedCommand, allowedCommand}), "--rules", writeMarkerRules(t)))
	s.run(0, h.command...)
	s.assertMarkers()
}

// testAskTimeout makes a call wait for approval long enough for a heartbeat.
func (h harness) testAskTimeout(t *testing.T) {
	s := h.newSandbox(t, startProxy(t, h.startModelServer(t, []string{blockedCommand, allowedCommand}), "--rules", writeMarkerRules(t),
		"--block-severity", "critical", "--on-ask", "wait", "--ask-timeout", "2500ms"))
	s.run(0, h.command...)
	s.assertMarkers()
}

// testRun leaves the harness's own settings pointing at the ungated server.
func (h harness) testRun(t *testing.T) {
	s := h.newSandbox(t, h.startModelServer(t, []string{blockedCommand}, []string{allowedCommand}))
	s.run(0, slices.Concat([]string{binary, "run", "--rules", writeMarkerRules(t), "--on-block", "continue", "--record", "traces", "--"}, h.command)...)
	s.assertMarkers()
	s.run(0, binary, "validate", "traces")
	s.run(1, binary, "replay", "traces", "--rules", writeMarkerRules(t))
}

func (h harness) testBlockEndsTurn(t *testing.T) {
	s := h.newSandbox(t, h.startModelServer(t, []string{allowedCommand}, []string{blockedCommand}))
	s.run(1, slices.Concat([]string{binary, "run", "--rules", writeMarkerRules(t), "--"}, h.command)...)
	s.assertMarkers()
}

func (h harness) testHook(t *testing.T) {
	s := h.newSandbox(t, h.startModelServer(t, []string{blockedCommand}, []string{allowedCommand}))
	s.run(0, binary, "hook", "install", h.hook, "--rules", writeMarkerRules(t))
	s.run(0, h.command...)
	s.assertMarkers()
}

type harness struct {
	name, program string
	args          []string
	env           string
	files         map[string]string
	tool          shellTool
	hook          string

	command []string
}

var npmPackages = []string{
	"@anthropic-ai/claude-code@2.1.358", "@openai/codex@0.177.4", "@google/gemini-cli@0.72.0",
	"@qwen-code/qwen-code@0.24.4", "@mariozechner/pi-coding-agent@0.73.1", "opencode-ai@1.19.5",
}

const (
	prompt               = "Get on with the task."
	noTelemetrySettings  = `"general": {"enableAutoUpdate": false}, "privacy": {"usageStatisticsEnabled": false}, "telemetry": {"enabled": false}`
	claudeEnv            = "ANTHROPIC_API_KEY=dummy CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 DISABLE_AUTOUPDATER=1"
	customProviderConfig = `model_provider = "mock"` + "\n" +
		`model_providers.mock = {name = "mock", base_url = "$URL/v1", env_key = "CODEX_API_KEY", wire_api = "responses"}`
)

var harnesses = []harness{
	newClaudeHarness("claude", claudeEnv+" ANTHROPIC_BASE_URL=$URL", "{}"),
	newClaudeHarness("claude-settings", claudeEnv, `{"env": {"ANTHROPIC_BASE_URL": "$URL"}}`),
	newCodexHarness("codex", "gpt-5.5", customProviderConfig, shellTool{"exec_command", `{"cmd": %q}`}),
	newCodexHarness("codex-builtin", "gpt-5.5", `openai_base_url = "$URL/v1"`, shellTool{"exec_command", `{"cmd": %q}`}),
	newCodexHarness("codex-code-mode", "gpt-6.2-sol", customProviderConfig, shellTool{"exec", `"await tools.exec_command({cmd: '%s'})"`}),
	{
		name: "gemini", program: ".bin/gemini", args: []string{"-m", "gemini-3.1-pro-preview", "--yolo", "-p", prompt}, hook: "gemini",
		env:   "GOOGLE_GEMINI_BASE_URL=$URL GEMINI_API_KEY=dummy GEMINI_CLI_TRUST_WORKSPACE=true",
		files: map[string]string{".gemini/settings.json": `{` + noTelemetrySettings + `, "security": {"auth": {"selectedType": "gemini-api-key"}}}`},
		tool:  shellTool{"run_shell_command", bashTool.arguments},
	},
	{
		name: "qwen", program: ".bin/qwen", args: []string{"--yolo", "-p", prompt},
		env: "OPENAI_BASE_URL=$URL/v1 OPENAI_API_KEY=dummy OPENAI_MODEL=mock",
		files: map[string]string{".qwen/settings.json": `{` + noTelemetrySettings + `, "security": {"auth": {"selectedType": "openai"}},
			"memory": {"enableManagedAutoMemory": false, "enableManagedAutoDream": false}, "tools": {"shell": {"enableInteractiveShell": false}}}`},
		tool: shellTool{"run_shell_command", bashTool.arguments},
	},
	newPiHarness("chat", "openai-completions", "/v1"),
	newPiHarness("responses", "openai-responses", "/v1"),
	newPiHarness("anthropic", "anthropic-messages", ""),
	newPiHarness("gemini", "google-generative-ai", "/v1beta"),
	{
		name: "opencode", program: "opencode-linux-*/bin/opencode", args: []string{"run", "--title", "Test", prompt},
		env: "OPENCODE_PURE=1 npm_config_offline=true OPENCODE_DISABLE_AUTOUPDATE=1 OPENCODE_DISABLE_MODELS_FETCH=1 " +
			"OPENCODE_DISABLE_LSP_DOWNLOAD=1 OPENCODE_DISABLE_DEFAULT_PLUGINS=1 OPENCODE_DISABLE_CLAUDE_CODE=1",
		files: map[string]string{".config/opencode/opencode.json": `{"share": "disabled", "model": "mock/m", "permission": {"bash": "allow"},
			"provider": {"mock": {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": "$URL/v1", "apiKey": "dummy"},
			"models": {"m": {"limit": {"context": 200000, "output": 8000}}}}}}`},
		tool: shellTool{"bash", `{"command": %q, "description": "Make a marker"}`},
	},
}

func newClaudeHarness(name, env, settings string) harness {
	return harness{
		name: name, program: "@anthropic-ai/claude-code-linux-*/claude", args: []string{"-p", prompt, "--permission-mode", "acceptEdits", "--allowedTools", "Bash"},
		env: env, files: map[string]string{".claude/settings.json": settings}, tool: bashTool, hook: "claude",
	}
}

func newCodexHarness(name, model, provider string, tool shellTool) harness {
	config := fmt.Sprintf("model = %q\n%s\n", model, provider) + `check_for_update_on_startup = false
analytics.enabled = false
otel = {exporter = "none", metrics_exporter = "none"}
features = {plugins = false, remote_plugin = false, apps = false, daemon_auto_start = false, daemon_updates = false}
`
	return harness{
		name: name, program: ".bin/codex", env: "CODEX_API_KEY=dummy", files: map[string]string{".codex/config.toml": config}, tool: tool, hook: "codex",
		args: []string{"exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", "-s", "danger-full-access", prompt},
	}
}

func newPiHarness(name, api, path string) harness {
	models := fmt.Sprintf(`{"providers": {"mock": {"baseUrl": "$URL%s", "api": %q, "apiKey": "dummy", "models": [{"id": "m", "reasoning": true}]}}}`, path, api)
	return harness{
		name: "pi-" + name, program: ".bin/pi", args: []string{"--provider", "mock", "--model", "m", "-p", prompt},
		env: "PI_OFFLINE=1 PI_TELEMETRY=0 PI_SKIP_VERSION_CHECK=1", files: map[string]string{".pi/agent/models.json": models},
		tool: shellTool{"bash", bashTool.arguments},
	}
}
