package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/daemon"
)

// TestScripts_Proxy gives the scripts $AGENT, which is this test binary acting as a fake harness.
func TestScripts_Proxy(t *testing.T) {
	runScripts(t, "testdata/proxy", func(env *testscript.Env) error {
		self, err := os.Executable()
		env.Setenv("AGENT", self)
		env.Setenv("SHARED", filepath.Join(env.Getenv("REPO"), "cmd", "tracegate", "testdata", "proxy"))
		env.Defer(func() {
			remaining, _ := daemon.Registry(filepath.Join(env.Getenv("TRACEGATE_HOME"), "run")).List()
			for _, p := range remaining {
				_ = p.Stop(t.Context()) // it may be stopping already
			}
		})
		return err
	})
}
