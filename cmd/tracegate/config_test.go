package main

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/flags"
	"github.com/tracegate/tracegate/detectors"
)

// A preset is not validated when it is used, so each is validated here as a config file.
func TestPresets_AreValidConfigFiles(t *testing.T) {
	t.Setenv("TRACEGATE_HOME", t.TempDir())
	files, _ := filepath.Glob("internal/config/presets/*.yaml")
	if len(files) == 0 {
		t.Fatal("no presets")
	}
	parseCheckCommand := func(t *testing.T, args ...string) *checkCommand {
		parsed, err := parseArgs(append([]string{"check"}, args...))
		if err == nil {
			_, err = applySettings(parsed, "")
		}
		if err != nil {
			t.Fatal(err)
		}
		command, _ := selectedCommand[checkCommand](parsed)
		command.Gate.Policy.Preset = ""
		return command
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			asFile, asPreset := parseCheckCommand(t, "--config", file), parseCheckCommand(t, "--preset", strings.TrimSuffix(filepath.Base(file), ".yaml"))
			if !reflect.DeepEqual(asFile, asPreset) || reflect.DeepEqual(asPreset, parseCheckCommand(t)) {
				t.Errorf("%s as a file: %+v\nas a preset: %+v", file, asFile, asPreset)
			}
		})
	}
}

func FuzzProjectFile_NeverWeakensGate(f *testing.F) {
	f.Add("version: 1\nblock-severity: critical\ncheck: {no_journal: true, allow-host: [a.test]}\n")
	f.Add("a: &x [b]\nallow-tool: *x\n")
	f.Add("\uFEFFlog-only: yes\r\nprofile: eval\r\njudge-url: http://a.test\r\n---\r\n")
	f.Setenv("TRACEGATE_HOME", f.TempDir())
	f.Fuzz(func(t *testing.T, content string) {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, ".tracegate.yaml"), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		parsed, err := parseArgs([]string{"check", "--workspace", dir})
		requireNoError(t, err)
		if _, err := applySettings(parsed, ""); err != nil {
			return
		}
		c, _ := selectedCommand[checkCommand](parsed)
		policy := c.Gate.Policy
		disablesProtection := c.Gate.LogOnly || c.Gate.NoJournal || policy.NoScan
		lowersSeverity := policy.Profile == "eval" || policy.BlockSeverity > flags.SeverityThreshold(detectors.High)
		addsTrust := len(policy.AllowHost)+len(policy.AllowTool)+len(policy.Rules.Files)+len(policy.Judge.URL) > 0
		if disablesProtection || lowersSeverity || addsTrust {
			t.Errorf("%+v", c)
		}
	})
}
