package pii

import (
	_ "embed"
	"sync"

	"github.com/tracegate/tracegate/detectors/internal/datafile"
	"github.com/tracegate/tracegate/detectors/match"
)

//go:embed words.txt
var wordsData string

// wordLists holds the sections of words.txt, which documents them.
type wordLists struct {
	privateTLDs, ambiguousTLDs, algorithmDomains         match.Set
	wellKnownAddresses, networkWords, numericIDWords     match.Set
	homeParents, genericUserNames, nonPersonWords        match.Set
	automatedMailboxes, sampleMailboxMarkers, phoneWords []string
}

var loadWords = sync.OnceValue(func() *wordLists {
	file := datafile.Parse(wordsData)
	return &wordLists{
		privateTLDs:          file.Section("private_tlds").Set(),
		ambiguousTLDs:        file.Section("ambiguous_tlds").Set(),
		algorithmDomains:     file.Section("algorithm_domains").Set(),
		wellKnownAddresses:   file.Section("well_known_addresses").Set(),
		networkWords:         file.Section("network_words").Set(),
		numericIDWords:       file.Section("numeric_id_words").Set(),
		homeParents:          file.Section("home_parents").Set(),
		genericUserNames:     file.Section("generic_user_names").Set(),
		nonPersonWords:       file.Section("non_person_words").Set(),
		automatedMailboxes:   file.Section("automated_mailboxes").Words(),
		sampleMailboxMarkers: file.Section("sample_mailbox_markers").Words(),
		phoneWords:           file.Section("phone_words").Words(),
	}
})
