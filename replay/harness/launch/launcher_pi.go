package launch

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tracegate/tracegate/atif/rawjson"
)

var piLauncher = Launcher{findPiServers, redirectPi}

// findPiServers returns the built-in providers and those in models.json, named by provider.
func findPiServers(cmd *Command) ([]Server, error) {
	var models struct {
		Providers map[string]struct {
			BaseURL string `json:"baseUrl"`
		} `json:"providers"`
	}
	configDir := cmp.Or(cmd.getenv("PI_CODING_AGENT_DIR"), filepath.Join(cmd.Home, ".pi", "agent"))
	err := readSettings(&models, unmarshalJSONC, filepath.Join(configDir, "models.json"))
	urlByName := map[string]string{}
	for _, provider := range builtinProviders {
		urlByName[provider.name] = provider.url
	}
	for name, provider := range models.Providers {
		urlByName[name] = cmp.Or(provider.BaseURL, urlByName[name])
	}
	return listServers(urlByName), err
}

// redirectPi writes a temporary extension, which is how pi overrides a provider for one run.
func redirectPi(cmd *Command, proxied []Server) error {
	var extension strings.Builder
	extension.WriteString("export default function (pi) {\n")
	for _, server := range proxied {
		fmt.Fprintf(&extension, "  pi.registerProvider(%s, { baseUrl: %s });\n", rawjson.Quote(server.Name), rawjson.Quote(server.URL))
	}
	extension.WriteString("}\n")
	path := filepath.Join(cmd.TempDir, "tracegate.js")
	cmd.insertArgs("pi", "--extension", path)
	return os.WriteFile(path, []byte(extension.String()), 0o600)
}
