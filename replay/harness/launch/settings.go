package launch

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/tailscale/hujson"
)

// readSettings decodes the files at paths into settings, so that later files override earlier ones.
// It skips empty paths, and missing or blank files.
func readSettings(settings any, unmarshal func([]byte, any) error, paths ...string) error {
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if path == "" || errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err != nil {
			return err
		}
		text := strings.TrimSpace(strings.TrimPrefix(string(content), "\uFEFF"))
		// The decoder's error is dropped because it could quote an API key in the file.
		if text != "" && unmarshal([]byte(text), settings) != nil {
			return fmt.Errorf("%s: invalid settings file, so the harness's model server is unknown", path)
		}
	}
	return nil
}

// unmarshalJSONC is json.Unmarshal for JSON with comments and trailing commas.
func unmarshalJSONC(text []byte, target any) error {
	text, err := hujson.Standardize(append(text, '\n'))
	if err != nil {
		return err
	}
	return json.Unmarshal(text, target)
}
