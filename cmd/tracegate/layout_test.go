package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

const module = "github.com/tracegate/tracegate/"

// layers lists the packages from lowest to highest. A package may import only those at or before
// its own position. An unlisted package belongs to its nearest listed ancestor.
var layers = strings.Fields(`
	atif/rawjson atif atif/messages atif/logs
	detectors/match detectors/internal/datafile detectors/netloc detectors/channel detectors/action detectors/secrets detectors detectors/checks
	hub corpus corpus/scan scrub scrub/publish
	replay/judge replay/journal replay/sign replay/gate replay/harness replay/wire replay/proxy replay
	bench cmd`)

// findLayerIndex returns the index in layers of the package pkg, or -1.
func findLayerIndex(pkg string) int {
	for name := strings.TrimPrefix(pkg, module); name != "."; name = path.Dir(name) {
		if i := slices.Index(layers, name); i >= 0 {
			return i
		}
	}
	return -1
}

func TestImports_FollowLayerOrder(t *testing.T) {
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		fields := strings.Fields(line)
		pkg, layer := fields[0], findLayerIndex(fields[0])
		if layer < 0 {
			t.Errorf("%s is in no layer", pkg)
		}
		for _, imported := range fields[1:] {
			if strings.HasPrefix(imported, module) && findLayerIndex(imported) > layer {
				t.Errorf("%s imports %s, which is above it", pkg, imported)
			}
		}
	}
}

// Only the command may print, exit, or read the arguments and the environment.
func TestLibraries_UseNoProcessGlobals(t *testing.T) {
	forbidden := regexp.MustCompile(`\b(?:os\.(?:Getenv|LookupEnv|Environ|Exit|Args|Stdin|Stdout|Stderr)|fmt\.Print\w*|log\.(?:Print|Fatal)\w*)\b`)
	files, err := doublestar.FilepathGlob("../../{atif,detectors,hub,corpus,scrub,replay,bench}/**/*.go")
	if err != nil || len(files) == 0 {
		t.Fatalf("found %d files: %v", len(files), err)
	}
	for _, name := range slices.DeleteFunc(files, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if selector, ok := node.(*ast.SelectorExpr); ok && forbidden.MatchString(types.ExprString(selector)) {
				t.Errorf("%s uses %s", name, types.ExprString(selector))
			}
		}
	}
}
