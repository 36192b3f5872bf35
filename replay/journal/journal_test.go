package journal_test

import (
	"context"
	"encoding/json/v2"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tracegate/tracegate/detectors/secrets"
	"github.com/tracegate/tracegate/replay/journal"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newJournal(t *testing.T) *journal.Journal {
	t.Helper()
	return &journal.Journal{Path: filepath.Join(t.TempDir(), "state", "calls.jsonl")}
}

func appendEntry(t *testing.T, j *journal.Journal, arguments string) {
	t.Helper()
	if err := j.Append(&journal.Entry{Verdict: "warn", Arguments: secrets.NewMasker(nil).Mask(arguments)}); err != nil {
		t.Error(err)
	}
}

func readIDs(j *journal.Journal) (ids []int64, corruptCount int) {
	for entry, err := range j.ReadEntries(0) {
		if errors.Is(err, journal.ErrCorruptEntry) {
			corruptCount++
		} else {
			ids = append(ids, must(entry, err).ID)
		}
	}
	return ids, corruptCount
}

func makeIDRange(last int64) (ids []int64) {
	for id := range last {
		ids = append(ids, id+1)
	}
	return ids
}

func TestAppend_ConcurrentWritersShareIDSequence(t *testing.T) {
	j := newJournal(t)
	var writers sync.WaitGroup
	for range 4 {
		// Each writer has its own mutex, as a separate process would.
		writer := &journal.Journal{Path: j.Path, MaxSegmentBytes: 2000}
		writers.Go(func() {
			for range 25 {
				appendEntry(t, writer, "a line\u2028that\nbreaks")
			}
		})
	}
	writers.Wait()
	if got, corruptCount := readIDs(j); !slices.Equal(got, makeIDRange(100)) || corruptCount > 0 {
		t.Errorf("ids %v, %d corrupt lines", got, corruptCount)
	}
	if entry := must(j.FindEntry(41)); entry.ID != 41 || entry.Arguments != "a line\u2028that\nbreaks" {
		t.Errorf("entry 41 is %+v", entry)
	}
	files := must(filepath.Glob(j.Path + "*"))
	if len(files) < 5 {
		t.Errorf("the journal was not rotated: %v", files)
	}
	for _, file := range append(files, filepath.Dir(j.Path)) {
		if mode := must(os.Stat(file)).Mode(); mode&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s has mode %v", file, mode)
		}
	}
}

func TestAppend_ContinuesAfterTruncatedLine(t *testing.T) {
	j := newJournal(t)
	appendEntry(t, j, string(slices.Repeat([]byte("long "), 5000)))
	isTruncated := append(must(os.ReadFile(j.Path)), `{"id":2,"time":18`...)
	must(0, os.WriteFile(j.Path, isTruncated, 0o600))
	appendEntry(t, j, "")
	if got, corruptCount := readIDs(j); !slices.Equal(got, makeIDRange(2)) || corruptCount != 1 {
		t.Errorf("ids %v, %d corrupt lines", got, corruptCount)
	}
}

func TestRetention_RemovesOldEntriesAndKeepsIDSequence(t *testing.T) {
	j := newJournal(t)
	j.Retention = 72 * time.Hour
	for _, age := range []time.Duration{100 * time.Hour, 30 * time.Hour, 0} {
		appendEntry(t, j, "")
		must(0, os.Chtimes(j.Path, time.Time{}, time.Now().Add(-age)))
	}
	if got, _ := readIDs(j); !slices.Equal(got, []int64{2, 3}) {
		t.Errorf("ids %v, want 2 and 3", got)
	}
	if _, err := j.FindEntry(1); !errors.Is(err, journal.ErrNoEntry) {
		t.Errorf("entry 1: %v", err)
	}
}

func TestFollow_YieldsEveryEntryAcrossRotations(t *testing.T) {
	now := time.Now()
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(now)) // rotation compares the clock with file modification times
		j := newJournal(t)
		j.MaxSegmentBytes = 1000
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		var writer sync.WaitGroup
		defer writer.Wait()
		writer.Go(func() {
			for range 60 {
				appendEntry(t, j, "")
				time.Sleep(200 * time.Microsecond)
			}
		})
		var got []int64
		for entry, err := range j.Follow(ctx, 0, time.Millisecond) {
			got = append(got, must(entry, err).ID)
			if entry.ID == 60 {
				break
			}
		}
		if !slices.Equal(got, makeIDRange(60)) {
			t.Errorf("ids %v", got)
		}
	})
}

func TestEntry_Version1RoundTrips(t *testing.T) {
	const path = "testdata/v1.jsonl"
	entry := must((&journal.Journal{Path: path}).FindEntry(7))
	if diff := cmp.Diff(string(must(os.ReadFile(path))), string(must(json.Marshal(entry)))+"\n"); diff != "" {
		t.Error(diff)
	}
}

func TestAllowances_Version1RoundTrips(t *testing.T) {
	stored, path := must(os.ReadFile("testdata/allowances-v1.json")), filepath.Join(t.TempDir(), "allowances.json")
	must(0, os.WriteFile(path, stored, 0o600))
	must(0, journal.AllowanceStore(path).Update(0, func(all []journal.Allowance) []journal.Allowance { return all }))
	if diff := cmp.Diff(string(stored), string(must(os.ReadFile(path)))); diff != "" {
		t.Error(diff)
	}
}

func FuzzAppendToArbitraryFile(f *testing.F) {
	f.Add([]byte("\uFEFF{\"id\": 4}\r\n\r\n"))
	f.Add(must(os.ReadFile("testdata/v1.jsonl"))[:100])
	f.Fuzz(func(t *testing.T, content []byte) {
		j := &journal.Journal{Path: filepath.Join(t.TempDir(), "calls.jsonl")}
		must(0, os.WriteFile(j.Path, content, 0o600))
		appendEntry(t, j, "last")
		var last *journal.StoredEntry
		for entry, err := range j.ReadEntries(0) {
			if err == nil {
				last = entry
			}
		}
		if last == nil || last.Arguments != "last" {
			t.Errorf("the last entry is %+v", last)
		}
	})
}
