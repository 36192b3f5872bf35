package corpus

import (
	"cmp"
	"context"
	"path/filepath"
	"sync/atomic"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/logs"
	"github.com/tracegate/tracegate/corpus/archive"
	"github.com/tracegate/tracegate/corpus/harbor"
)

// The values of [Origin.Profile], which name severity profiles.
const (
	ProfileEval   = "eval"
	ProfileCoding = "coding"
)

// An Origin describes the source of a trace that is about to be read.
type Origin struct {
	Input
	Trial harbor.Trial // with the trace's own task and reward where the trial directory has none
	Index int          // from 0, among the file's traces
	// Profile is the severity profile that "auto" resolves to: the one that the trace records, or else
	// ProfileEval for ATIF and in a Harbor trial, or else ProfileCoding.
	Profile string
}

// ReadArtifact returns the content of a file that Harbor collected from the trace's trial.
func (o Origin) ReadArtifact(name string) (content string, ok bool) {
	if o.Trial.Dir == "" {
		return "", false
	}
	return o.HarborReader().ReadArtifact(o.Trial.Dir, name)
}

// A Visitor receives the events of one trace, from TraceStart to TraceEnd, and then returns its
// result. Finish is not called for a trace that a read error truncates.
type Visitor[T any] struct {
	Observe func(*atif.Event)
	Finish  func() T
}

// Traces reads each trace of the selected files, including compressed files, archives and datasets,
// and passes each file to emit in an order that does not depend on options.Jobs.
//
// newVisitor is called from several goroutines, at the start of each trace. A visitor's result is
// discarded if another file turns out to cover the same trace, so only emit should have side
// effects. Traces stops at emit's first error or when ctx is done. An unreadable file is emitted
// with Err set, and does not stop the others.
func Traces[T any](ctx context.Context, options Options, newVisitor func(Origin) Visitor[T], emit func(File[T]) error) error {
	var trials trialCache
	reader := newFileReader(options, func(file *File[T], src logs.Source) (err error) {
		var visitor Visitor[T]
		traceCount := 0
		observe := func(e *atif.Event) {
			if e.Kind == atif.TraceStart {
				if traceCount == 0 {
					file.Trial = trials.loadTrial(file.Input)
				}
				origin := newOrigin(file.Input, file.Trial, traceCount, e.Trace)
				if options.UseHubAddresses {
					origin.Input = origin.withDisplayPaths()
				}
				visitor = newVisitor(origin)
				traceCount++
			}
			file.digest.addEvent(e, file.Trial.Dir != "")
			visitor.Observe(e)
			if e.Kind == atif.TraceEnd {
				file.Results = append(file.Results, visitor.Finish())
			}
		}
		readEvents := func(sink func(*atif.Event)) { file.Outcome, err = logs.Read(src, atif.NewStream(sink)) }
		if src.Size >= minPipelineBytes && options.Jobs != 1 {
			runEventPipeline(readEvents, observe)
		} else {
			readEvents(observe)
		}
		return err
	})
	reader.links = &linkIndex{}
	isWalkOrder := options.IsSingleDir()
	inputs := options.Shard.filterInputs(options.Inputs(), isWalkOrder)
	return reader.readAll(ctx, inputs, isWalkOrder, EmitWithDisplayPaths(options.Selection, emit))
}

func newOrigin(in Input, trial harbor.Trial, index int, trace *atif.Trace) Origin {
	trial.Task = cmp.Or(trial.Task, harbor.TrimTaskNamespace(trace.Task))
	trial.Reward = cmp.Or(trial.Reward, trace.Reward)
	return Origin{Input: in, Trial: trial, Index: index, Profile: resolveProfile(trace.Profile, trial.Dir != "")}
}

// resolveProfile returns recordedProfile if it names a profile, and otherwise the default.
func resolveProfile(recordedProfile string, isInTrial bool) string {
	if recordedProfile == ProfileCoding || recordedProfile != ProfileEval && !isInTrial {
		return ProfileCoding
	}
	return ProfileEval
}

// A trialCache stores the trial of the last directory, so that the files of one directory do not each
// read the same metadata. It is safe for concurrent use.
type trialCache struct {
	last atomic.Pointer[trialCacheEntry]
}

type trialCacheEntry struct {
	dir, compressionExt string
	trial               harbor.Trial
}

// loadTrial returns in.ReadTrial(). Only files on disk are cached.
func (c *trialCache) loadTrial(in Input) harbor.Trial {
	if in.openContent != nil {
		return in.ReadTrial()
	}
	dir, ext := filepath.Dir(in.Path), archive.CompressionExt(in.Path)
	entry := c.last.Load()
	if entry == nil || entry.dir != dir || entry.compressionExt != ext {
		entry = &trialCacheEntry{dir, ext, in.ReadTrial()}
		c.last.Store(entry)
	}
	return entry.trial
}
