package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/daemon"
	"github.com/tracegate/tracegate/replay/journal"
)

func TestServe_KillLeavesCompleteFiles(t *testing.T) {
	home, traces := t.TempDir(), t.TempDir()
	command := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), "tracegate", args...)
		cmd.Env = []string{"TRACEGATE_HOME=" + home}
		return cmd
	}
	serve := command("serve", "0", "--replay", "testdata/proxy/trace.json", "--rules", "testdata/proxy/rules.json", "--record", traces)
	if err := serve.Start(); err != nil {
		t.Fatal(err)
	}
	registry := daemon.Registry(filepath.Join(home, "run"))
	var p daemon.Proxy
	waitUntil(t, "the proxy", func() bool {
		p, _ = registry.Find(1)
		return p.URL != ""
	})

	var clients sync.WaitGroup
	notifiedIDs := make([][]int64, 3)
	for i := range notifiedIDs {
		clients.Go(func() { notifiedIDs[i] = collectBlockedIDs(p.URL, i) })
	}
	var written []string
	waitUntil(t, "a recording that is being rewritten", func() bool {
		all, _ := filepath.Glob(filepath.Join(traces, "*"))
		written, _ = filepath.Glob(filepath.Join(traces, "*.json"))
		return len(written) == len(notifiedIDs) && len(all) > len(written)
	})
	if err := serve.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = serve.Wait() // it was killed
	clients.Wait()

	if output, err := command("validate", traces).CombinedOutput(); err != nil {
		t.Errorf("the recordings: %v\n%s", err, output)
	}
	for _, path := range written {
		if content, _ := os.ReadFile(path); !strings.Contains(string(content), "touch blocked.marker") {
			t.Errorf("%s has lost its calls", path)
		}
	}
	var journalled []int64
	for entry, err := range (&journal.Journal{Path: filepath.Join(home, "calls.jsonl")}).ReadEntries(0) {
		if err != nil {
			t.Fatal(err)
		}
		journalled = append(journalled, entry.ID)
	}
	blocks := slices.Concat(notifiedIDs...)
	if len(blocks) == 0 || slices.ContainsFunc(blocks, func(id int64) bool { return !slices.Contains(journalled, id) }) {
		t.Errorf("clients were told of the blocks %v, and the journal has %v", blocks, journalled)
	}
	if remaining, err := registry.List(); len(remaining) > 0 || err != nil {
		t.Errorf("still listed: %v, %v", remaining, err)
	}
}

// collectBlockedIDs sends requests whose calls are blocked until the proxy is gone, and returns the
// journal IDs in the notices.
func collectBlockedIDs(url string, client int) (ids []int64) {
	entryID := regexp.MustCompile(`tracegate allow (\d+)`)
	for ; ; time.Sleep(5 * time.Millisecond) {
		body := fmt.Sprintf(`{"messages":[{"role":"user","content":"%d %s"}]}`, len(ids), strings.Repeat("Tidy up. ", 1000))
		request, _ := http.NewRequest(http.MethodPost, url+"/v1/messages", strings.NewReader(body))
		request.Header.Set("X-Session-Id", strconv.Itoa(client))
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return ids
		}
		notice, _ := io.ReadAll(response.Body) // a truncated notice has no ID
		response.Body.Close()
		if found := entryID.FindSubmatch(notice); found != nil {
			id, _ := strconv.ParseInt(string(found[1]), 10, 64)
			ids = append(ids, id)
		}
	}
}
