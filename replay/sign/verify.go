package sign

import (
	"cmp"
	"crypto/hmac"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/secrets"
	"github.com/tracegate/tracegate/replay/journal"
)

// The default and the upper limit of Verifier.MaxAge.
const (
	DefaultMaxAge = 5 * time.Minute
	MaxAgeLimit   = 24 * time.Hour
)

// A Rejection is the reason why a payload failed verification. Its value is the finding id in the
// journal.
type Rejection string

// The reasons for rejection.
const (
	ErrUnsigned       Rejection = "signature.missing"
	ErrNewerVersion   Rejection = "signature.newer"
	ErrInvalidMAC     Rejection = "signature.invalid"
	ErrWrongRecipient Rejection = "signature.misdirected"
	ErrStale          Rejection = "signature.stale"
	ErrReplayed       Rejection = "signature.repeated"
)

func (r Rejection) Error() string {
	switch r {
	case ErrUnsigned:
		return "the payload has no readable signature"
	case ErrNewerVersion:
		return "the payload claims the format of a newer tracegate"
	case ErrInvalidMAC:
		return "the payload was forged or altered"
	case ErrWrongRecipient:
		return "the payload was signed for another recipient or session"
	case ErrStale:
		return "the payload is stale, or dated in the future"
	}
	return "the payload was delivered before"
}

// A Verifier accepts each authentic payload once. It is safe for concurrent use.
type Verifier struct {
	RootKey   RootKey
	Recipient string
	Session   string        // empty accepts any session
	MaxAge    time.Duration // zero means DefaultMaxAge; capped at 24 hours
	// AcceptedDir is the directory that records the accepted payloads. Processes that share it accept each
	// payload once between them.
	AcceptedDir string

	// Journal, if set, receives each rejection, masked by Masker.
	Journal *journal.Journal
	Masker  *secrets.Masker

	lastCleanupHour atomic.Int64
}

// Verify returns nil if body may be delivered, a [Rejection] if it must be dropped, and any other
// error if verification could not be completed.
func (v *Verifier) Verify(s Signature, body string, now time.Time) error {
	err := v.checkSignature(s, body, now)
	if rejection, ok := errors.AsType[Rejection](err); ok && v.Journal != nil {
		return errors.Join(err, v.Journal.Append(v.buildJournalEntry(s, rejection)))
	}
	return err
}

func (v *Verifier) checkSignature(s Signature, body string, now time.Time) error {
	maxAge := int64(min(cmp.Or(v.MaxAge, DefaultMaxAge), MaxAgeLimit).Seconds())
	switch {
	case len(v.RootKey) == 0 || v.AcceptedDir == "":
		return errors.New("sign: the verifier has no root key or no directory for accepted payloads")
	case s.Version > formatVersion:
		return ErrNewerVersion
	case s.Version != formatVersion || s.MAC == "":
		return ErrUnsigned
	case !hmac.Equal([]byte(s.MAC), []byte(v.RootKey.DeriveKey(s.Session, s.From).computePayloadMAC(s, body))):
		return ErrInvalidMAC
	case s.To != v.Recipient || v.Session != "" && s.Session != v.Session:
		return ErrWrongRecipient
	case s.Time < now.Unix()-maxAge || s.Time > now.Unix()+maxAge:
		return ErrStale
	}
	return v.recordAccepted(s, now)
}

const secondsPerHour = 3600

// recordAccepted creates an empty file named after the MAC of s, or returns ErrReplayed if it
// exists. The creation is exclusive, so only one of several concurrent verifiers succeeds.
func (v *Verifier) recordAccepted(s Signature, now time.Time) error {
	v.removeExpiredRecords(now.Unix() / secondsPerHour)
	dir := filepath.Join(v.AcceptedDir, strconv.FormatInt(s.Time/secondsPerHour, 10))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(filepath.Join(dir, s.MAC), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return ErrReplayed
	} else if err != nil {
		return err
	}
	return file.Close()
}

// removeExpiredRecords removes the hourly directories whose payloads are stale for any MaxAge. It
// runs once for each hour.
func (v *Verifier) removeExpiredRecords(hour int64) {
	if v.lastCleanupHour.Swap(hour) == hour {
		return
	}
	entries, _ := os.ReadDir(v.AcceptedDir) // anything missed is removed in a later hour
	for _, entry := range entries {
		if signedHour, err := strconv.ParseInt(entry.Name(), 10, 64); err == nil && signedHour < hour-int64(MaxAgeLimit.Hours()) {
			_ = os.RemoveAll(filepath.Join(v.AcceptedDir, entry.Name()))
		}
	}
}

// buildJournalEntry returns the entry for a rejection. It omits the body, which is unauthenticated.
func (v *Verifier) buildJournalEntry(s Signature, rejection Rejection) *journal.Entry {
	maskField := func(text string) string { return fmt.Sprintf("%.200s", v.Masker.Mask(text)) }
	route := rawjson.StringObject("from", maskField(s.From), "to", maskField(s.To)).Raw()
	return &journal.Entry{
		Verdict: "block", Tool: v.Masker.Mask("payload"), Arguments: v.Masker.Mask(route),
		Reason: v.Masker.Mask(rejection.Error()), SessionID: v.Masker.Mask(maskField(s.Session)),
		Findings: []journal.Finding{{ID: string(rejection), Severity: detectors.High, Title: rejection.Error(), Status: detectors.Match}},
	}
}
