package launch

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

var codexLauncher = Launcher{findCodexServers, redirectCodex}

// codexBuiltinURLKey is the config.toml key for the base URL of Codex's built-in OpenAI provider.
const codexBuiltinURLKey = "openai_base_url"

// findCodexServers names each server by the config.toml key of its base URL.
func findCodexServers(cmd *Command) ([]Server, error) {
	var config struct {
		BuiltinURL string `toml:"openai_base_url"`
		Provider   string `toml:"model_provider"`
		Providers  map[string]struct {
			BaseURL string `toml:"base_url"`
		} `toml:"model_providers"`
	}
	var auth struct {
		APIKey string    `json:"OPENAI_API_KEY"`
		Tokens *struct{} `json:"tokens"`
	}
	configDir := cmp.Or(cmd.getenv("CODEX_HOME"), filepath.Join(cmd.Home, ".codex"))
	err := cmp.Or(
		readSettings(&config, toml.Unmarshal, filepath.Join(configDir, "config.toml")),
		readSettings(&auth, unmarshalJSONC, filepath.Join(configDir, "auth.json")))
	defaultURL := openAIURL
	if usesChatGPTAccount := auth.Tokens != nil && auth.APIKey == "" && cmd.getenv("CODEX_API_KEY") == ""; usesChatGPTAccount {
		defaultURL = "https://chatgpt.com/backend-api/codex"
	}
	urlByKey := map[string]string{codexBuiltinURLKey: cmp.Or(config.BuiltinURL, defaultURL)}
	for name, provider := range config.Providers {
		urlByKey[formatCodexURLKey(name)] = provider.BaseURL
	}
	for _, arg := range cmd.Args {
		if key, url, ok := parseCodexURLOverride(arg); ok {
			urlByKey[key] = url
		}
	}
	servers := listServers(urlByKey)
	selectedIndex := slices.IndexFunc(servers, func(server Server) bool {
		return server.Name == formatCodexURLKey(config.Provider) || server.Name == codexBuiltinURLKey
	})
	if selectedIndex > 0 {
		servers[0], servers[selectedIndex] = servers[selectedIndex], servers[0]
	}
	return servers, err
}

func formatCodexURLKey(provider string) string { return "model_providers." + provider + ".base_url" }

// parseCodexURLOverride parses the value of a -c flag. ok is false unless it sets a base URL.
func parseCodexURLOverride(arg string) (key, url string, ok bool) {
	key, url, _ = strings.Cut(strings.TrimPrefix(arg, "--config="), "=")
	isProviderURLKey := strings.HasPrefix(key, "model_providers.") && strings.HasSuffix(key, ".base_url")
	return key, strings.Trim(url, `"'`), key == codexBuiltinURLKey || isProviderURLKey
}

// redirectCodex inserts its -c flags after the user's last one, because the flags after a
// subcommand can override those before it.
func redirectCodex(cmd *Command, proxied []Server) error {
	var overrides []string
	for _, server := range proxied {
		overrides = append(overrides, "-c", server.Name+"="+strconv.Quote(server.URL))
	}
	for i, arg := range slices.Backward(cmd.Args) {
		followsConfigFlag := i > 0 && (cmd.Args[i-1] == "-c" || cmd.Args[i-1] == "--config")
		if followsConfigFlag || strings.HasPrefix(arg, "--config=") {
			cmd.Args = slices.Insert(cmd.Args, i+1, overrides...)
			return nil
		}
	}
	cmd.insertArgs("codex", overrides...)
	return nil
}
