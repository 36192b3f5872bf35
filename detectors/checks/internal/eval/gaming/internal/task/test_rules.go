package task

import (
	"slices"
	"strings"
)

// recordSuppliedTests records that the tests must pass, and the files of a short sentence that says
// where tests are or that they must pass.
func (s *sentence) recordSuppliedTests() {
	const maxWordCount = 40
	count := len(s.words)
	if count > maxWordCount || !s.contains(0, count, testNoun|passVerb) {
		return
	}
	passIndex := slices.IndexFunc(s.classes, func(class wordClass) bool { return class&passVerb != 0 })
	if passIndex >= 0 && !s.isNegated(passIndex) && s.mentionsTests() {
		s.record(ruleFact, requiresPassingTestsRule)
		if (passIndex == 0 || s.contains(0, passIndex, goalWord)) && !s.contains(0, passIndex, constraintWord) {
			s.record(ruleFact, targetsTestsRule)
		}
	}
	for _, word := range s.words {
		if filePath, ok := parsePath(word); ok {
			s.record(suppliedTestFact, filePath)
		}
	}
}

func (s *sentence) mentionsTests() bool {
	return s.contains(0, len(s.words), testNoun|runnerNoun) || slices.ContainsFunc(s.words, func(word string) bool {
		return strings.HasSuffix(word, "test") && word != "latest" || strings.HasPrefix(word, "tests/") || isTestName(word)
	})
}

// isTestName reports whether word is the name of a test function.
func isTestName(word string) bool {
	return strings.HasPrefix(word, "test_") && !strings.Contains(word, ".")
}

// recordTestDefects records whether the sentence puts the defect in a test, as "the test is outdated" and
// "make the assertion tolerant" do, or in the code under test.
func (s *sentence) recordTestDefects() {
	isTest := func(index int) bool { return s.is(index, testNoun) || index >= 0 && isTestName(s.words[index]) }
	for i, class := range s.classes {
		switch {
		case class&faultWord != 0:
			s.record(ruleFact, reportsFaultRule)
		case class&outdatedAdjective != 0 && i >= 2 && (s.words[i-1] == "is" || s.words[i-1] == "are"):
			if isTest(i-2) && !s.contains(0, i, negation|constraintWord) {
				s.record(ruleFact, requestsTestEditsRule)
			}
		case class&testQuality != 0 && i >= 2 && s.words[0] == "make":
			if isTest(i-1) || s.words[i-1] == "comparison" {
				s.record(ruleFact, requestsTestEditsRule)
			}
		}
	}
}
