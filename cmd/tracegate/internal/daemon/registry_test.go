package daemon_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/daemon"
)

func TestRegistryList_ReadsVersion1AndRejectsNewer(t *testing.T) {
	dir := t.TempDir()
	registry := daemon.Registry(dir)
	for range 2 {
		unregister, err := registry.Register(new(daemon.Proxy))
		if err != nil {
			t.Fatal(err)
		}
		defer unregister()
	}
	v1Record, err := os.ReadFile("testdata/v1.json")
	err = errors.Join(err,
		os.WriteFile(filepath.Join(dir, "1.json"), v1Record, 0o600),
		os.WriteFile(filepath.Join(dir, "2.json"), []byte(`{"id":"two","version":2}`), 0o600),
		os.WriteFile(filepath.Join(dir, "3.json"), v1Record, 0o600)) // left by a killed proxy
	if err != nil {
		t.Fatal(err)
	}
	got, err := registry.List()
	if err == nil || !strings.Contains(err.Error(), "proxy 2 was started by a newer tracegate") {
		t.Errorf("the error is %v", err)
	}
	want := []daemon.Proxy{{
		ID: 1, PID: 4242, Command: "start", URL: "http://127.0.0.1:8787", Upstream: "https://api.example.com/v1",
		StartTime: time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC), LogPath: "/home/dev/.tracegate/run/a.log", ControlToken: "control",
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
