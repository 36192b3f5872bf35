package remote_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/corpus/internal/corpustest"
	"github.com/tracegate/tracegate/corpus/remote"
	"github.com/tracegate/tracegate/hub"
	"github.com/tracegate/tracegate/hub/hubtest"
)

func newTestCache(t *testing.T, files hubtest.Files) (*hubtest.Hub, remote.Cache) {
	t.Helper()
	server := hubtest.New(t)
	server.AddCommit("acme/traces", hubtest.Change{Files: files})
	server.SetBucket("acme/logs", files)
	client, err := hub.New(hub.Config{Endpoint: server.URL, Token: hubtest.Token})
	if err != nil {
		t.Fatal(err)
	}
	return server, remote.Cache{Client: client, Dir: filepath.Join(t.TempDir(), "odd [cache]")}
}

// fetchContents fetches address, and returns each of its inputs as "address=content".
func fetchContents(t *testing.T, cache remote.Cache, address string, exclude ...string) (inputs []string) {
	t.Helper()
	selection, err := cache.Fetch(t.Context(), corpus.Selection{Paths: []string{address}, Exclude: exclude})
	if err != nil {
		t.Fatal(err)
	}
	for in := range selection.Inputs() {
		content, err := os.ReadFile(in.Path)
		if err != nil {
			t.Fatal(err)
		}
		inputs = append(inputs, corpus.DisplayPath(in.Path)+"="+string(content))
	}
	return inputs
}

func TestFetch_SelectsFilesAsOnDisk(t *testing.T) {
	_, cache := newTestCache(t, hubtest.Files{"a/x.json": "x", "a/X.json": "X", "a/b/y.jsonl": "y", "a2/z.json": "z", "[U_1]/w.json": "x"})
	for _, repo := range []string{"hf://datasets/acme/traces", "hf://datasets/acme/traces@main", "hf://buckets/acme/logs"} {
		for _, tc := range []struct{ path, want string }{
			{"a", "a/X.json=X a/x.json=x a/b/y.jsonl=y"},
			{"a/x.json", "a/x.json=x"},
			{"a*/**/*.json", "a/X.json=X a/x.json=x a2/z.json=z"},
			{"a/{b,c}", "a/b/y.jsonl=y"},
			{"[U_1]", "[U_1]/w.json=x"},
		} {
			t.Run(repo+"/"+tc.path, func(t *testing.T) {
				if got := strings.ReplaceAll(strings.Join(fetchContents(t, cache, repo+"/"+tc.path), " "), repo+"/", ""); got != tc.want {
					t.Errorf("got %s, want %s", got, tc.want)
				}
			})
		}
		for _, tc := range []struct {
			path    string
			wantErr error
		}{{"a/none", corpus.ErrNotFound}, {"no/such/file", corpus.ErrNotFound}, {"*.txt", corpus.ErrNoMatch}} {
			t.Run(repo+"/"+tc.path, func(t *testing.T) {
				if _, err := cache.Fetch(t.Context(), corpus.Selection{Paths: []string{repo + "/" + tc.path}}); !errors.Is(err, tc.wantErr) {
					t.Errorf("got %v, want %v", err, tc.wantErr)
				}
			})
		}
	}
}

func TestFetch_DownloadsOnlyNewSelectedContent(t *testing.T) {
	server, cache := newTestCache(t, hubtest.Files{"d/a": "1", "d/same": "1", "d/b": "2", "d/gone": "3", "d/big.bin": "4"})
	fetchContents(t, cache, "hf://datasets/acme/traces/d", "*.bin")
	server.AddCommit("acme/traces", hubtest.Change{Files: hubtest.Files{"d/b": "5"}, Delete: []string{"d/gone"}})
	got := fetchContents(t, cache, "https://huggingface.co/datasets/acme/traces/tree/main/d", "*.bin")
	const prefix = "hf://datasets/acme/traces@main/d/"
	if diff := cmp.Diff([]string{prefix + "a=1", prefix + "b=5", prefix + "same=1"}, got); diff != "" || len(server.FindRequests("/resolve/")) != 4 {
		t.Errorf("%d downloads, want 4; inputs (-want +got):\n%s", len(server.FindRequests("/resolve/")), diff)
	}
	_ = filepath.Walk(cache.Dir, func(path string, info fs.FileInfo, _ error) error {
		if info.Mode()&0o077 != 0 {
			t.Errorf("%s has mode %v, want owner-only", path, info.Mode())
		}
		return nil
	})
}

func TestFetch_IncludesTrialMetadata(t *testing.T) {
	server, cache := newTestCache(t, hubtest.Files{
		"job/t__1/agent/trajectory.json": "{}", "job/t__1/agent/trajectory.cont-1.json": "[]", "job/t__1/agent/recording.cast": "big",
		"job/t__1/result.json": `{"task_name":"sort"}`, "job/t__1/verifier/reward.txt": "1", "job/t__2/result.json": "other",
	})
	for _, path := range []string{"job/t__1/agent/trajectory.json", "**/trajectory.json"} {
		t.Run(path, func(t *testing.T) {
			selection, err := cache.Fetch(t.Context(), corpus.Selection{Paths: []string{"hf://datasets/acme/traces/" + path}})
			if err != nil {
				t.Fatal(err)
			}
			var got []string
			for in := range selection.Inputs() {
				got = append(got, fmt.Sprint(in.ReadTrial().Task, *in.ReadTrial().Reward))
			}
			if fmt.Sprint(got) != "[sort1]" || len(server.FindRequests("/resolve/")) != 4 {
				t.Errorf("got %v after %d downloads, want [sort1] after 4", got, len(server.FindRequests("/resolve/")))
			}
		})
	}
}

func TestFetch_RejectsInvalidResponses(t *testing.T) {
	traversalListing := `[{"type":"file","path":"../../../../../../escaped","size":1,"oid":"` + strings.Repeat("a", 40) + `"}]`
	for _, tc := range []struct{ name, route, body string }{{"path traversal", "/tree/", traversalListing}, {"hash mismatch", "/resolve/", "2"}} {
		t.Run(tc.name, func(t *testing.T) {
			server, cache := newTestCache(t, hubtest.Files{"d/a": "1"})
			server.InjectFaults(hubtest.Fault{Match: tc.route, Status: 200, Body: tc.body})
			if _, err := cache.Fetch(t.Context(), corpus.Selection{Paths: []string{"hf://datasets/acme/traces/d"}}); err == nil {
				t.Error("Fetch returned no error")
			}
			for in := range (corpus.Selection{Paths: []string{filepath.Dir(cache.Dir)}, Exclude: []string{"lock"}}).Inputs() {
				t.Errorf("%s was written", in.Path)
			}
		})
	}
}

func TestCache_EvictsExpiredEntries(t *testing.T) {
	server, cache := newTestCache(t, hubtest.Files{"old/a": "1", "used/b": "2", "recent/c": "3"})
	fetch := func(dir string) { fetchContents(t, cache, "hf://datasets/acme/traces/"+dir) }
	fetch("old")
	fetch("used")
	corpustest.RequireNoError(t, filepath.WalkDir(cache.Dir, func(path string, _ fs.DirEntry, _ error) error {
		return os.Chtimes(path, time.Time{}, time.Now().AddDate(0, 0, -15))
	}))
	fetch("used")
	fetch("recent")
	var retained string
	for in := range (corpus.Selection{Paths: []string{cache.Dir}}).Inputs() {
		content, err := os.ReadFile(in.Path)
		corpustest.RequireNoError(t, err)
		retained += string(content)
	}
	// Each file is present twice: as a blob and in a mirror.
	if strings.Count(retained, "2") != 2 || strings.Count(retained, "3") != 2 || len(retained) != 4 || len(server.FindRequests("/resolve/")) != 3 {
		t.Errorf("retained %q after %d downloads", retained, len(server.FindRequests("/resolve/")))
	}
}

func TestCache_ReadsLayoutV1(t *testing.T) {
	server, cache := newTestCache(t, hubtest.Files{"a": "{}\n"})
	blobs := filepath.Join(cache.Dir, "v1", "blobs")
	err := errors.Join(os.MkdirAll(blobs, 0o700), os.WriteFile(filepath.Join(blobs, "0967ef424bce6791893e9a57bb952f80fd536e93"), []byte("{}\n"), 0o600))
	if got := fetchContents(t, cache, "hf://datasets/acme/traces/a"); err != nil || len(got) != 1 || len(server.FindRequests("/resolve/")) != 0 {
		t.Errorf("got %q after %d downloads with error %v, want one input and no download", got, len(server.FindRequests("/resolve/")), err)
	}
}
