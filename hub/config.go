package hub

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// DefaultEndpoint is the public Hub.
const DefaultEndpoint = "https://huggingface.co"

// Config selects a Hub and the credentials for it.
type Config struct {
	Endpoint  string // empty for DefaultEndpoint
	Token     string // empty for anonymous requests
	UserAgent string
	Offline   bool // every request fails with ErrOffline

	// WriteToken is the user's token, even if HF_HUB_DISABLE_IMPLICIT_TOKEN leaves Token empty. The
	// client does not use it: a caller that will write copies it to Token.
	WriteToken string

	InitialRetryDelay time.Duration                         // the delay before the first retry; zero means 1s
	OnRetry           func(cause error, wait time.Duration) // called before each retry, from any goroutine; may be nil
}

// LoadConfig reads the endpoint, the token and the offline setting from the same environment variables
// and files as the official client. getenv is usually os.Getenv.
func LoadConfig(getenv func(string) string) (Config, error) {
	isEnabled := func(name string) bool {
		return slices.Contains([]string{"1", "ON", "YES", "TRUE"}, strings.ToUpper(getenv(name)))
	}
	token, err := findToken(getenv)
	config := Config{Endpoint: getenv("HF_ENDPOINT"), WriteToken: token, Offline: isEnabled("HF_HUB_OFFLINE")}
	if !isEnabled("HF_HUB_DISABLE_IMPLICIT_TOKEN") {
		config.Token = token
	}
	return config, err
}

// findToken returns the token from the environment or else from the token file, or "" if there is
// none.
func findToken(getenv func(string) string) (string, error) {
	if token := cmp.Or(trimToken(getenv("HF_TOKEN")), trimToken(getenv("HUGGING_FACE_HUB_TOKEN"))); token != "" {
		return token, nil
	}
	stored, err := os.ReadFile(resolveTokenPath(getenv))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("reading the Hugging Face token: %w", err)
	}
	return trimToken(string(stored)), nil
}

func trimToken(token string) string { return strings.Trim(token, "\ufeff \t\r\n") }

// resolveTokenPath returns the path of the token file. The official client uses ~/.cache on every
// operating system, so os.UserCacheDir does not apply.
func resolveTokenPath(getenv func(string) string) string {
	joinIfSet := func(dir string, elem ...string) string {
		if dir == "" {
			return ""
		}
		return filepath.Join(dir, filepath.Join(elem...))
	}
	home := cmp.Or(getenv("HOME"), getenv("USERPROFILE"))
	cache := cmp.Or(getenv("XDG_CACHE_HOME"), joinIfSet(home, ".cache"))
	path := cmp.Or(getenv("HF_TOKEN_PATH"), joinIfSet(getenv("HF_HOME"), "token"), joinIfSet(cache, "huggingface", "token"))
	if rest, ok := strings.CutPrefix(filepath.ToSlash(path), "~/"); ok {
		return joinIfSet(home, rest)
	}
	return path
}
