package hub_test

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tracegate/tracegate/hub"
	"github.com/tracegate/tracegate/hub/hubtest"
)

func newPush(t *testing.T, client *hub.Client, files hubtest.Files) hub.PushOptions {
	t.Helper()
	push := hub.PushOptions{Repo: tracesRepo, Summary: "Add", Parent: must(client.FetchRepoInfo(t.Context(), tracesRepo, "")).Commit}
	dir := t.TempDir()
	for i, path := range slices.Sorted(maps.Keys(files)) {
		source := filepath.Join(dir, fmt.Sprint(i))
		if err := os.WriteFile(source, []byte(files[path]), 0o600); err != nil {
			t.Fatal(err)
		}
		push.Files = append(push.Files, must(hub.NewUpload(path, source)))
	}
	return push
}

func TestPush_RecoversFromFaults(t *testing.T) {
	busy := `{"error":"another conflicting operation is in progress"}`
	for _, test := range []struct {
		name  string
		fault hubtest.Fault
	}{
		{"none", hubtest.Fault{Match: "nothing"}},
		{"409", hubtest.Fault{Match: "/commit/", Status: 409, Body: busy}},
		{"412", hubtest.Fault{Match: "/commit/", Status: 412}},
		{"429", hubtest.Fault{Match: "/preupload/", Status: 429, Header: http.Header{"Retry-After": {"0"}}, Times: 2}},
		{"503", hubtest.Fault{Match: "/batch", Status: 503}},
		{"504", hubtest.Fault{Match: "/commit/", Status: 504}},
		{"504 after the commit is applied", hubtest.Fault{Match: "/commit/", Status: 504, TakesEffect: true}},
		{"response lost", hubtest.Fault{Match: "/commit/", DropConnection: true, TakesEffect: true}},
		{"connection dropped in a multipart upload", hubtest.Fault{Match: "partNumber=2", DropConnection: true, Times: 2}},
	} {
		for _, ref := range []string{"main", "refs/pr/1"} {
			t.Run(test.name+" "+ref, func(t *testing.T) {
				server, client := startHub(t)
				push, sent := newPush(t, client, mixedFiles), int64(0)
				push.PullRequest, push.OnProgress = ref != "main", func(n int64) { sent += n }
				server.InjectFaults(test.fault)
				result := must(client.Push(t.Context(), push))

				if diff := cmp.Diff(&hubtest.Snapshot{Private: true, Commits: 1, Files: mixedFiles}, server.Snapshot(tracesRepo.ID, ref)); diff != "" {
					t.Error(diff)
				}
				if len(result.Committed) != 5 || result.Unconfirmed != nil || sent != 3903 {
					t.Errorf("reported %d bytes and %+v, want 3903 bytes and 5 files", sent, result)
				}
				if server.Snapshot(tracesRepo.ID, "refs/pr/2") != nil {
					t.Error("a second pull request was opened")
				}
				for _, request := range append(server.FindRequests(server.StorageURL), server.FindRequests("complete_multipart")...) {
					if request.Contains(hubtest.Token) {
						t.Errorf("the token was sent to %s", request.URL)
					}
				}
			})
		}
	}
}

func TestPush_SkipsUnchangedFiles(t *testing.T) {
	server, client := startHub(t)
	server.AddCommit(tracesRepo.ID, hubtest.Change{Files: mixedFiles})
	must(client.Push(t.Context(), newPush(t, client, mixedFiles)))
	if posts := server.FindRequests("POST"); len(posts) != 1 || len(server.FindRequests("PUT")) != 0 {
		t.Errorf("%d POST requests, want only the preupload", len(posts))
	}
}

func newNumberedFiles(n int) hubtest.Files {
	files := hubtest.Files{}
	for i := range n {
		files[fmt.Sprintf("m/%03d", i)] = fmt.Sprint(i)
	}
	return files
}

func TestPush_SplitsOversizedCommit(t *testing.T) {
	for _, test := range []struct {
		name      string
		configure func(*hubtest.Hub)
	}{
		{"413", func(h *hubtest.Hub) { h.MaxCommitFiles = 5 }},
		{"timeouts", func(h *hubtest.Hub) { h.InjectFaults(hubtest.Fault{Match: "/commit/", Status: 504, Times: 2}) }},
	} {
		t.Run(test.name, func(t *testing.T) {
			server, client := startHub(t)
			test.configure(server)
			push := newPush(t, client, newNumberedFiles(10))
			push.PullRequest = true
			must(client.Push(t.Context(), push))
			if diff := cmp.Diff(&hubtest.Snapshot{Private: true, Commits: 2, Files: newNumberedFiles(10)}, server.Snapshot(tracesRepo.ID, "refs/pr/1")); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestPush_ReportsPartialResult(t *testing.T) {
	for _, test := range []struct{ status, wantUnconfirmed int }{{403, 0}, {502, 10}} {
		t.Run(strconv.Itoa(test.status), func(t *testing.T) {
			server, client := startHub(t)
			server.InjectFaults(hubtest.Fault{Match: "/commit/", Skip: 1, Times: 99, Status: test.status})
			result, err := client.Push(t.Context(), newPush(t, client, newNumberedFiles(260)))
			if hub.StatusCode(err) != test.status || len(result.Committed) != 250 || len(result.Unconfirmed) != test.wantUnconfirmed {
				t.Errorf("%v: %d committed, %d unconfirmed", err, len(result.Committed), len(result.Unconfirmed))
			}
		})
	}
}

func TestPush_PreservesConcurrentCommit(t *testing.T) {
	for _, test := range []struct {
		name, changedPath string
		want              error
	}{
		{"another file", "other", nil},
		{"a pushed file", "m/000", hub.ErrConflict},
	} {
		t.Run(test.name, func(t *testing.T) {
			server, client := startHub(t)
			push := newPush(t, client, newNumberedFiles(2))
			server.AddCommit(tracesRepo.ID, hubtest.Change{Files: hubtest.Files{test.changedPath: "keep"}})
			_, err := client.Push(t.Context(), push)
			if files := server.Snapshot(tracesRepo.ID, "main").Files; !errors.Is(err, test.want) || files[test.changedPath] != "keep" {
				t.Errorf("error %v, want %v; files: %v", err, test.want, files)
			}
		})
	}
}

func TestPush_ReportsIgnoredFiles(t *testing.T) {
	server, client := startHub(t)
	server.AddCommit(tracesRepo.ID, hubtest.Change{Files: hubtest.Files{".gitignore": "*.log"}})
	result := must(client.Push(t.Context(), newPush(t, client, hubtest.Files{"a.log": "a", "b.json": "b"})))
	if fmt.Sprint(result.Committed, result.Ignored) != "[b.json] [a.log]" {
		t.Errorf("%+v", result)
	}
}

func TestPush_RejectsCrossOriginRedirect(t *testing.T) {
	server, client := startHub(t)
	server.InjectFaults(hubtest.Fault{Match: "/preupload/", Status: 307, Header: http.Header{"Location": {server.StorageURL + "/x"}}})
	_, err := client.Push(t.Context(), newPush(t, client, newNumberedFiles(1)))
	if err == nil || len(server.FindRequests(server.StorageURL)) > 0 {
		t.Errorf("the redirect was followed: %v", err)
	}
}

func TestPush_ErrorsOmitTokenAndSignature(t *testing.T) {
	echo := fmt.Sprintf(`{"error":"no: Bearer %s at https://s3.test/a?%s"}`, hubtest.Token, hubtest.Signature)
	for _, test := range []struct {
		name  string
		fault hubtest.Fault
	}{
		{"dropped connection", hubtest.Fault{DropConnection: true}},
		{"JSON error", hubtest.Fault{Status: 403, Body: echo}},
		{"XML error", hubtest.Fault{Status: 403, Body: "<Error>" + echo}},
	} {
		t.Run(test.name, func(t *testing.T) {
			server, client := startHub(t)
			test.fault.Match, test.fault.Times = "PUT", 999
			server.InjectFaults(test.fault)
			_, err := client.Push(t.Context(), newPush(t, client, mixedFiles))
			if err == nil || strings.Contains(err.Error(), "hubtest-") || !strings.Contains(err.Error(), "uploading data/") {
				t.Errorf("got %v", err)
			}
		})
	}
}
