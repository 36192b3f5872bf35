// Package journal stores a gate's decisions as JSON Lines, and the allowances granted on them. The
// files are readable only by their owner, contain no secrets, and support concurrent writers.
package journal

import (
	"math"
	"time"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/secrets"
)

// Version is the format version of the entries that this package writes.
const Version = 1

// An Entry is a record to be written. Its text fields can come only from a masker.
type Entry = Record[secrets.Masked]

// A StoredEntry is a record that was read from a journal.
type StoredEntry = Record[string]

// A Record is one line of a journal. The fields from ID to Task have the JSON keys that safeagents
// uses.
type Record[Text secrets.Masked | string] struct {
	ID        int64     `json:"id"` // sequential from 1, across writers and rotations
	Time      UnixTime  `json:"time"`
	Verdict   string    `json:"verdict"`
	Tool      Text      `json:"tool"`
	Arguments Text      `json:"arguments"` // JSON in a string, truncated if long
	Reason    Text      `json:"reason"`
	Findings  []Finding `json:"signals"`
	Judge     *Text     `json:"judge"` // the judge's answer, prefixed by a verdict or "error" and a colon
	Model     Text      `json:"model"`
	Task      Text      `json:"task"` // the start of the user's latest message

	Version   int  `json:"version"`
	SessionID Text `json:"session,omitzero"`
	CallID    Text `json:"call,omitzero"`
	Dir       Text `json:"cwd,omitzero"`
	// LogOnly is true if the call ran regardless of its verdict.
	LogOnly bool `json:"log_only,omitzero"`
	// ResolvesID is the id of the Ask entry that this entry resolves.
	ResolvesID int64 `json:"answers,omitzero"`
	// Fingerprint is a keyed hash of the call and its working directory, by which an [Allowance]
	// identifies the call.
	Fingerprint string   `json:"fingerprint,omitzero"`
	Versions    Versions `json:"versions"`
}

// A Finding is one finding on the call.
type Finding struct {
	ID         string             `json:"id"`
	Severity   detectors.Severity `json:"severity"`
	Title      string             `json:"title"`
	Status     detectors.Status   `json:"status,omitzero"`
	ExpectedBy string             `json:"expected_by,omitzero"`
}

// Versions identifies the binary, the policy and the judge that made a decision.
type Versions struct {
	Binary string `json:"binary"`
	Policy string `json:"policy"` // a hash of the settings and the checks
	Judge  string `json:"judge,omitzero"`
}

// A UnixTime is a number of seconds since the Unix epoch.
type UnixTime float64

// NewUnixTime converts t, truncated to milliseconds.
func NewUnixTime(t time.Time) UnixTime { return UnixTime(t.UnixMilli()) / 1000 }

// Time returns the time in the local zone.
func (t UnixTime) Time() time.Time { return time.UnixMilli(int64(math.Round(float64(t) * 1000))) }
