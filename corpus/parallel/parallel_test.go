package parallel_test

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/tracegate/tracegate/atif/atiftest/seeded"
	"github.com/tracegate/tracegate/corpus/parallel"
)

func TestMap_PreservesOrderAndLimitsConcurrency(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		delays := rapid.SliceOf(rapid.IntRange(0, 50)).Draw(t, "delays")
		jobs := rapid.IntRange(1, 8).Draw(t, "jobs")
		var running, excessCount atomic.Int64
		var got []int
		err := parallel.Map(t.Context(), slices.Values(delays), jobs, func(_ context.Context, delay int) int {
			if running.Add(1) > int64(jobs) {
				excessCount.Add(1)
			}
			defer running.Add(-1)
			for range delay {
				runtime.Gosched()
			}
			return delay
		}, func(delay int) error {
			got = append(got, delay)
			return nil
		})
		if err != nil || excessCount.Load() > 0 || !slices.Equal(got, delays) {
			t.Errorf("got %v, error %v, %d times over the limit", got, err, excessCount.Load())
		}
	})
}

func TestMap_StopsOnErrorOrCancellation(t *testing.T) {
	infiniteItems := func(yield func(int) bool) {
		for yield(0) {
		}
	}
	identity := func(_ context.Context, n int) int { return n }
	errDiskFull := errors.New("disk full")
	if err := parallel.Map(t.Context(), infiniteItems, 0, identity, func(int) error { return errDiskFull }); !errors.Is(err, errDiskFull) {
		t.Errorf("after emit failed: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := parallel.Map(ctx, infiniteItems, 0, identity, func(int) error { cancel(); return nil }); !errors.Is(err, context.Canceled) {
		t.Errorf("after cancelling: %v", err)
	}
}
