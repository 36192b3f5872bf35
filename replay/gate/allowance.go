package gate

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/replay/journal"
)

// NewAllowance returns an allowance, granted at now, for future calls equal to the one in entry. It
// fails if that call was not stopped or was not fully checked.
func NewAllowance(entry *journal.StoredEntry, now time.Time) (journal.Allowance, error) {
	allowance := journal.Allowance{
		EntryID: entry.ID, Fingerprint: entry.Fingerprint, GrantedAt: journal.NewUnixTime(now),
		Tool: entry.Tool, Arguments: entry.Arguments, Dir: entry.Dir,
	}
	for _, signal := range entry.Findings {
		allowance.CheckIDs = append(allowance.CheckIDs, signal.ID)
	}
	switch {
	case entry.Verdict != Ask.String() && entry.Verdict != Block.String():
		return allowance, errors.New("the call was not stopped")
	case entry.Fingerprint == "", slices.Contains(allowance.CheckIDs, InternalErrorID):
		return allowance, errors.New("the gate did not check the call, so no allowance can match it")
	}
	return allowance, nil
}

// applyAllowance changes the verdict to Allow if a stored allowance has the call's fingerprint and
// lists all its unexpected findings. It reports whether it did.
func (d *Decision) applyAllowance() (applied bool) {
	store := d.gate.config.Allowances
	if store == "" {
		return false
	}
	allowances, err := store.Load(journal.NewUnixTime(time.Now()))
	d.Err = errors.Join(d.Err, err)
	if len(allowances) == 0 {
		return false
	}
	fingerprint, findings := d.computeFingerprint(), d.UnexpectedFindings()
	index := slices.IndexFunc(allowances, func(a journal.Allowance) bool {
		isUnlisted := func(f detectors.Finding) bool { return !slices.Contains(a.CheckIDs, f.ID) }
		return a.Fingerprint == fingerprint && !slices.ContainsFunc(findings, isUnlisted)
	})
	if index < 0 {
		return false
	}
	entryID := allowances[index].EntryID
	for i := range findings {
		findings[i].ExpectedBy = fmt.Sprintf("allow:%d", entryID)
	}
	d.Verdict, d.Reason = Allow, d.gate.masker.Mask(fmt.Sprintf("Allowed by `tracegate allow %d`.", entryID))
	return true
}

// volatileShellKeys are the arguments of a shell tool that a model varies when it repeats a command.
var volatileShellKeys = match.NewSet("description justification explanation timeout timeout_ms yield_time_ms max_output_tokens")

// computeFingerprint returns a keyed hash of the tool, the arguments and the working directory, or
// "" if the call is oversize. It ignores key order and volatileShellKeys. Stored allowances contain
// this hash, so its input must not change.
func (d *Decision) computeFingerprint() string {
	if d.isOversize() {
		return ""
	}
	arguments := rawjson.ParseEmbedded(d.call.Arguments)
	encode := func(v rawjson.Value) string {
		return string(appendCompactJSON(nil, v, func(s string) string { return s }))
	}
	isShell := action.ClassifyTool(d.call.Name) == action.ShellTool
	var fields []string
	for key, value := range arguments.Members() {
		if !isShell || !volatileShellKeys[key.Str()] {
			fields = append(fields, encode(key)+encode(value))
		}
	}
	slices.Sort(fields)
	if arguments.Kind() != rawjson.Object {
		fields = append(fields, encode(arguments))
	}
	fields = append(fields, strconv.Quote(d.call.Name), strconv.Quote(d.session.dir))
	return fmt.Sprintf("%016x", d.gate.masker.Hash(strings.Join(fields, "\n")))
}
