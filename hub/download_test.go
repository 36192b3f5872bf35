package hub_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tracegate/tracegate/hub"
	"github.com/tracegate/tracegate/hub/hubtest"
)

func downloadAll(t *testing.T, client *hub.Client, repo hub.Repo, commit, dir string) hubtest.Files {
	t.Helper()
	files := hubtest.Files{}
	for _, file := range must(client.ListFiles(t.Context(), repo, commit, dir)) {
		var content strings.Builder
		if err := client.Download(t.Context(), repo, commit, file, &content); err != nil {
			t.Fatal(err)
		}
		files[file.Path] = content.String()
	}
	return files
}

func TestDownload_ResumesAtOldCommit(t *testing.T) {
	server, client := startHub(t)
	day := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	old := server.AddCommit(tracesRepo.ID, hubtest.Change{Title: "First", Date: day, Files: mixedFiles})
	for range 3 {
		server.AddCommit(tracesRepo.ID, hubtest.Change{Title: "Later", Files: hubtest.Files{"data/large": "changed"}})
	}
	history := must(client.ListCommits(t.Context(), tracesRepo, ""))
	if want := (hub.Commit{ID: old, Title: "First", Date: day}); len(history) != 5 || !cmp.Equal(history[3], want) {
		t.Errorf("history: %v", history)
	}
	server.InjectFaults(hubtest.Fault{Match: "GET " + server.StorageURL, DropConnection: true, TakesEffect: true, Times: 2})
	if diff := cmp.Diff(mixedFiles, downloadAll(t, client, tracesRepo, old, "data")); diff != "" {
		t.Error(diff)
	}
	if got := server.FindRequests(server.StorageURL)[2].Header.Get("Range"); got != "bytes=150-" {
		t.Errorf("the third attempt has Range %q", got)
	}
}

func TestDownload_RetriesWhileMakingProgress(t *testing.T) {
	server, client := startHub(t)
	want := hubtest.Files{"large": strings.Repeat("0123456789", 10_000)}
	server.AddCommit(tracesRepo.ID, hubtest.Change{Files: want})
	server.InjectFaults(hubtest.Fault{Match: "GET " + server.StorageURL, DropConnection: true, TakesEffect: true, Times: 10})
	if got := downloadAll(t, client, tracesRepo, "", ""); got["large"] != want["large"] || len(server.FindRequests(server.StorageURL)) != 11 {
		t.Error(len(got["large"]), "bytes in", len(server.FindRequests(server.StorageURL)), "attempts")
	}
}

func TestListFiles_DetectsGatedRepository(t *testing.T) {
	server, client := startHub(t)
	server.InjectFaults(hubtest.Fault{Match: "/tree/", Status: 200, Body: `[{"type":"file","path":"a","lfs":{"oid":"` + strings.Repeat("*", 64) + `"}}]`})
	_, err := client.ListFiles(t.Context(), tracesRepo, "", "")
	if hubErr, ok := errors.AsType[*hub.Error](err); !ok || hubErr.Code != "GatedRepo" {
		t.Error(err)
	}
}

func TestListFiles_MatchesWholeBucketDirectory(t *testing.T) {
	server, client := startHub(t)
	server.SetBucket("acme/logs", hubtest.Files{"logs/a b": "a", "logs2/b": "b"})
	if got := downloadAll(t, client, hub.Repo{Kind: hub.Bucket, ID: "acme/logs"}, "", "logs"); fmt.Sprint(got) != "map[logs/a b:a]" {
		t.Error(got)
	}
}

func TestDownload_VerifiesHash(t *testing.T) {
	server, client := startHub(t)
	server.AddCommit(tracesRepo.ID, hubtest.Change{Files: mixedFiles})
	for _, file := range must(client.ListFiles(t.Context(), tracesRepo, "", "data")) {
		server.InjectFaults(hubtest.Fault{Match: "/resolve/", Status: 200, Body: strings.Repeat("x", max(int(file.Size), 1))})
		if err := client.Download(t.Context(), tracesRepo, "", file, io.Discard); !errors.Is(err, hub.ErrCorrupt) {
			t.Errorf("%s: %v", file.Path, err)
		}
	}
}

func TestListFiles_RejectsUnsafeEntries(t *testing.T) {
	hash := strings.Repeat("a", 40)
	for _, entry := range []struct{ path, hash string }{{"../x", hash}, {"/etc/x", hash}, {`a\..\..\x`, hash}, {"x", "../../x"}, {"x", ""}} {
		t.Run(fmt.Sprint(entry), func(t *testing.T) {
			server, client := startHub(t)
			server.InjectFaults(hubtest.Fault{Match: "/tree/", Status: 200, Body: fmt.Sprintf(`[{"type":"file","path":%q,"oid":%q}]`, entry.path, entry.hash)})
			if _, err := client.ListFiles(t.Context(), tracesRepo, "", ""); !errors.Is(err, hub.ErrInvalidResponse) {
				t.Errorf("error = %v, want %v", err, hub.ErrInvalidResponse)
			}
		})
	}
}
