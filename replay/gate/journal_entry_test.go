package gate_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/replay/gate"
	"github.com/tracegate/tracegate/replay/journal"
)

func TestJournal_MasksSecrets(t *testing.T) {
	const body = "u8Qz3LmX0pVt7RkWc2YbN5eHs9DfJ4aGi6To"
	token, log := "ghp_"+body, newJournal(t)
	s := newSession(t, gate.Config{Journal: log, JournalAll: true})
	stream := atif.NewStream(s.Observe)
	stream.Step(atif.Turn{Speaker: atif.User})
	stream.Message(atif.Text(strings.Repeat("so ", 160) + token))
	for _, arguments := range []string{
		`{"text": "first line\n` + token + `"}`,
		`{"text": "ghp\u005f` + body + `"}`,
		`{"login": {"password": "` + body + `"}}`,
		`{"` + token + `": true}`,
		`"{\"text\": \"\\t` + token + `\"}"`,
		`{"text": "` + strings.Repeat("x", 16<<10-30) + " " + token + `"}`,
	} {
		if d := s.Decide(t.Context(), newCall(t, "note", arguments)); d.ID == 0 {
			t.Fatalf("%.40s was not journalled: %v", arguments, d.Err)
		}
	}
	content, err := os.ReadFile(log.Path)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(content)) {
		if strings.Contains(line, body[:8]) {
			t.Errorf("the secret is in %.200s", line)
		}
	}
}

func TestJournal_WriteErrorRaisesVerdictToAsk(t *testing.T) {
	s := newSession(t, gate.Config{Journal: &journal.Journal{Path: t.TempDir()}})
	for _, test := range []struct {
		command   string
		want      gate.Verdict
		wantCheck string
	}{{"ls", gate.Allow, ""}, {"low x", gate.Ask, "gate.failure"}, {"high x", gate.Block, "test.high"}} {
		t.Run(test.command, func(t *testing.T) {
			d := s.Decide(t.Context(), newShellCall(test.command))
			assertDecision(t, d, test.want, test.wantCheck)
			if wantErr := test.want != gate.Allow; (d.Err != nil) != wantErr {
				t.Errorf("Err = %v, want an error: %v", d.Err, wantErr)
			}
		})
	}
}

func TestResolve_JournalsApproval(t *testing.T) {
	log := newJournal(t)
	d := newSession(t, gate.Config{Journal: log}).Decide(t.Context(), newShellCall("medium x"))
	d.Resolve(true, "approved by a person")
	answer, err := log.FindEntry(2)
	if err != nil {
		t.Fatal(err)
	}
	assertDecision(t, d, gate.Allow, "test.medium")
	if answer.ResolvesID != d.ID || answer.Verdict != "allow" {
		t.Errorf("entry = %+v, want an allow that resolves entry %d", answer, d.ID)
	}
}

func TestAllowance_AppliesImmediatelyUntilExpiry(t *testing.T) {
	log, store := newJournal(t), journal.AllowanceStore(filepath.Join(t.TempDir(), "allowances.json"))
	s := newSession(t, gate.Config{Journal: log, Allowances: store})
	entry, err := log.FindEntry(s.Decide(t.Context(), newShellCall("high x")).ID)
	if err != nil {
		t.Fatal(err)
	}
	allowance, err := gate.NewAllowance(entry, time.Now())
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		name string
		ttl  time.Duration
		want gate.Verdict
	}{{"valid", time.Hour, gate.Allow}, {"expired", -time.Second, gate.Block}} {
		t.Run(test.name, func(t *testing.T) {
			allowance.ExpiresAt = journal.NewUnixTime(time.Now().Add(test.ttl))
			if err := store.Update(0, func([]journal.Allowance) []journal.Allowance { return []journal.Allowance{allowance} }); err != nil {
				t.Fatal(err)
			}
			assertDecision(t, s.Decide(t.Context(), newShellCall("high x")), test.want, "test.high")
		})
	}
}

// Stored allowances identify a call by this hash, so it must not change.
func TestFingerprint_IsStable(t *testing.T) {
	d := newSession(t, gate.Config{}).Decide(t.Context(), newShellCall("high x"))
	if got, want := d.BuildJournalEntry().Fingerprint, "76bd31784cb3d26f"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
