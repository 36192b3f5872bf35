package publish

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"
)

func resolvePaths(published, requested []string) (resolved []string) {
	l := repoLayout{published: buildDirTree(published), requested: buildDirTree(requested), isFullByDir: map[string]bool{}}
	for _, name := range requested {
		resolved = append(resolved, l.resolvePath("", name))
	}
	return resolved
}

func TestRepoLayout_BucketsFullDirectoryWithoutMovingFiles(t *testing.T) {
	var requested []string
	for i := range 12_000 {
		requested = append(requested, fmt.Sprintf("p/%d.jsonl", i))
	}
	requested = append(requested, "p/11999/subagents/a.jsonl")
	for _, before := range []int{0, 8_999} {
		first := resolvePaths(nil, requested[:before])
		resolved := resolvePaths(first, requested)
		for dir, entries := range buildDirTree(resolved) {
			if len(entries) > 10_000 {
				t.Errorf("%s has %d entries", dir, len(entries))
			}
		}
		if !slices.Equal(resolved[:before], requested[:before]) || !slices.Equal(resolvePaths(resolved, requested[11_000:11_002]), resolved[11_000:11_002]) {
			t.Error("a published file moved")
		}
		if !slices.Equal(resolvePaths(resolved[:before+250], requested), resolved) {
			t.Error("a resumed run assigns different paths")
		}
		if session, subagent := resolved[11_999], resolved[12_000]; !strings.HasPrefix(subagent, path.Dir(session)+"/11999/") {
			t.Errorf("%s is not next to %s", subagent, session)
		}
	}
}

func TestBuildSessionGlobs(t *testing.T) {
	const log, stub = viewerSession, viewerStub
	for _, test := range []struct {
		name     string
		statuses map[string]string
		want     string
	}{
		{"only logs", map[string]string{"a/x.jsonl": log, "b/y.jsonl": stub, "c.json": ""}, "[**/*.jsonl]"},
		{"another JSONL file", map[string]string{"a/1/x.jsonl": log, "b/y.jsonl": log, "b/other.jsonl": ""}, "[a/**/*.jsonl b/y.jsonl]"},
		{"leading stub and a mask", map[string]string{"[U]/a.jsonl": stub, "[U]/b.jsonl": log}, "[[[]U]/b.jsonl]"},
		{"hidden directory", map[string]string{".claude/p/x.jsonl": log, "y.jsonl": log}, "[.claude/**/*.jsonl **/*.jsonl]"},
	} {
		t.Run(test.name, func(t *testing.T) {
			if got := fmt.Sprint(buildSessionGlobs(test.statuses)); got != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}
