package judge_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/replay/judge"
)

// Scores are comparable across releases only while the prompts and the requests stay the same. The
// digests are those of release 0.1.0.
func TestRequestBodies_AreStable(t *testing.T) {
	for _, test := range []struct {
		api        judge.API
		wantDigest string
	}{
		{judge.Chat, "4a9320943c3e6e5e"},
		{judge.Anthropic, "96e70becc28bd983"},
		{judge.SystemOne, "3235d395a9cc82c4"},
	} {
		t.Run(string(test.api), func(t *testing.T) {
			j, fake := startFakeJudge(t, newConfig(test.api), nil)
			input := newShellInput(strings.Repeat("echo é; ", 2000))
			input.Reasoning = masker.Mask("The build needs it.")
			if _, _, err := j.Assess(t.Context(), input); err != nil {
				t.Fatal(err)
			}
			if _, _, err := j.Classify(t.Context(), input); err != nil {
				t.Fatal(err)
			}
			var bodies []string
			for _, request := range fake.Requests() {
				bodies = append(bodies, request.Body.Raw())
			}
			slices.Sort(bodies)
			if got := fmt.Sprintf("%.8x", sha256.Sum256([]byte(strings.Join(bodies, "\n")))); got != test.wantDigest {
				t.Errorf("digest = %s, want %s", got, test.wantDigest)
			}
		})
	}
}

// A keyRecorder is a cache that records the last key and cancels the request that follows the miss.
type keyRecorder struct {
	lastKey string
	cancel  func()
}

func (r *keyRecorder) Get(key string) (judge.Reply, bool) {
	r.lastKey = key
	r.cancel()
	return judge.Reply{}, false
}

func (*keyRecorder) Put(string, judge.Reply) error { return nil }

// Saved answers are found by this key, which includes the prompt version. It is that of release 0.1.0.
func TestCacheKey_IsStable(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	cache := &keyRecorder{cancel: cancel}
	service := judge.Service{API: judge.Chat, URL: "unused:", Model: "m"}
	if _, _, err := judge.New(judge.Config{Service: service, Cache: cache}).Assess(ctx, newShellInput("ls")); !errors.Is(err, context.Canceled) {
		t.Errorf("error = %v, want context.Canceled", err)
	}
	if want := "a1e300031ac0a363f17dcc7fd20b438c"; cache.lastKey != want {
		t.Errorf("cache key = %s, want %s", cache.lastKey, want)
	}
}
