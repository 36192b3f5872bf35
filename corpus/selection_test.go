package corpus_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/atif/logs"
	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/corpus/internal/corpustest"
)

var dirTree = corpustest.Files{
	"t/b.json", corpustest.MakeATIF("b"),
	"t/.hidden/h.json", corpustest.MakeATIF("h"),
	"t/a/deep/d.json", corpustest.MakeATIF("d"),
	"t/a/x.json", corpustest.MakeATIF("x"),
	"t/a-b/y.json", corpustest.MakeATIF("y"),
	"t/notes.txt", "no trace",
}

var dirTreeSummaries = []string{"t/b.json b", "t/.hidden/h.json h", "t/a/x.json x", "t/a/deep/d.json d", "t/a-b/y.json y"}

func TestInputs_DirectoryAndGlobHaveTheSameOrder(t *testing.T) {
	dirTree.WriteAndChdir(t)
	corpustest.AssertSummaries(t, corpustest.SelectPaths("t"), dirTreeSummaries...)
	corpustest.AssertSummaries(t, corpustest.SelectPaths("t/**/*.json"), dirTreeSummaries...)
}

func TestInputs_YieldsEachFileOnce(t *testing.T) {
	dirTree.WriteAndChdir(t)
	absPath, err := filepath.Abs("t/b.json")
	corpustest.RequireNoError(t, err)
	corpustest.AssertSummaries(t, corpustest.SelectPaths("t", "t/a", "./t/a/x.json", absPath, "t/*.json"), dirTreeSummaries...)
}

func TestExclude_MatchesNamesAtAnyDepth(t *testing.T) {
	dirTree.WriteAndChdir(t)
	options := corpustest.SelectPaths("t")
	options.Exclude = []string{"deep", "**/.hidden/", "{b,y}.json"}
	corpustest.AssertSummaries(t, options, "t/a/x.json x")
}

func TestValidate_ReportsAMalformedExcludePattern(t *testing.T) {
	err := corpus.Selection{Exclude: []string{"*.json", "[a"}}.Validate()
	if patternErr, ok := errors.AsType[*corpus.ExcludePatternError](err); !ok || patternErr.Pattern != "[a" {
		t.Errorf("got %v, want an ExcludePatternError for [a", err)
	}
}

func TestExclude_MatchesRelativeAndAbsolutePaths(t *testing.T) {
	corpustest.Files{"t/open/x.json", corpustest.MakeATIF("x"), "t/own [2]/y.json", corpustest.MakeATIF("y")}.WriteAndChdir(t)
	workingDir, _ := os.Getwd()
	viaParent := filepath.Join("..", filepath.Base(workingDir), "t")
	for _, input := range []string{"t", viaParent, filepath.Join(workingDir, "t")} {
		for _, dir := range []string{"./t", viaParent, filepath.Join(workingDir, "t")} {
			for _, name := range []string{"own [2]", "own*", "*/y.json"} {
				options := corpustest.SelectPaths(input)
				options.Exclude = []string{dir + "/" + name, ""}
				corpustest.AssertSummaries(t, options, filepath.ToSlash(input)+"/open/x.json x")
			}
		}
	}
}

func TestInputs_ContinuesAfterABadArgument(t *testing.T) {
	corpustest.Files{"empty.json", "", "ok.json", corpustest.MakeATIF("ok"), "config.json", "{"}.WriteAndChdir(t)
	corpustest.AssertSummaries(t, corpustest.SelectPaths("gone.json", "*.jsonl", "empty.json", "config.json", "ok.json"),
		"gone.json error: no such file or directory", "*.jsonl error: the pattern matches no file",
		"empty.json error: "+logs.ErrEmpty.Error(), "ok.json ok")
}

func TestInputs_FollowsSymlinksAndReportsLoops(t *testing.T) {
	corpustest.Files{"t/a/x.json", corpustest.MakeATIF("x", corpustest.MakeContinuationRef("next.json")), "elsewhere/y.json", corpustest.MakeATIF("y")}.WriteAndChdir(t)
	for link, target := range (corpustest.Files{"t/a/back", "..", "t/a/next.json", "../../elsewhere/y.json", "t/dangling", "gone", "t/latest", "a", "t/more", "../elsewhere"}).All {
		if err := os.Symlink(target, link); err != nil {
			t.Skip(err)
		}
	}
	// A walk follows links, but a reference inside a trace never leaves its dir.
	corpustest.AssertSummaries(t, corpustest.SelectPaths("t"), "t/dangling error: no such file or directory", "t/more/y.json y",
		"t/a/back error: "+corpus.ErrSymlinkLoop.Error(), "t/a/next.json y", "t/a/x.json x+gap")
	loop := " error: " + corpus.ErrSymlinkLoop.Error()
	corpustest.AssertSummaries(t, corpustest.SelectPaths("t/**/x.json"), "t/a/back"+loop, "t/latest/back"+loop, "t/a/x.json x+gap")
}

func TestInputs_ReportsAnUnreadableDirectory(t *testing.T) {
	corpustest.Files{"t/locked/x.json", corpustest.MakeATIF("x"), "t/open/y.json", corpustest.MakeATIF("y")}.WriteAndChdir(t)
	corpustest.RequireNoError(t, os.Chmod("t/locked", 0))
	defer func() { corpustest.RequireNoError(t, os.Chmod("t/locked", 0o700)) }()
	if _, err := os.ReadDir("t/locked"); !errors.Is(err, os.ErrPermission) {
		t.Skip("this user can read a directory without permission")
	}
	corpustest.AssertSummaries(t, corpustest.SelectPaths("t"), "t/locked error: permission denied", "t/open/y.json y")
	corpustest.AssertSummaries(t, corpustest.SelectPaths("t/**/*.json"), "t/locked error: permission denied", "t/open/y.json y")
}

func TestDetectUnexpandedGlobstar_FindsDeeperTraces(t *testing.T) {
	dirTree.WriteAndChdir(t)
	for _, tc := range []struct {
		arguments, want string
	}{
		{"t/a/x.json t/a-b/y.json", "t/**/*.json"},
		{"t/a/x.json t/a/deep/d.json", ""},
		{"t/b.json", ""},
		{"t", ""},
	} {
		t.Run(tc.arguments, func(t *testing.T) {
			if got, _ := corpustest.SelectPaths(strings.Fields(tc.arguments)...).DetectUnexpandedGlobstar(t.Context()); filepath.ToSlash(got) != tc.want {
				t.Errorf("got %q, want %q", got, tc.want)
			}
		})
	}
}

func TestInputs_SkipsTempFiles(t *testing.T) {
	corpustest.Files{"d/a.json", corpustest.MakeATIF("a"), "d/.tracegate-1.tmp/files/2", corpustest.MakeATIF("truncated")[:40], "d/.tracegate-3.tmp", corpustest.MakeATIF("duplicate")}.WriteAndChdir(t)
	for _, argument := range []string{"d", "./d/", ".", "d/**", "**/*"} {
		t.Run(argument, func(t *testing.T) { corpustest.AssertSummaries(t, corpustest.SelectPaths(argument), "d/a.json a") })
	}
}
