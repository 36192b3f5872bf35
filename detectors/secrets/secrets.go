// Package secrets finds credentials and personal data in text, and masks them.
//
// [Find] and [FindAt] apply the rules to text without decoding it, cheaply enough for every text of a
// trace. A [Finder] also searches inside encodings, color codes and wrapped lines. A [Learner] collects
// the values found, and its [Known] finds them again where no rule would. A [Masker] replaces values
// with keyed masks. No rule ever tests a value against its provider.
//
// To recognize something new, edit:
//
//   - internal/tokenformat/formats.txt for a token with a fixed prefix
//   - internal/keyname/words.txt for a name that refers to a secret
//   - internal/rules/keywords.txt for a program, function or webhook that takes a secret by position
//   - internal/rules for any other syntax, and internal/pii for personal data
//   - internal/decode for an encoding
package secrets

import (
	"sync"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/rules"
	"github.com/tracegate/tracegate/detectors/secrets/internal/search"
)

// A Finding is a span of a text that should not be shared. It embeds a [match.Span], and has these fields:
//
//	Kind  string // such as GITHUB_TOKEN
//	Class Class
//	Name  string // the variable, key, flag or header that identified the value, if any
//	Value string // set if the value was decoded or joined, or if the span is only a fragment of it
//
// Its method ValueIn(text) returns the value in either case.
type Finding = finding.Finding

// A Class is the severity of a finding. Lower classes are more severe. Its method IsSecret reports whether
// it is Credential or Sensitive.
type Class = finding.Class

// Every class is masked. Only Credential justifies a scan finding by itself.
const (
	Credential   = finding.Credential   // a token, key or strong password
	Sensitive    = finding.Sensitive    // a weak, dummy, truncated or uncertain credential
	AccountID    = finding.AccountID    // an id whose name ties it to an account
	AccountShape = finding.AccountShape // an org-, user- or proj_ id without such a name
	Personal     = finding.Personal     // an email address, user name, IP address, phone or card number
	Media        = finding.Media        // an image or audio in base64, which no rule can read
)

// The values of Finding.Kind that callers treat specially.
const (
	KindUser  = finding.KindUser
	KindImage = finding.KindImage
	KindAudio = finding.KindAudio
)

// Merge sorts findings in place and joins those that overlap. Every byte that a finding covered stays covered.
func Merge(findings []Finding) []Finding { return finding.Merge(findings) }

// Keywords returns the keywords whose hits FindAt needs.
func Keywords() []string { return search.ListKeywords(rules.Reportable()) }

var loadKeywordMatcher = sync.OnceValue(func() *match.Matcher { return match.New(Keywords()) })

// Find returns the credentials and account ids in text, sorted and without overlaps. It decodes nothing.
func Find(text string) []Finding {
	var buffer [16]match.Hit
	return FindAt(text, loadKeywordMatcher().Append(buffer[:0], text))
}

// FindAt is Find for a caller that has already made the keyword pass. Each Hit.Keyword is an index into
// Keywords, and hits are sorted by their start.
func FindAt(text string, hits []match.Hit) []Finding {
	if len(hits) == 0 {
		return nil
	}
	s := search.State{Text: text}
	s.ApplyRules(rules.Reportable(), hits)
	return Merge(s.Findings)
}
