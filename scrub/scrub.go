// Package scrub writes copies of files in which secrets and personal data are masked and nothing else has
// changed.
//
// A run reads its files twice. Pass 1 learns every value that some rule recognizes, in any file. Pass 2
// masks those values everywhere by splicing masks into the original bytes, and verifies each changed record
// before the copy is renamed into place.
//
//	files, err := scrub.List(corpus.Selection{Paths: paths})
//	report, err := scrub.Run(ctx, files, scrub.Options{Masker: masker, Out: "clean"})
package scrub

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"

	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/corpus/parallel"
	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets"
	"github.com/tracegate/tracegate/detectors/secrets/longtail"
)

// Options configure what a run masks and where it writes. Only Masker is required.
type Options struct {
	Masker *secrets.Masker

	// Out is the output directory. If it is empty, the run only reports.
	Out string

	Redact  []string // values to mask in any letter case
	Allow   []string // values to leave unmasked
	Environ []string // NAME=value pairs, whose secrets are masked wherever they occur

	// Fingerprints is Report.Fingerprints of earlier runs under the same key. Their values are masked even if
	// no rule finds them in this run's inputs.
	Fingerprints []secrets.Fingerprint

	NoPII             bool // leave personal data unmasked
	DropMedia         bool // replace images and audio with text, and omit their files
	RecordOccurrences bool // record each Occurrence of a value

	Jobs        int // the number of workers; 0 for one per CPU
	Limits      rawjson.Limits
	MaxUnpacked int64 // bytes per archive; 0 for archive.DefaultMaxBytes

	// Progress, if set, is called after each pass over a file. total is twice the number of files.
	Progress func(done, total int)
}

// A scrubber holds the state that all files of one run share.
type scrubber struct {
	options       Options
	finder        secrets.Finder
	fingerprints  *secrets.FingerprintIndex
	allowedValues map[string]bool // in lower case
	findingCache  *findingCache

	keyCaches *sync.Pool // of keyCache; valid for one pass
	learner   secrets.Learner
	known     *secrets.Known      // nil during pass 1
	blobs     map[string]blobInfo // by original digest

	activeFiles           atomic.Int32
	doneSteps, totalSteps int
}

// Run scrubs files, which List or the caller built. A file that cannot be read or verified has an error in
// its Result and no copy, and does not stop the others. Run itself returns an error if the options are
// invalid, the disk is full or ctx ends; the copies written until then are complete.
func Run(ctx context.Context, files []File, options Options) (*Report, error) {
	s, err := newScrubber(options)
	if err != nil {
		return nil, err
	}
	if err := validateOutputDir(files, options.Out); err != nil {
		return nil, err
	}
	jobs := make([]*fileJob, len(files))
	for i, file := range files {
		jobs[i] = &fileJob{file: file, scrubber: s}
	}
	s.totalSteps = 2 * len(jobs)
	if err := errors.Join(s.learnFromScanOnlyFiles(ctx, files), s.runPass(ctx, jobs, (*fileJob).collectSecrets, nil)); err != nil {
		return nil, err
	}
	s.finishLearning()
	s.rehashBlobs(ctx, jobs)
	if err := s.assignOutputNames(jobs); err != nil {
		return nil, err
	}
	if options.Out != "" {
		if err := os.MkdirAll(options.Out, 0o755); err != nil {
			return nil, fmt.Errorf("cannot create the output directory: %w", err)
		}
	}
	report := &Report{Fingerprints: s.fingerprints.ListWithKnown(s.known)}
	var runStats redactionStats
	err = s.runPass(ctx, jobs, (*fileJob).writeCopy, func(job *fileJob) error {
		if errors.Is(job.file.Err, syscall.ENOSPC) {
			return fmt.Errorf("%s: the disk is full; free some space or choose another output directory", options.Out)
		}
		report.Files = append(report.Files, job.buildResult())
		if job.file.Err == nil {
			runStats.mergeFile(&job.stats)
		}
		*job = fileJob{} // release its memory
		return nil
	})
	report.Values = runStats.listValues()
	return report, err
}

// newScrubber returns a scrubber that has learned options.Redact and the secrets in options.Environ.
func newScrubber(options Options) (*scrubber, error) {
	if options.Jobs <= 0 {
		options.Jobs = runtime.GOMAXPROCS(0)
	}
	s := &scrubber{
		options:       options,
		finder:        secrets.Finder{Personal: !options.NoPII, Media: true, LongTail: longtail.Find},
		fingerprints:  secrets.NewFingerprintIndex(options.Masker, options.Fingerprints),
		allowedValues: map[string]bool{},
		findingCache:  newFindingCache(),
		keyCaches:     newKeyCachePool(),
	}
	if len(options.Fingerprints) > 0 {
		s.finder.Fingerprints = s.fingerprints
	}
	for _, value := range options.Allow {
		s.allowedValues[strings.ToLower(value)] = true
	}
	for i, value := range options.Redact {
		if len(strings.TrimSpace(value)) < match.MinKeywordLen {
			return nil, fmt.Errorf("value %d to redact is shorter than %d characters and would match unrelated text; give a longer one", i+1, match.MinKeywordLen)
		}
		s.learner.Redact(value)
	}
	for _, variable := range options.Environ {
		name, value, _ := strings.Cut(variable, "=")
		findings := append(s.finder.Find(value), s.finder.FindInField(secrets.ParseField("", name), value)...)
		s.learnValues(value, s.removeAllowed(value, secrets.Merge(findings)))
	}
	return s, nil
}

// runPass calls process concurrently for each job that has a copy, and then onDone, which may be nil, for
// every job in order.
func (s *scrubber) runPass(ctx context.Context, jobs []*fileJob, process func(*fileJob, context.Context), onDone func(*fileJob) error) error {
	return parallel.Map(ctx, slices.Values(jobs), s.options.Jobs, func(ctx context.Context, job *fileJob) *fileJob {
		if job.file.HasCopy() {
			s.activeFiles.Add(1)
			defer s.activeFiles.Add(-1)
			process(job, ctx)
		}
		return job
	}, func(job *fileJob) error {
		s.doneSteps++
		if s.options.Progress != nil {
			s.options.Progress(s.doneSteps, s.totalSteps)
		}
		if onDone == nil {
			return nil
		}
		return onDone(job)
	})
}

// isLearning reports whether the run is in pass 1.
func (s *scrubber) isLearning() bool { return s.known == nil }

// finishLearning ends pass 1.
func (s *scrubber) finishLearning() { s.known, s.keyCaches = s.learner.Known(), newKeyCachePool() }

// learnFromScanOnlyFiles runs pass 1 on the ScanOnly files. It ignores their errors, because they have no copy.
func (s *scrubber) learnFromScanOnlyFiles(ctx context.Context, files []File) error {
	scanOnly := slices.DeleteFunc(slices.Clone(files), func(file File) bool { return !file.ScanOnly })
	return parallel.Map(ctx, slices.Values(scanOnly), s.options.Jobs, func(ctx context.Context, file File) struct{} {
		(&fileJob{file: File{Path: file.Path, Name: file.Name}, scrubber: s}).collectSecrets(ctx)
		return struct{}{}
	}, func(struct{}) error { return nil })
}

// countWorkersPerFile divides the workers among the files that are being read.
func (s *scrubber) countWorkersPerFile() int {
	const maxWorkers = 8 // one goroutine builds the batches, so more workers would only use memory
	fileCount := max(int(s.activeFiles.Load()), 1)
	return min((s.options.Jobs+fileCount-1)/fileCount, maxWorkers)
}
