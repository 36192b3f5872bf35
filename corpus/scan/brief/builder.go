package brief

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/corpus/harbor"
	"github.com/tracegate/tracegate/corpus/scan/internal/sortedset"
	"github.com/tracegate/tracegate/detectors"
)

// A Builder collects Harbor records and trace results, in any order, and stores under 1 KB for each
// trial. The zero value is empty. It is not safe for concurrent use.
type Builder struct {
	jobsByDir map[string]*job
}

// A TraceResult is the part of a scanned trace that a brief uses.
type TraceResult struct {
	Task       string
	Agent      string
	Model      string
	ErrorType  string
	Reward     *float64
	StepModels []string // the models that produced its steps
	Packs      []string
	Usage      atif.TokenUsage
	Report     *detectors.Report
	Dismissed  []string // the ids of findings that a reviewer marked as false
}

type job struct {
	record       harbor.JobRecord
	hasRecord    bool
	packs        []string
	trialsByName map[string]*trial
}

// AddRecord adds the metadata of a job or a trial.
func (b *Builder) AddRecord(record *harbor.Record) {
	switch {
	case record.Job != nil:
		j := b.ensureJob(record.Dir)
		j.record, j.hasRecord = *record.Job, true
	case record.Trial != nil:
		_, t := b.ensureTrial(record.Dir)
		t.record, t.hasRecord = *record.Trial, true
	}
}

// AddTrace adds the result of the trace at tracePath to the trial in trialDir. A nil result means
// that the trace is unreadable.
func (b *Builder) AddTrace(trialDir, tracePath string, result *TraceResult) {
	j, t := b.ensureTrial(trialDir)
	t.tracePath = cmp.Or(t.tracePath, tracePath)
	if result == nil {
		t.hasUnreadableTrace = true
		return
	}
	j.packs = sortedset.Add(j.packs, result.Packs...)
	t.addTraceResult(result)
}

// Build returns a brief for each job, sorted by directory.
func (b *Builder) Build(options Options) (briefs []*Brief) {
	for _, dir := range slices.Sorted(maps.Keys(b.jobsByDir)) {
		if j := b.jobsByDir[dir]; j.hasRecord || options.IncludeNonJobDirs {
			briefs = append(briefs, j.buildBrief(dir, options))
		}
	}
	return briefs
}

// ensureJob returns the job in dir, which it creates if necessary.
func (b *Builder) ensureJob(dir string) *job {
	if b.jobsByDir == nil {
		b.jobsByDir = map[string]*job{}
	}
	dir = filepath.Clean(dir)
	if b.jobsByDir[dir] == nil {
		b.jobsByDir[dir] = &job{trialsByName: map[string]*trial{}}
	}
	return b.jobsByDir[dir]
}

// ensureTrial returns the trial in dir and its job, which it creates if necessary.
func (b *Builder) ensureTrial(dir string) (*job, *trial) {
	j, name := b.ensureJob(filepath.Join(dir, "..")), filepath.Base(dir)
	if j.trialsByName[name] == nil {
		j.trialsByName[name] = &trial{dirName: name}
	}
	return j, j.trialsByName[name]
}

// finalizeTrials completes each trial from its traces, and returns the trials sorted by name.
func (j *job) finalizeTrials() (trials []*trial) {
	for _, name := range slices.Sorted(maps.Keys(j.trialsByName)) {
		t := j.trialsByName[name]
		t.fillFromTraces()
		trials = append(trials, t)
	}
	return trials
}

// dropSupersededTrials returns a copy of trials, which are sorted by name, with only the last attempt
// of each trial that was retried.
func dropSupersededTrials(trials []*trial) []*trial {
	lastAttempts := map[string]*trial{}
	for _, t := range trials {
		original := harbor.TrimRetrySuffix(t.dirName)
		if previous := lastAttempts[original]; previous == nil || t.supersedes(previous) {
			lastAttempts[original] = t
		}
	}
	return slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool { return lastAttempts[harbor.TrimRetrySuffix(t.dirName)] != t })
}
