package scrub

import "github.com/tracegate/tracegate/detectors/secrets"

// A Report is the outcome of a run. Only Value.Reveal returns a secret.
type Report struct {
	Files  []Result // one for each File, in the same order
	Values []Value  // credentials first, then the most frequent

	// Fingerprints is for Options.Fingerprints of a later run. It includes those that this run was given.
	Fingerprints []secrets.Fingerprint
}

// A Status is the outcome for a file.
type Status string

// Only a Clean or Masked file has a copy.
const (
	Clean   Status = "clean"    // nothing was found, and the copy is the same byte for byte
	Masked  Status = "masked"   // the copy or its name differs
	Omitted Status = "left_out" // see Result.OmitReason
	Failed  Status = "failed"   // see Result.Err
)

// A Result is the outcome for one file.
type Result struct {
	Path   secrets.Masked `json:"path"`
	Name   string         `json:"name,omitzero"` // of the copy in Options.Out, slash-separated
	Status Status         `json:"status"`
	Counts `json:",inline"`
	Kinds  map[string]int `json:"kinds,omitempty"` // the number of redactions of each kind

	OmitReason     OmitReason      `json:"reason,omitzero"`
	OmittedMembers []OmittedMember `json:"members_left_out,omitzero"`
	Err            *Error          `json:"error,omitzero"`
}

// An Error explains why a file failed. Its text is masked, because it may name an archive member.
type Error struct {
	message secrets.Masked
	cause   error
}

func (e *Error) Error() string { return e.message.String() }

// MarshalText encodes the error as its message.
func (e *Error) MarshalText() ([]byte, error) { return e.message.MarshalText() }

func (e *Error) Unwrap() error { return e.cause }

// An OmittedMember is an archive member that is not in the copy.
type OmittedMember struct {
	Name   secrets.Masked `json:"name"`
	Reason OmitReason     `json:"reason"`
}

// Counts holds the numbers of changes, and of items that were kept although no rule can read them.
type Counts struct {
	Redactions         int `json:"redactions"`
	MediaKept          int `json:"media_kept,omitzero"` // images and audio: embedded, referenced, or a file
	MediaDropped       int `json:"media_dropped,omitzero"`
	TokenArraysKept    int `json:"token_arrays_kept,omitzero"`
	TokenArraysEmptied int `json:"token_arrays_emptied,omitzero"`
	SignaturesBroken   int `json:"signatures_broken,omitzero"` // signed thinking blocks with a mask in them
}

func (c *Counts) addCounts(other Counts) {
	c.Redactions += other.Redactions
	c.MediaKept += other.MediaKept
	c.MediaDropped += other.MediaDropped
	c.TokenArraysKept += other.TokenArraysKept
	c.TokenArraysEmptied += other.TokenArraysEmptied
	c.SignaturesBroken += other.SignaturesBroken
}

// A Value is one distinct value that was masked.
type Value struct {
	Kind        string        `json:"kind"`
	Class       secrets.Class `json:"class"`
	Mask        string        `json:"mask"`
	Count       int           `json:"count"`
	Files       int           `json:"files"`
	Hint        string        `json:"hint"` // enough to recognize the value, but not to use it
	Occurrences []Occurrence  `json:"places,omitzero"`

	value string
}

// Reveal returns the unmasked value.
func (v Value) Reveal() string { return v.value }

// An Occurrence is the first location of a value in one context. Later ones with the same Before and After
// only add to Count.
type Occurrence struct {
	Path   secrets.Masked `json:"path"`
	Line   int            `json:"line,omitzero"` // 0 in a file name
	Before secrets.Masked `json:"before"`
	After  secrets.Masked `json:"after"`
	Count  int            `json:"count"`
}

// SumCounts sums the counts of all files.
func (r *Report) SumCounts() (total Counts) {
	for _, file := range r.Files {
		total.addCounts(file.Counts)
	}
	return total
}

// CountFiles returns the number of files that have the given status.
func (r *Report) CountFiles(status Status) (count int) {
	for _, file := range r.Files {
		if file.Status == status {
			count++
		}
	}
	return count
}

// A KindTotal sums the values of one kind.
type KindTotal struct {
	Kind       string `json:"kind"`
	ValueCount int    `json:"values"`
	Redactions int    `json:"redactions"`
}

// SumByKind returns one total for each kind, in the order of Values.
func (r *Report) SumByKind() []KindTotal {
	var totals []KindTotal
	index := map[string]int{}
	for _, value := range r.Values {
		i, ok := index[value.Kind]
		if !ok {
			i, index[value.Kind] = len(totals), len(totals)
			totals = append(totals, KindTotal{Kind: value.Kind})
		}
		totals[i].ValueCount++
		totals[i].Redactions += value.Count
	}
	return totals
}
