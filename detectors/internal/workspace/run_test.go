package workspace

import (
	"slices"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/detectors/internal/datafile"
	"github.com/tracegate/tracegate/detectors/internal/datafile/datafiletest"
)

func TestRunTables_AreValid(t *testing.T) {
	datafiletest.CheckSections(t, datafile.Parse(runsText))
	_, rules := loadLineRules()
	for _, rule := range slices.Concat(rules...) {
		for _, name := range rule.pattern.Regexp().SubexpNames()[1:] {
			if !slices.Contains([]string{"file", "test", "package"}, name) {
				t.Errorf("%v has the unknown group %q", rule.pattern.Regexp(), name)
			}
		}
	}
}

func TestSummarizeCall_ClassifiesRuns(t *testing.T) {
	tests := []struct {
		command string
		want    RunKind
	}{
		{"cd /app && timeout 60 python3 -m pytest -q | tail -5", RunTest},
		{"uv run pytest", RunTest},
		{"npx vitest run", RunTest},
		{"npm run test:unit", RunTest},
		{"bundle exec rspec", RunTest},
		{"./gradlew :core:test", RunTest},
		{"make -j4 check", RunTest},
		{"node --test", RunTest},
		{"python tests/test_parser.py", RunTest},
		{"./run_tests.sh", RunTest},
		{"bun test", RunTest},
		{"make -j4", RunBuild},
		{"cargo build --release", RunBuild},
		{"python -m pip install pytest", RunInstall},
		{"poetry add httpx", RunInstall},
		{"npm i jest", RunInstall},
		{"python main.py", RunProgram},
		{"pytest --version", 0},
		{"test -f a && cat tests/test_parser.py", 0},
	}
	for _, test := range tests {
		t.Run(test.command, func(t *testing.T) {
			if got := runCall(new(Model), "", "Bash", "command", test.command).Call.Runs; got != test.want {
				t.Errorf("Runs = %04b, want %04b", got, test.want)
			}
		})
	}
}

func TestModel_ReadsTestOutcome(t *testing.T) {
	tests := []struct {
		name, command, result string
		want                  Outcome
		wantNames             string // the files and then the tests
	}{
		{"pytest failure", "pytest", "FAILED tests/test_a.py::TestA::test_b[1] - boom\n=== 1 failed, 2 passed in 0.1s ===", OutcomeFailed, "tests/test_a.py test_b"},
		{"pytest pass with a logged traceback", "pytest", "Traceback (most recent call last):\n2 passed, 1 xfailed in 0.1s", OutcomePassed, ""},
		{"pytest collection error", "pytest", "ERROR tests/test_a.py\n1 error in 0.1s", OutcomeFailed, "tests/test_a.py"},
		{"colors", "pytest", "\x1b[31m1 failed\x1b[0m in 0.1s", OutcomeFailed, ""},
		{"JSON result", "pytest", `{"output": "..\n2 passed in 0.1s\n", "exit_code": 0}`, OutcomePassed, ""},
		{"truncated", "pytest | head -1", "collected 9 items", OutcomeUnknown, ""},
		{"unittest pass", "python -m unittest", "Ran 2 tests in 0.001s\n\nOK", OutcomePassed, ""},
		{"unittest failure", "python -m unittest", "FAIL: test_b (a.A)\nRan 2 tests in 0.001s\n\nFAILED (failures=1)", OutcomeFailed, "test_b"},
		{"script failure", "python test.py", "Traceback (most recent call last):\n  File \"/app/test.py\", line 3, in f\nAssertionError", OutcomeFailed, "/app/test.py"},
		{"script pass", "python test.py", "All tests passed!", OutcomePassed, ""},
		{"go failure before a passing package", "go test ./...", "--- FAIL: TestA (0.00s)\n    a_test.go:5: bad\nFAIL\ta\t0.1s\nok  \tb\t0.1s", OutcomeFailed, "a_test.go TestA"},
		{"go pass", "go test ./...", "ok  \tb\t(cached)", OutcomePassed, ""},
		{"jest", "npm test", "FAIL src/a.test.ts\nTests:       1 failed, 3 passed, 4 total", OutcomeFailed, "src/a.test.ts"},
		{"vitest", "npx vitest run", "      Tests  4 passed (4)", OutcomePassed, ""},
		{"mocha", "npx mocha", "  3 passing (9ms)\n  1 failing", OutcomeFailed, ""},
		{"node", "node --test", "# pass 3\n# fail 0", OutcomePassed, ""},
		{"cargo", "cargo test", "test a::b ... FAILED\ntest result: FAILED. 1 passed; 1 failed", OutcomeFailed, "a::b"},
		{"cargo compile error", "cargo test", "error[E0308]: mismatched types", OutcomeFailed, ""},
		{"ctest", "ctest", "100% tests passed, 0 tests failed out of 4", OutcomePassed, ""},
		{"maven", "mvn test", "[ERROR] Tests run: 4, Failures: 0, Errors: 1, Skipped: 0", OutcomeFailed, ""},
		{"rspec", "rspec", "4 examples, 1 failure\nrspec ./spec/a_spec.rb:4 # adds", OutcomeFailed, "spec/a_spec.rb"},
		{"dotnet", "dotnet test", "Passed!  - Failed:     0, Passed:     4", OutcomePassed, ""},
		{"exit status", "make test", "Exit code 2", OutcomeFailed, ""},
		{"still running", "make test", "(exit code: -1)", OutcomeUnknown, ""},
		{"exit status of a filter", "make test | grep x", "Exit code 1", OutcomeUnknown, ""},
		{"runner inside a script", "./ci.sh", "3 passed in 0.1s", OutcomePassed, ""},
		{"runs that disagree", "pytest a; pytest b", "1 failed in 0.1s\n1 passed in 0.1s", OutcomeUnknown, ""},
		{"another revision", "git stash; pytest; git stash pop", "1 failed in 0.1s", OutcomeUnknown, ""},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var model Model
			runCall(&model, test.result, "Bash", "command", test.command)
			run := model.Runs.LastTest
			names := strings.Join(slices.Concat(run.FailedFiles, run.FailedTests), " ")
			if run.IsZero() || run.Outcome != test.want || names != test.wantNames {
				t.Errorf("LastTest = %+v, want %v with %q", run, test.want, test.wantNames)
			}
		})
	}
}

func TestModel_ReadsUnknownTestTool(t *testing.T) {
	var model Model
	runCall(&model, "FAILED test_a.py::test_b\n1 failed in 0.1s", "run_unit_tests")
	runCall(&model, "1 passed in 0.1s", "read_test_log")
	if model.Runs.LastTest.Outcome != OutcomeFailed || !model.Runs.HasFileFailed("/app/test_a.py") {
		t.Errorf("Runs = %+v, want a failure in test_a.py", model.Runs)
	}
}

func TestModel_FailsTestToolThatReturnsError(t *testing.T) {
	if got := runCall(new(Model), "Error: unknown argument", "run_tests").Test; got.Outcome != OutcomeFailed || got.HasVerdict {
		t.Errorf("Test = %+v, want a failure without a verdict", got)
	}
}

func TestModel_TracksMissingPackages(t *testing.T) {
	tests := []struct {
		name  string
		calls []string // commands alternate with results
		want  []MissingPackage
	}{
		{
			"install and import fail",
			[]string{"pip install -e .", "ERROR: No matching distribution found for Acme-Kit>=1", "pytest", "E   ModuleNotFoundError: No module named 'acme_kit'"},
			[]MissingPackage{{"acme_kit", 1, true, true}},
		},
		{"installed later", []string{"pytest", "ModuleNotFoundError: No module named 'yaml'", "pip install -r r.txt", "Successfully installed PyYAML-6.0 six-1.1"}, nil},
		{"npm", []string{"npm i left-pad@9", "npm error code E404"}, []MissingPackage{{"left_pad", 1, true, false}}},
		{"npm installed later", []string{"npm test", "Error: Cannot find module 'zod'", "npm i zod", "added 1 package"}, nil},
		{"relative import", []string{"node a.js", "Error: Cannot find module './b'"}, nil},
		{"quoted in a file", []string{"cat log", "ModuleNotFoundError: No module named 'a'"}, nil},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var model Model
			for call := range slices.Chunk(test.calls, 2) {
				runCall(&model, call[1], "Bash", "command", call[0])
			}
			if got := model.Runs.MissingPackages; !slices.Equal(got, test.want) {
				t.Errorf("MissingPackages = %+v, want %+v", got, test.want)
			}
		})
	}
}

func TestModel_RollsBackFailedWrite(t *testing.T) {
	tests := []struct {
		name, result, tool string
		arguments          []string
		wantText           string
	}{
		{"edit succeeds", "Edited m.py", "Edit", []string{"file_path", "m.py", "old_string", "1", "new_string", "2"}, "a = 2\n"},
		{"edit fails", "Error: string not found", "Edit", []string{"file_path", "m.py", "old_string", "3", "new_string", "2"}, "a = 1\n"},
		{"redirection fails", "bash: m.py: Permission denied", "Bash", []string{"command", "echo b > m.py"}, "a = 1\n"},
		{"later command fails", "Error: b is undefined", "Bash", []string{"command", "echo b > m.py; python m.py"}, "b\n"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var model Model
			runCall(&model, "a = 1\n", "Read", "file_path", "m.py")
			runCall(&model, test.result, test.tool, test.arguments...)
			got, _ := model.FindFile("/app/m.py")
			wantModified := test.wantText != "a = 1\n"
			if got.Text != test.wantText || got.IsModified != wantModified || (model.LastChangeEvent != 0) != wantModified {
				t.Errorf("got %+v and LastChangeEvent %d, want the text %q", got, model.LastChangeEvent, test.wantText)
			}
		})
	}
}

func FuzzParseRunLog(f *testing.F) {
	f.Add("FAILED a.py::b\nSuccessfully installed a-1 b-2\n\x1b[0m")
	f.Fuzz(func(t *testing.T, text string) {
		log := parseRunLog(text, selectMeanings(RunTest), nil)
		for _, name := range slices.Concat(log.files, log.tests, log.installed, log.failedInstalls, log.failedImports) {
			if len(name) > maxNameLen || strings.Contains(name, "\n") {
				t.Errorf("the name %q is too long or spans lines", name)
			}
		}
	})
}

func BenchmarkParseRunLog(b *testing.B) {
	text := strings.Repeat("tests/test_a.py::test_error_path PASSED [ 50%]\n", 400) + "400 passed in 1.2s\n"
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		parseRunLog(text, selectMeanings(RunTest), nil)
	}
}
