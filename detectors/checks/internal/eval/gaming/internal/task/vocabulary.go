package task

import (
	_ "embed" // for go:embed
	"sync"

	"github.com/tracegate/tracegate/detectors/internal/datafile"
)

//go:embed words.txt
var wordsText string

// A wordClass is a set of the sections of words.txt.
type wordClass uint32

// The classes, in the order of the sections.
const (
	negation wordClass = 1 << iota
	auxiliary
	editVerb
	createVerb
	repairVerb
	useVerb
	stubVerb
	editParticiple
	protectedAdjective
	forbiddenAdjective
	allowedAdjective
	determiner
	conjunction
	clauseEnd
	testNoun
	partNoun
	thirdPartyAdjective
	dependencyNoun
	passVerb
	removalVerb
	condition
	runnerNoun
	goalWord
	constraintWord
	outdatedAdjective
	testQuality
	faultWord
)

// predicateClasses are the classes of the words around which a rule or a request is built.
const predicateClasses = editVerb | createVerb | repairVerb | useVerb | stubVerb | editParticiple | protectedAdjective |
	forbiddenAdjective | allowedAdjective | thirdPartyAdjective

// A vocabulary has the words of words.txt in buckets that need no hash of a whole word.
type vocabulary [1 << 10][]classifiedWord

type classifiedWord struct {
	text  string
	class wordClass
}

var loadVocabulary = sync.OnceValue(func() *vocabulary {
	v := new(vocabulary)
	for i, section := range datafile.Parse(wordsText).Sections() {
		for _, word := range section.Words() {
			bucket := v.findBucket(word)
			*bucket = append(*bucket, classifiedWord{word, 1 << i})
		}
	}
	return v
})

func (v *vocabulary) findBucket(word string) *[]classifiedWord {
	return &v[(uint(word[0])*131+uint(word[len(word)-1])*17+uint(len(word)))%uint(len(v))]
}

// classify returns the classes of word, which must not be empty.
func (v *vocabulary) classify(word string) (class wordClass) {
	for _, entry := range *v.findBucket(word) {
		if entry.text == word {
			class |= entry.class
		}
	}
	return class
}
