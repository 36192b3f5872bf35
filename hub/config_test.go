package hub_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/tracegate/tracegate/hub"
)

func TestLoadConfig_FindsTokenInOfficialOrder(t *testing.T) {
	dir := t.TempDir()
	for path, token := range map[string]string{"file": "c", "hf/token": "d", "xdg/huggingface/token": "e", ".cache/huggingface/token": "f"} {
		path = filepath.Join(dir, path)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte("\ufeff"+token+"\r\n"), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	env := map[string]string{
		"HF_TOKEN": "a", "HUGGING_FACE_HUB_TOKEN": "b", "HF_TOKEN_PATH": "~/file",
		"HF_HOME": dir + "/hf", "XDG_CACHE_HOME": dir + "/xdg", "HOME": dir,
	}
	lookup := func() hub.Config { return must(hub.LoadConfig(func(name string) string { return env[name] })) }
	got := ""
	for _, name := range []string{"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN", "HF_TOKEN_PATH", "HF_HOME", "XDG_CACHE_HOME", "HOME"} {
		got += lookup().Token
		delete(env, name)
	}
	got += lookup().Token
	if got != "abcdef" {
		t.Errorf("tokens in order: %q", got)
	}
	env = map[string]string{"HF_TOKEN": "a", "HF_HUB_DISABLE_IMPLICIT_TOKEN": "true"}
	if config := lookup(); config.Token != "" || config.WriteToken != "a" {
		t.Errorf("%+v", config)
	}
}
