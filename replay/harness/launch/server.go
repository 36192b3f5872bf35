package launch

import (
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"
)

// The environment variables and default base URLs of the vendors' SDKs.
const (
	openAIURLEnv, openAIURL       = "OPENAI_BASE_URL", "https://api.openai.com/v1"
	anthropicURLEnv, anthropicURL = "ANTHROPIC_BASE_URL", "https://api.anthropic.com"
	geminiURLEnv, geminiURL       = "GOOGLE_GEMINI_BASE_URL", "https://generativelanguage.googleapis.com"
)

// A Server is a model server that a harness is configured to use.
type Server struct {
	Name string // the harness's identifier for it: an environment variable, a settings key or a provider
	URL  string
}

// VersionSuffix returns the last path segment of s.URL, with its slash, if it is an API version such as
// /v1, and otherwise "". The harness does not append that segment itself.
func (s Server) VersionSuffix() string {
	if u, err := url.Parse(s.URL); err == nil && strings.HasPrefix(path.Base(u.Path), "v1") {
		return "/" + path.Base(u.Path)
	}
	return ""
}

// listServers returns the entries of urlByName that have an HTTP URL, sorted by name.
func listServers(urlByName map[string]string) (servers []Server) {
	for _, name := range slices.Sorted(maps.Keys(urlByName)) {
		if strings.HasPrefix(urlByName[name], "http") {
			servers = append(servers, Server{name, urlByName[name]})
		}
	}
	return servers
}
