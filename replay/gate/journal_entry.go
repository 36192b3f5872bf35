package gate

import (
	"strings"
	"time"

	"github.com/tracegate/tracegate/detectors/secrets"
	"github.com/tracegate/tracegate/replay/journal"
)

// The sizes at which the fields of a journal entry are truncated.
const (
	maxEntryArgumentBytes = 16 << 10
	maxEntryTaskBytes     = 500
	maxEntryNameBytes     = 500
)

// BuildJournalEntry returns the decision as a journal entry, with secrets masked. It is also suitable for a
// view or a webhook.
func (d *Decision) BuildJournalEntry() *journal.Entry {
	g := d.gate
	maskName := func(text string) secrets.Masked { return g.truncateMasked(g.masker.Mask(text), maxEntryNameBytes) }
	entry := &journal.Entry{
		ID: d.ID, Time: journal.NewUnixTime(time.Now()), Version: journal.Version, Versions: g.Versions(),
		Verdict: d.Verdict.String(), Reason: d.Reason, LogOnly: d.LogOnly, Fingerprint: d.computeFingerprint(),
		Tool: maskName(d.call.Name), Arguments: d.TruncatedArguments(), CallID: maskName(d.call.ID),
		SessionID: maskName(d.session.id), Model: maskName(d.session.model), Dir: maskName(d.session.dir),
		Task: g.truncateMasked(d.session.mask(d.session.lastUserMessage), maxEntryTaskBytes),
	}
	if !d.Judge.IsZero() {
		entry.Judge = new(d.Judge)
	}
	for _, f := range d.Findings {
		entry.Findings = append(entry.Findings, journal.Finding{
			ID: f.ID, Severity: f.Severity, Title: f.Title, Status: f.Status, ExpectedBy: f.ExpectedBy,
		})
	}
	return entry
}

// TruncatedArguments returns the first 16 KiB of [Decision.Arguments].
func (d *Decision) TruncatedArguments() secrets.Masked {
	return d.gate.truncateMasked(d.Arguments(), maxEntryArgumentBytes)
}

// truncateMasked shortens text to maxBytes and an ellipsis. It takes masked text because the masker
// would not recognize a truncated secret.
func (g *Gate) truncateMasked(text secrets.Masked, maxBytes int) secrets.Masked {
	if len(text.String()) <= maxBytes {
		return text
	}
	return g.masker.Mask(strings.ToValidUTF8(text.String()[:maxBytes], "") + "…")
}

// writeJournalEntry journals the decision if the configuration requires it, and sets d.ID. A write
// error raises the verdict to at least Ask, so that no such call runs unrecorded.
func (d *Decision) writeJournalEntry() {
	config := &d.gate.config
	if config.Journal == nil || d.isPlainAllow() && !config.JournalAll {
		return
	}
	entry := d.BuildJournalEntry()
	if err := config.Journal.Append(entry); err != nil {
		d.addInternalError(err)
	}
	d.ID = entry.ID
}

// isPlainAllow reports whether the call was allowed without an unexpected finding, a judge or an
// allowance.
func (d *Decision) isPlainAllow() bool {
	hasExplanation := !d.Judge.IsZero() || !d.Reason.IsZero()
	return d.Verdict == Allow && len(d.UnexpectedFindings()) == 0 && !hasExplanation
}

// Resolve replaces the verdict with Allow if approved is true and otherwise with Block, and journals
// that as a new entry that refers to d.ID. reason says who or what decided, such as "approved by a
// person". d.ID does not change. A write error is stored in d.Err.
func (d *Decision) Resolve(approved bool, reason string) {
	d.Verdict = Block
	if approved {
		d.Verdict = Allow
	}
	d.Reason = d.gate.masker.Mask(reason + ": " + d.Reason.String())
	if log := d.gate.config.Journal; log != nil {
		entry := d.BuildJournalEntry()
		entry.ResolvesID = d.ID
		if err := log.Append(entry); err != nil {
			d.Err = err
		}
	}
}
