package hook_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tracegate/tracegate/atif/rawjson"
)

// FuzzSettings checks that a file is either rejected and left unchanged, or contains the hook until
// Uninstall removes it.
func FuzzSettings(f *testing.F) {
	f.Add("")
	f.Add("\uFEFF{\"model\": 1.50, \"hooks\": null}\r\n")
	f.Add(`{"hooks":{"PreToolUse":[{"hooks":[{"command":"lint"},{"command":"/bin/tracegate hook claude"}]}],"Stop":[]}}`)
	const command = "/opt/tracegate hook claude --fuzzed"
	format, path := findFormat(f, "claude"), filepath.Join(f.TempDir(), "settings.json")
	f.Fuzz(func(t *testing.T, content string) {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		settings, err := format.ReadSettings(path, "tracegate")
		if err == nil {
			err = settings.Install(format.EncodeEntry(command, time.Minute))
		}
		stored, _ := os.ReadFile(path)
		if err != nil {
			if string(stored) != content {
				t.Errorf("the rejected file was changed to %s", stored)
			}
			return
		}
		root, _ := rawjson.Parse(string(stored))
		if !strings.Contains(root.Get("hooks").Get("PreToolUse").Raw(), command) {
			t.Fatalf("no hook in %s", stored)
		}
		for _, want := range []bool{true, false} {
			if settings, err = format.ReadSettings(path, "tracegate"); err != nil {
				t.Fatal(err)
			}
			if found, err := settings.Uninstall(); found != want || err != nil {
				t.Fatalf("found = %v, want %v; error %v", found, want, err)
			}
		}
	})
}
