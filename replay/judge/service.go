package judge

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// An API identifies the HTTP protocol of a judge service.
type API string

// The supported APIs.
const (
	Chat      API = "chat"
	Anthropic API = "anthropic"
	SystemOne API = "systemone"
)

var endpointPaths = map[API]string{Chat: "/chat/completions", Anthropic: "/messages", SystemOne: "/systemone"}

// APIKeyEnv names the environment variable with the API key for any judge. It takes precedence over
// a vendor's variable.
const APIKeyEnv = "TRACEGATE_JUDGE_API_KEY"

// A Service identifies a model and its endpoint.
type Service struct {
	API    API
	URL    string
	Model  string
	APIKey string
	// VendorKeyEnv names the vendor's conventional environment variable for the API key. It is empty if
	// the host is not a known vendor.
	VendorKeyEnv string
}

// A vendor is a hosted service that can be inferred from a model name.
type vendor struct {
	baseURL, keyEnv string
	api             API
	servesModel     func(model string) bool
}

var vendors = []vendor{
	{"https://router.huggingface.co/v1", "HF_TOKEN", Chat, func(model string) bool { return strings.Contains(model, "/") }},
	{"https://api.anthropic.com/v1", "ANTHROPIC_API_KEY", Anthropic, newPrefixMatcher("claude-")},
	{"https://api.openai.com/v1", "OPENAI_API_KEY", Chat, newPrefixMatcher("gpt-", "chatgpt-", "o1", "o3", "o4")},
	{"https://api.typesafe.ai/v1", "TYPESAFE_API_KEY", SystemOne, isDecisionModel},
}

func newPrefixMatcher(prefixes ...string) func(string) bool {
	return func(model string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(model, prefix) })
	}
}

func isDecisionModel(model string) bool { return strings.HasPrefix(model, "jev-") }

// The errors of Resolve for which a caller can add a hint.
var (
	ErrUnknownModel = errors.New("no known service matches the model name")
	ErrNoAPIKey     = errors.New("no API key")
)

// Resolve fills in the empty fields of s, which must have a Model, a URL or both. A Model of the form
// NAME@URL overrides s.URL. A vendor's conventional key is used only for that vendor's host.
func Resolve(s Service, getenv func(string) string) (Service, error) {
	if name, rest, found := strings.Cut(s.Model, "@http"); found {
		s.Model, s.URL = name, "http"+rest
	}
	if s.URL == "" {
		i := slices.IndexFunc(vendors, func(v vendor) bool { return v.servesModel(s.Model) })
		if i < 0 {
			return s, fmt.Errorf("judge %q: %w", s.Model, ErrUnknownModel)
		}
		s.URL = vendors[i].baseURL
	}
	endpoint, err := url.Parse(s.URL)
	if err != nil || !isHTTPURL(endpoint) {
		return s, errors.New("the judge's URL must start with http:// or https:// and a host")
	}
	var hostVendor vendor
	for _, v := range vendors {
		if v.baseURL == endpoint.Scheme+"://"+endpoint.Host+"/v1" {
			hostVendor = v
		}
	}
	base, pathAPI := splitEndpoint(endpoint.Path)
	if isDecisionModel(s.Model) {
		hostVendor.api = SystemOne
	}
	s.API = cmp.Or(s.API, pathAPI, hostVendor.api, Chat)
	if endpointPaths[s.API] == "" {
		return s, fmt.Errorf("judge API %q: expected chat, anthropic or systemone", s.API)
	}
	// Only the chat API's base URLs include their version by convention.
	includesVersion := strings.HasSuffix(base, "/v1") || base != "" && s.API == Chat
	if pathAPI == "" && !includesVersion {
		base += "/v1"
	}
	endpoint.Path = base + endpointPaths[s.API]
	s.URL, s.Model, s.VendorKeyEnv = endpoint.String(), cmp.Or(s.Model, "judge"), hostVendor.keyEnv

	s.APIKey = strings.TrimSpace(cmp.Or(s.APIKey, getenv(APIKeyEnv)))
	if s.APIKey == "" && s.VendorKeyEnv != "" {
		s.APIKey = strings.TrimSpace(getenv(s.VendorKeyEnv))
		if s.APIKey == "" {
			return s, fmt.Errorf("judge %s: %w for %s", s.Model, ErrNoAPIKey, endpoint.Host)
		}
	}
	return s, nil
}

func isHTTPURL(u *url.URL) bool { return u.Host != "" && (u.Scheme == "http" || u.Scheme == "https") }

// splitEndpoint removes the endpoint path of an API from the end of path. api is empty if there is none.
func splitEndpoint(path string) (base string, api API) {
	path = strings.TrimRight(path, "/")
	for api, endpoint := range endpointPaths {
		if base, found := strings.CutSuffix(path, endpoint); found {
			return base, api
		}
	}
	return path, ""
}

// RedactedURL returns s.URL without the userinfo, query and fragment, which could contain a credential.
func (s Service) RedactedURL() string {
	endpoint, err := url.Parse(s.URL)
	if err != nil {
		return ""
	}
	return endpoint.Scheme + "://" + endpoint.Host + endpoint.Path
}

// ListOtherAPIs returns a copy of s for each other API on the same server.
func (s Service) ListOtherAPIs() []Service {
	var alternatives []Service
	index := strings.LastIndex(s.URL, endpointPaths[s.API])
	for _, api := range []API{Chat, SystemOne, Anthropic} {
		if alternative := s; api != s.API && index >= 0 {
			alternative.API, alternative.URL = api, s.URL[:index]+endpointPaths[api]+s.URL[index+len(endpointPaths[s.API]):]
			alternatives = append(alternatives, alternative)
		}
	}
	return alternatives
}
