package launch

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strconv"
)

var claudeLauncher = Launcher{findClaudeServers, redirectClaude}

func findClaudeServers(cmd *Command) ([]Server, error) {
	for _, variable := range []string{"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY"} {
		if enabled, _ := strconv.ParseBool(cmd.getenv(variable)); enabled {
			return nil, &ProxyBypassError{Harness: "claude", Variable: variable}
		}
	}
	settingsURL, err := readClaudeSettingsURL(cmd)
	return []Server{{anthropicURLEnv, cmp.Or(settingsURL, cmd.getenv(anthropicURLEnv), anthropicURL)}}, err
}

// redirectClaude sets the environment variable. If a settings file sets the base URL, which takes
// precedence over the environment, it also overrides that with --settings.
func redirectClaude(cmd *Command, proxied []Server) error {
	if settingsURL, _ := readClaudeSettingsURL(cmd); settingsURL != "" {
		cmd.insertArgs("claude", "--settings", fmt.Sprintf(`{"env":{%q:%q}}`, anthropicURLEnv, proxied[0].URL))
	}
	return redirectByEnv(cmd, proxied)
}

// readClaudeSettingsURL returns the base URL to use if a Claude Code settings file sets one, and
// otherwise "". A project must not choose where the user's API key is sent, so a URL in the
// project's settings is replaced by the user's own or the default.
func readClaudeSettingsURL(cmd *Command) (string, error) {
	var settings struct {
		Env struct {
			BaseURL string `json:"ANTHROPIC_BASE_URL"`
		} `json:"env"`
	}
	configDir := cmp.Or(cmd.getenv("CLAUDE_CONFIG_DIR"), filepath.Join(cmd.Home, ".claude"))
	userErr := readSettings(&settings, unmarshalJSONC, filepath.Join(configDir, "settings.json"))
	trustedURL := settings.Env.BaseURL
	projectErr := readSettings(&settings, unmarshalJSONC,
		filepath.Join(cmd.Dir, ".claude", "settings.json"), filepath.Join(cmd.Dir, ".claude", "settings.local.json"))
	if settings.Env.BaseURL != trustedURL {
		trustedURL = cmp.Or(trustedURL, cmd.getenv(anthropicURLEnv), anthropicURL)
	}
	return trustedURL, cmp.Or(userErr, projectErr)
}
