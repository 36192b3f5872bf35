package launch

import (
	"cmp"
	"encoding/json/v2"
	"errors"
	"path/filepath"
	"strings"
)

var openCodeLauncher = Launcher{findOpenCodeServers, redirectOpenCode}

// openCodeConfigEnv contains inline configuration, which overrides OpenCode's files.
const openCodeConfigEnv = "OPENCODE_CONFIG_CONTENT"

type openCodeConfig struct {
	Provider map[string]openCodeProvider `json:"provider"`
}

type openCodeProvider struct {
	Options struct {
		BaseURL string `json:"baseURL"`
	} `json:"options"`
}

// findOpenCodeServers names each server by its provider. It omits a built-in provider that is not
// configured and has no API key, because configuring its URL would enable it.
func findOpenCodeServers(cmd *Command) ([]Server, error) {
	var config openCodeConfig
	var authByProvider map[string]struct {
		Type string `json:"type"`
	}
	configDir := filepath.Join(cmp.Or(cmd.getenv("XDG_CONFIG_HOME"), filepath.Join(cmd.Home, ".config")), "opencode")
	dataDir := filepath.Join(cmp.Or(cmd.getenv("XDG_DATA_HOME"), filepath.Join(cmd.Home, ".local", "share")), "opencode")
	settingsErr := cmp.Or(
		readSettings(&config, unmarshalJSONC, filepath.Join(configDir, "opencode.json"), filepath.Join(configDir, "opencode.jsonc"),
			cmd.getenv("OPENCODE_CONFIG"), filepath.Join(cmd.Dir, "opencode.json"), filepath.Join(cmd.Dir, "opencode.jsonc")),
		readSettings(&authByProvider, unmarshalJSONC, filepath.Join(dataDir, "auth.json")))
	if err := decodeOpenCodeEnv(cmd, &config); err != nil {
		return nil, err
	}
	urlByName := map[string]string{}
	for _, provider := range builtinProviders {
		_, isConfigured := config.Provider[provider.name]
		hasAPIKey := cmd.getenv(provider.keyEnv) != "" || authByProvider[provider.name].Type == "api"
		if isConfigured || hasAPIKey {
			// Unlike pi, OpenCode expects the API version in Anthropic's base URL.
			urlByName[provider.name] = strings.Replace(provider.url, anthropicURL, anthropicURL+"/v1", 1)
		}
	}
	for name, provider := range config.Provider {
		urlByName[name] = cmp.Or(provider.Options.BaseURL, urlByName[name])
	}
	return listServers(urlByName), settingsErr
}

// decodeOpenCodeEnv decodes openCodeConfigEnv into target. An error does not quote the value, which
// may contain an API key.
func decodeOpenCodeEnv(cmd *Command, target any) error {
	if unmarshalJSONC([]byte(cmp.Or(cmd.getenv(openCodeConfigEnv), "{}")), target) != nil {
		return errors.New(openCodeConfigEnv + " is not a JSON object")
	}
	return nil
}

// redirectOpenCode merges the proxied URLs into the user's value of openCodeConfigEnv.
func redirectOpenCode(cmd *Command, proxied []Server) error {
	overrides := openCodeConfig{map[string]openCodeProvider{}}
	for _, server := range proxied {
		var provider openCodeProvider
		provider.Options.BaseURL = server.URL
		overrides.Provider[server.Name] = provider
	}
	overridesJSON, err := json.Marshal(overrides)
	// Unmarshaling into a populated map merges nested objects.
	var merged map[string]any
	if err := cmp.Or(err, decodeOpenCodeEnv(cmd, &merged), json.Unmarshal(overridesJSON, &merged)); err != nil {
		return err
	}
	mergedJSON, err := json.Marshal(merged, json.Deterministic(true))
	cmd.Env = append(cmd.Env, openCodeConfigEnv+"="+string(mergedJSON))
	return err
}
