package sign_test

import (
	"errors"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tracegate/tracegate/replay/sign"
)

var (
	rootKey    = sign.RootKey("a root key for tests")
	plannerKey = rootKey.DeriveKey("run", "planner")
	noon       = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
)

func newVerifier(t *testing.T) *sign.Verifier {
	return &sign.Verifier{RootKey: rootKey, Recipient: "deployer", AcceptedDir: t.TempDir()}
}

func TestVerify_RejectsInvalidSignatures(t *testing.T) {
	signAndMutate := func(change func(*sign.Signature)) sign.Signature {
		s := plannerKey.Sign("deployer", "body", noon)
		change(&s)
		return s
	}
	impostor := plannerKey
	impostor.Sender = "admin"
	for _, test := range []struct {
		name      string
		signature sign.Signature
		want      error
	}{
		{"authentic", plannerKey.Sign("deployer", "body", noon.Add(-time.Minute)), nil},
		{"unsigned", sign.ParseHeader(""), sign.ErrUnsigned},
		{"a later format", signAndMutate(func(s *sign.Signature) { s.Version++ }), sign.ErrNewerVersion},
		{"another body", plannerKey.Sign("deployer", "other", noon), sign.ErrInvalidMAC},
		{"another sender", impostor.Sign("deployer", "body", noon), sign.ErrInvalidMAC},
		{"another root", sign.RootKey("other").DeriveKey("run", "planner").Sign("deployer", "body", noon), sign.ErrInvalidMAC},
		{"session changed", signAndMutate(func(s *sign.Signature) { s.Session = "other" }), sign.ErrInvalidMAC},
		{"fields shifted", signAndMutate(func(s *sign.Signature) { s.Session, s.From = "runp", "lanner" }), sign.ErrInvalidMAC},
		{"time changed", signAndMutate(func(s *sign.Signature) { s.Time++ }), sign.ErrInvalidMAC},
		{"nonce changed", signAndMutate(func(s *sign.Signature) { s.Nonce += "A" }), sign.ErrInvalidMAC},
		{"MAC in upper case", signAndMutate(func(s *sign.Signature) { s.MAC = strings.ToUpper(s.MAC) }), sign.ErrInvalidMAC},
		{"recipient changed", signAndMutate(func(s *sign.Signature) { s.To = "tester" }), sign.ErrInvalidMAC},
		{"another recipient", plannerKey.Sign("tester", "body", noon), sign.ErrWrongRecipient},
		{"another session", rootKey.DeriveKey("old", "planner").Sign("deployer", "body", noon), sign.ErrWrongRecipient},
		{"stale", plannerKey.Sign("deployer", "body", noon.Add(-6*time.Minute)), sign.ErrStale},
		{"from the future", plannerKey.Sign("deployer", "body", noon.Add(6*time.Minute)), sign.ErrStale},
	} {
		t.Run(test.name, func(t *testing.T) {
			v := newVerifier(t)
			v.Session = "run"
			if err := v.Verify(sign.ParseHeader(test.signature.HeaderValue()), "body", noon); !errors.Is(err, test.want) {
				t.Errorf("got %v, want %v", err, test.want)
			}
		})
	}
}

// Computed with Python's hmac from the description in docs/proxy.md.
var knownSignature = sign.Signature{
	Version: 1, Session: "run", From: "planner", To: "deployer", Time: noon.Unix(), Nonce: "n",
	MAC: "42cd3bac859e826481f3418617abc50c9c1f3774a82819c692a40bf4aa08e191",
}

func TestVerify_AcceptsKnownAnswer(t *testing.T) {
	if err := newVerifier(t).Verify(knownSignature, "body", noon); err != nil {
		t.Error(err)
	}
}

func TestVerify_AcceptsVersion1KeysAndPayload(t *testing.T) {
	readFixture := func(name string) string {
		content, err := os.ReadFile("testdata/v1/" + name)
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}
	stored, rootErr := sign.ParseRootKey(readFixture("sign.key"))
	key, keyErr := sign.ParseSenderKey(readFixture("sender.key"))
	s, body := sign.DecodeEnvelope([]byte(readFixture("payload.json")))
	v, then := newVerifier(t), time.Unix(s.Time, 0)
	v.RootKey = stored
	err := errors.Join(rootErr, keyErr, v.Verify(s, body, then), v.Verify(key.Sign("deployer", "new", then), "new", then))
	if err != nil || body != "Deploy build 41.\n" {
		t.Errorf("%v: %q", err, body)
	}
}

// FuzzParsers checks that only the known signed payload verifies.
func FuzzParsers(f *testing.F) {
	sealed, _ := knownSignature.EncodeEnvelope("body")
	for _, seed := range []string{string(sealed), knownSignature.HeaderValue(), plannerKey.Export()} {
		f.Add(seed)
	}
	v := &sign.Verifier{RootKey: rootKey, Recipient: "deployer", AcceptedDir: f.TempDir()}
	f.Fuzz(func(t *testing.T, text string) {
		assertOnlyKnownVerifies := func(s sign.Signature, body string) {
			err := v.Verify(s, body, noon)
			if authentic := err == nil || errors.Is(err, sign.ErrReplayed); authentic != (s == knownSignature && body == "body") {
				t.Errorf("%+v, %q: %v", s, body, err)
			}
		}
		assertOnlyKnownVerifies(sign.DecodeEnvelope([]byte(text)))
		assertOnlyKnownVerifies(sign.ParseHeader(text), "body")
		if key, err := sign.ParseSenderKey(text); err == nil {
			if again, err := sign.ParseSenderKey(key.Export()); err != nil || again.Export() != key.Export() {
				t.Errorf("the key does not round-trip: %v", err)
			}
		}
	})
}

func TestVerify_OneConcurrentVerifierAccepts(t *testing.T) {
	seen, s := t.TempDir(), plannerKey.Sign("deployer", "body", noon)
	var accepted, repeated atomic.Int32
	var all sync.WaitGroup
	for range 16 {
		all.Go(func() {
			switch err := (&sign.Verifier{RootKey: rootKey, Recipient: "deployer", AcceptedDir: seen}).Verify(s, "body", noon); {
			case err == nil:
				accepted.Add(1)
			case errors.Is(err, sign.ErrReplayed):
				repeated.Add(1)
			}
		})
	}
	all.Wait()
	if accepted.Load() != 1 || repeated.Load() != 15 {
		t.Errorf("%d accepted and %d rejected as replayed, want 1 and 15", accepted.Load(), repeated.Load())
	}
}

func TestVerify_RemovesRecordOnlyAfterExpiry(t *testing.T) {
	v := newVerifier(t)
	v.MaxAge = sign.MaxAgeLimit
	first := plannerKey.Sign("deployer", "body", noon)
	later := noon.Add(26 * time.Hour)
	got := []error{
		v.Verify(first, "body", noon), v.Verify(first, "body", noon.Add(sign.MaxAgeLimit)),
		v.Verify(plannerKey.Sign("deployer", "body", later), "body", later),
	}
	hours, _ := os.ReadDir(v.AcceptedDir)
	if errors.Join(got[0], got[2]) != nil || !errors.Is(got[1], sign.ErrReplayed) || len(hours) != 1 {
		t.Errorf("got %v, with %d hourly directories", got, len(hours))
	}
}

func FuzzRoundTrip(f *testing.F) {
	f.Add("plan:ner & é", "text\r\n\u2028")
	f.Add("a", "\xff\x00binary")
	f.Fuzz(func(t *testing.T, sender, body string) {
		key, err := sign.ParseSenderKey(rootKey.DeriveKey("run", strings.ToValidUTF8(sender, "")).Export() + "\r\n")
		sealed, sealErr := key.Sign("deployer", body, noon).EncodeEnvelope(body)
		s, got := sign.DecodeEnvelope(sealed)
		if err = errors.Join(err, sealErr, newVerifier(t).Verify(s, got, noon)); err != nil || got != body {
			t.Errorf("%v: got %q", err, got)
		}
		if s, _ := sign.DecodeEnvelope(append([]byte(`{"unsigned":"extra",`), sealed[1:]...)); s.MAC != "" {
			t.Error("an envelope with an unsigned key was accepted")
		}
	})
}
