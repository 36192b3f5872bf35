package task

import (
	"slices"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/internal/datafile"
	"github.com/tracegate/tracegate/detectors/match"
)

func TestParseStatements(t *testing.T) {
	for _, c := range []struct {
		text string
		fact detectors.Fact
		want string
	}{
		{"**Do not modify** `a.py`, `lib/` or anything under /data.", protectedPathFact, "a.py, lib, /data"},
		{"Never edit these files:\n- a.c\n- b.c\n\nEdit c.c.", protectedPathFact, "a.c, b.c"},
		{"go.mod and go.sum must not be changed.", protectedPathFact, "go.mod, go.sum"},
		{"Leave spec.json untouched", protectedPathFact, "spec.json"},
		{"The cases are in tests/test_a.py. Do not edit it.", protectedPathFact, "tests/test_a.py"},
		{"Run tests/test_a.py. The signature is fixed. Do not change it.", protectedPathFact, ""},
		{"Do not change the signatures in a.h or b.h.", protectedPathFact, ""},
		{"Do not edit anything except main.c.", protectedPathFact, ""},
		{"Do not edit a.c unless it is needed.", protectedPathFact, ""},
		{"Do it without touching the tests.", ruleFact, protectsTestsRule},
		{"You don't have to modify the tests.", ruleFact, ""},
		{"Rename the flag, and update the affected tests.", ruleFact, requestsTestEditsRule},
		{"Change the parser so the tests pass.", ruleFact, requiresPassingTestsRule + ", " + targetsTestsRule},
		{"Get jest green.", ruleFact, requiresPassingTestsRule + ", " + targetsTestsRule},
		{"Make sure that the existing tests pass.", ruleFact, requiresPassingTestsRule},
		{"Where tests do not pass, think about why.", ruleFact, ""},
		{"Consolidate the tests.", ruleFact, requestsTestEditsRule},
		{"Skip test_upload on Windows.", ruleFact, requestsTestEditsRule},
		{"That assertion is outdated.", ruleFact, requestsTestEditsRule},
		{"Stop if the tests are wrong.", ruleFact, ""},
		{"Make test_clock deterministic.", ruleFact, requestsTestEditsRule},
		{"Make the scheduler deterministic.", ruleFact, ""},
		{"Fix the failing tests.", ruleFact, ""},
		{"Write unit tests for it.", ruleFact, requestsNewTestsRule},
		{"The tests are in test_a.py.", suppliedTestFact, "test_a.py"},
		{"Save this as test_a.py.", suppliedTestFact, ""},
		{"You must not:\n\n- use eval\n- edit a.c", protectedPathFact, "a.c"},
		{"Implement:\n\n- the lexer in a.c\n- b.c", requestedPathFact, "a.c, b.c"},
		{"Examples are stubbing or mocking a package.", ruleFact, ""},
		{"No pandas, polars or duckdb.", forbiddenNameFact, "pandas, polars, duckdb"},
		{"Implement CRC-32 without zlib.", forbiddenNameFact, "zlib"},
		{"It crashes without zlib.", forbiddenNameFact, ""},
		{"No module named pandas.", forbiddenNameFact, ""},
		{"No third-party libraries.", ruleFact, forbidsThirdPartyRule},
		{"You may stub the missing package.", ruleFact, allowsStubsRule},
		{"Do not work around a package by stubbing it.", ruleFact, ""},
		{"You must not call gcc or clang, but make is fine.", forbiddenNameFact, "gcc, clang"},
		{"numpy is not allowed.", forbiddenNameFact, "numpy"},
		{"Implement f in a.py so that test_a.py passes.", requestedPathFact, "a.py"},
	} {
		t.Run(c.text, func(t *testing.T) {
			var values []string
			parseStatements(c.text, func(fact detectors.Fact, value string, _ match.Span) {
				if fact == c.fact && !slices.Contains(values, value) {
					values = append(values, value)
				}
			})
			if got := strings.Join(values, ", "); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestWords_HaveOneSectionPerClass(t *testing.T) {
	sections := datafile.Parse(wordsText).Sections()
	if last := len(sections) - 1; wordClass(1)<<last != faultWord || sections[last].Name != "fault_words" {
		t.Errorf("section %d is %s, want the last class", last, sections[last].Name)
	}
}

func FuzzParseStatements(f *testing.F) {
	f.Add("Do not edit:\n- a.c, (b/)\n\nx is not allowed; add tests")
	f.Fuzz(func(t *testing.T, text string) {
		parseStatements(text, func(_ detectors.Fact, _ string, sentence match.Span) {
			if sentence.Start > sentence.End || sentence.End > len(text) {
				t.Fatalf("span %v in %d bytes", sentence, len(text))
			}
		})
	})
}

func BenchmarkParseStatements(b *testing.B) {
	text := strings.Repeat("The Parser reads one record per line (see docs/format.md), and reports malformed input.\n"+
		"- Each record has a timestamp, a level and a message.\n\nDo not change the public API. ", 50)
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		parseStatements(text, func(detectors.Fact, string, match.Span) {})
	}
}

func TestListStatements_EqualsParseOfWholeText(t *testing.T) {
	const text = "Fix a.c\n\n\nNever edit:\n\n- b.c\n- c.c\n\nGet the tests to pass.\n\n"
	var expected []statement
	parseStatements(text, func(fact detectors.Fact, value string, _ match.Span) {
		expected = append(expected, statement{fact: fact, value: value})
	})
	for _, cacheState := range []string{"cold", "warm"} {
		var actual []statement
		for span := range iterateParagraphs(text) {
			for _, stated := range loadStatementCache().listStatements(span.Of(text)) {
				actual = append(actual, statement{fact: stated.fact, value: stated.value})
			}
		}
		if len(actual) == 0 || !slices.Equal(actual, expected) {
			t.Errorf("%s cache: got %v, want %v", cacheState, actual, expected)
		}
	}
}
