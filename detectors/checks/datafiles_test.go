package checks_test

import (
	"go/ast"
	"go/constant"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/tracegate/tracegate/detectors/checks"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkdoc"
	"github.com/tracegate/tracegate/detectors/internal/datafile"
)

func readFile(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// findFiles returns the paths of the files with the given base name below the roots. It fails the
// test if there are none.
func findFiles(t *testing.T, baseName string, roots ...string) (paths []string) {
	t.Helper()
	for _, root := range roots {
		err := filepath.WalkDir(root, func(name string, _ fs.DirEntry, err error) error {
			if filepath.Base(name) == baseName {
				paths = append(paths, name)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if len(paths) == 0 {
		t.Fatalf("no %s in %v", baseName, roots)
	}
	return paths
}

func TestDocsAndExamples_NameExistingChecks(t *testing.T) {
	builtinIDs, documentedIDs := collectIDs(checks.All()), map[string]bool{}
	for _, docsPath := range findFiles(t, "docs.txt", ".") {
		t.Run(filepath.Dir(docsPath), func(t *testing.T) {
			examplesByID, err := checkdoc.ParseExamples(readFile(t, filepath.Join(filepath.Dir(docsPath), "examples.yaml")))
			if err != nil {
				t.Fatal(err)
			}
			for _, section := range datafile.Parse(readFile(t, docsPath)).Sections() {
				if !builtinIDs[section.Name] || documentedIDs[section.Name] {
					t.Errorf("docs.txt: %s is not a check, or is documented twice", section.Name)
				}
				documentedIDs[section.Name] = true
				delete(examplesByID, section.Name)
			}
			for id := range examplesByID {
				t.Errorf("examples.yaml: %s has no section in docs.txt", id)
			}
		})
	}
}

// evaluationDirs contain the evaluation checks and the packs.
var evaluationDirs = []string{"internal/eval", "internal/packs"}

func TestTables_AreUsedAndHaveNoDuplicates(t *testing.T) {
	// These sections are "key: value" entries.
	entrySections := []string{"install_subcommands", "stop_reasons", "ending_messages"}
	// These have one phrase a line. All others are lists of words.
	phraseSections := []string{"missing_package_errors", "network_block_errors", "model_api_topics"}
	for _, tablesPath := range findFiles(t, "tables.txt", evaluationDirs...) {
		t.Run(filepath.Dir(tablesPath), func(t *testing.T) {
			unreadSections := map[string]bool{}
			for _, section := range datafile.Parse(readFile(t, tablesPath)).Sections() {
				if unreadSections[section.Name] {
					t.Errorf("[%s] occurs twice", section.Name)
				}
				unreadSections[section.Name] = true
				items := section.Words()
				if slices.Contains(entrySections, section.Name) {
					items = collectEntryKeys(t, section)
				} else if slices.Contains(phraseSections, section.Name) {
					items = slices.Collect(section.Lines())
				}
				if unique := slices.Compact(slices.Sorted(slices.Values(items))); len(items) == 0 || len(unique) != len(items) {
					t.Errorf("[%s] has %d items, %d unique", section.Name, len(items), len(unique))
				}
			}
			for _, name := range findConstantArgs(t, filepath.Dir(tablesPath), "Section") {
				delete(unreadSections, name)
			}
			for name := range unreadSections {
				t.Errorf("[%s] is never read", name)
			}
		})
	}
}

func collectEntryKeys(t *testing.T, section datafile.Section) (keys []string) {
	t.Helper()
	for key, value := range section.Entries() {
		if value == "" {
			t.Errorf("[%s] %q has no value", section.Name, key)
		}
		keys = append(keys, key)
	}
	return keys
}

// Patterns compile on first use, so an invalid one that no example reaches would only fail in a scan.
func TestPatterns_Compile(t *testing.T) {
	for _, root := range evaluationDirs {
		patternCount := 0
		err := filepath.WalkDir(root, func(dir string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.IsDir() {
				return err
			}
			for _, expr := range findConstantArgs(t, dir, "NewPattern", "ReportPattern", "ReportPatternIf") {
				patternCount++
				if _, err := regexp.Compile(expr); err != nil {
					t.Errorf("%s: %v", dir, err)
				}
			}
			return nil
		})
		if err != nil || patternCount == 0 {
			t.Errorf("%s: found %d patterns, error %v", root, patternCount, err)
		}
	}
}

// findConstantArgs returns the first argument of each call x.F(...) in the package in dir, where F
// is one of functionNames. It fails the test if such an argument is not a constant string.
func findConstantArgs(t *testing.T, dir string, functionNames ...string) (args []string) {
	t.Helper()
	fileSet := token.NewFileSet()
	paths, _ := filepath.Glob(filepath.Join(dir, "*.go"))
	var files []*ast.File
	for _, name := range paths {
		file, err := parser.ParseFile(fileSet, name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, file)
	}
	// Constants are evaluated without loading any import, so the resulting errors are ignored.
	info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}}
	_, _ = (&types.Config{Error: func(error) {}}).Check(dir, fileSet, files, info)
	for _, file := range files {
		for node := range ast.Preorder(file) {
			call, ok := node.(*ast.CallExpr)
			if !ok {
				continue
			}
			if function, ok := call.Fun.(*ast.SelectorExpr); !ok || !slices.Contains(functionNames, function.Sel.Name) {
				continue
			}
			if value := info.Types[call.Args[0]].Value; value != nil {
				args = append(args, constant.StringVal(value))
			} else {
				t.Errorf("%v: the first argument is not a constant", fileSet.Position(call.Pos()))
			}
		}
	}
	return args
}
