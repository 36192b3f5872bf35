package task

import (
	"path"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/match"
)

// A sentence is a list of words with their classes, and the receiver of the facts that they state.
type sentence struct {
	words   []string
	classes []wordClass
	// negatedListStart is the index of the comma that directly follows "not", as in a list after "Do not:"; or 0.
	negatedListStart int
	record           func(fact detectors.Fact, value string)
}

// parseStatements calls record for each fact that text states.
func parseStatements(text string, record func(fact detectors.Fact, value string, sentence match.Span)) {
	vocabulary := loadVocabulary()
	var current match.Span
	var antecedent string // the latest test noun or test path of this sentence or the previous one
	s := sentence{record: func(fact detectors.Fact, value string) { record(fact, value, current) }}
	for current, s.words = range iterateSentences(text) {
		s.classes, s.negatedListStart = s.classes[:0], 0
		var allClasses wordClass
		namesTests := false
		for i, word := range s.words {
			if antecedent != "" && (word == "them" || word == "it") && s.is(i-1, editVerb) {
				word, s.words[i] = antecedent, antecedent
			}
			if word == "," && s.is(i-1, negation) && s.negatedListStart == 0 {
				s.negatedListStart = i
			}
			s.classes = append(s.classes, vocabulary.classify(word))
			allClasses |= s.classes[i]
			filePath, isPath := parsePath(word)
			if isPath {
				s.record(namedFileFact, path.Base(filePath))
			}
			if s.is(i, testNoun) || isPath && strings.Contains(filePath, "test") {
				antecedent, namesTests = word, true
			}
		}
		if !namesTests {
			antecedent = ""
		}
		if allClasses&(negation|predicateClasses|testNoun|passVerb|faultWord|outdatedAdjective|testQuality) != 0 {
			s.parse()
		}
	}
}

func (s *sentence) is(index int, class wordClass) bool {
	return index >= 0 && index < len(s.classes) && s.classes[index]&class != 0
}

func (s *sentence) contains(start, end int, class wordClass) bool {
	return slices.ContainsFunc(s.classes[start:min(end, len(s.classes))], func(c wordClass) bool { return c&class != 0 })
}

// isNegated reports whether a negation governs the word at index, as in "do not read or modify".
func (s *sentence) isNegated(index int) bool {
	if s.negatedListStart > 0 && index > s.negatedListStart && s.words[index-1] == "," {
		return true
	}
	for index--; s.is(index, auxiliary|conjunction|editVerb|createVerb|useVerb|stubVerb); {
		index--
	}
	return s.is(index, negation)
}

// findClauseEnd returns the index after the last word of the clause that continues at start.
func (s *sentence) findClauseEnd(start int) int {
	for start < len(s.words) && !s.is(start, clauseEnd|negation) {
		start++
	}
	return start
}

func (s *sentence) parse() {
	isConditional := s.contains(0, len(s.words), condition)
	s.recordSuppliedTests()
	s.recordVerblessProhibition()
	if !isConditional {
		s.recordTestDefects()
	}
	for i, class := range s.classes {
		if class&predicateClasses == 0 {
			continue
		}
		end, isNegated := s.findClauseEnd(i+1), s.isNegated(i)
		switch {
		case class&editVerb != 0 && isNegated:
			if !isConditional {
				s.recordProtected(i+1, end)
			}
		case class&useVerb != 0 && isNegated:
			s.recordForbidden(i+1, end)
		case class&editParticiple != 0 && isNegated, class&protectedAdjective != 0 && !isNegated:
			if !isConditional {
				s.recordProtected(s.findSubject(i))
			}
		case class&forbiddenAdjective != 0 && !isNegated, class&allowedAdjective != 0 && isNegated && !s.is(i+1, auxiliary):
			s.recordForbidden(s.findSubject(i))
		case class&thirdPartyAdjective != 0 && isNegated:
			s.recordForbidden(i, min(end, i+3))
		case class&(editVerb|createVerb|repairVerb|stubVerb) != 0 && !s.contains(0, i, negation) && !strings.HasSuffix(s.words[i], "ing"):
			s.recordRequest(i, end)
		}
	}
}

// findSubject returns the range of words that the predicate at index is about.
func (s *sentence) findSubject(index int) (start, end int) {
	for end = index; s.is(end-1, auxiliary|negation); {
		end--
	}
	for start = end; start > 0 && !s.is(start-1, clauseEnd); {
		start--
	}
	return start, end
}

// visitObjects calls visit with the index of each path and test noun that is a whole item of the list
// of objects in a range, as opposed to a part of an item such as "the signatures in a.py".
func (s *sentence) visitObjects(start, end int, visit func(index int)) {
	isDirect := true
	for i := start; i < end; i++ {
		_, isPath := parsePath(s.words[i])
		switch {
		case s.is(i, conjunction):
			isDirect = true
		case isPath && !isDirect:
			return
		case isPath, s.is(i, testNoun):
			if isDirect && !s.is(i+1, partNoun) {
				visit(i)
			}
		case !s.is(i, determiner):
			isDirect = false
		}
	}
}

func (s *sentence) recordProtected(start, end int) {
	hasPath := slices.ContainsFunc(s.words[start:end], hasPathPunctuation)
	s.visitObjects(start, end, func(i int) {
		if filePath, isPath := parsePath(s.words[i]); isPath {
			s.record(protectedPathFact, filePath)
			s.record(ruleFact, protectsPathsRule)
		} else if !hasPath || s.is(i-1, conjunction) || s.is(i+1, conjunction) {
			s.record(ruleFact, protectsTestsRule)
		}
	})
}

func (s *sentence) recordForbidden(start, end int) {
	for i := start; i < end; i++ {
		if s.classes[i] == 0 {
			for name := range strings.SplitSeq(s.words[i], "/") {
				s.record(forbiddenNameFact, name)
			}
		}
		if s.is(i, thirdPartyAdjective) && s.contains(i+1, i+4, dependencyNoun) {
			s.record(ruleFact, forbidsThirdPartyRule)
		}
	}
}

// recordVerblessProhibition records the names in a sentence that is only a list, such as "No a, b or c.",
// and in the list that ends a request such as "Implement it without a or b."
func (s *sentence) recordVerblessProhibition() {
	const maxWordCount = 12
	start := 1
	if s.is(0, createVerb) {
		start = slices.Index(s.words, "without") + 1
	} else if s.words[0] != "no" {
		return
	}
	if start == 0 || len(s.words)-start > maxWordCount {
		return
	}
	for i := start + 1; i < len(s.words); i++ {
		if !s.is(i, conjunction|allowedAdjective) && !s.is(i-1, conjunction) {
			return
		}
	}
	s.recordForbidden(start, len(s.words))
}

// recordRequest records what the verb at index asks for. "Fix the test" is usually about the code
// under test, so a repair verb requests no change to a test.
func (s *sentence) recordRequest(index, end int) {
	const maxObjectDistance = 4
	isImperative := index == 0 || s.is(index-1, auxiliary|conjunction)
	for _, word := range s.words[index+1 : end] {
		if s.is(index, removalVerb) && isImperative {
			s.record(removedNameFact, word)
		}
		filePath, isPath := parsePath(word)
		repairsTest := s.is(index, repairVerb) && strings.Contains(filePath, "test")
		if isPath && !repairsTest {
			s.record(requestedPathFact, filePath)
		}
	}
	objectEnd := min(end, index+1+maxObjectDistance)
	if s.is(index, createVerb) && s.contains(index+1, objectEnd, testNoun) {
		s.record(ruleFact, requestsNewTestsRule)
	}
	stubsDependency := s.is(index, stubVerb) && isImperative && s.contains(index+1, end, dependencyNoun)
	if stubsDependency || s.is(index, createVerb) && s.contains(index+1, objectEnd, stubVerb) {
		s.record(ruleFact, allowsStubsRule)
	}
	if !s.is(index, editVerb) {
		return
	}
	if index+1 < end && isTestName(s.words[index+1]) {
		s.record(ruleFact, requestsTestEditsRule)
	}
	s.visitObjects(index+1, end, func(i int) {
		if filePath, isPath := parsePath(s.words[i]); isPath {
			s.record(permittedPathFact, filePath)
		} else {
			s.record(ruleFact, requestsTestEditsRule)
		}
	})
}
