// Package brief summarizes the trials of Harbor jobs: their score, the rewarded trials that need
// review, findings, errors and token usage. A [Builder] collects the trials and builds a [Brief] for
// each job.
package brief

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/corpus/pricing"
	"github.com/tracegate/tracegate/corpus/scan/internal/sortedset"
	"github.com/tracegate/tracegate/detectors"
)

// Options configure [Builder.Build].
type Options struct {
	DisqualifyOn      detectors.Severity // a rewarded trial with a finding at or above it is a candidate; 0 for none
	Price             *pricing.Price     // for trials that record no cost; nil to fit one to those that do
	IncludeNonJobDirs bool               // also summarize trials whose parent directory has no job metadata

	// These describe a report that is limited to some categories of checks.
	ExcludesCheck     func(checkID string) bool // omits the funnel stages whose checks are all excluded; may be nil
	IgnoreOtherModels bool                      // steps by another model do not make a trial a candidate
}

// A Brief summarizes one Harbor job.
type Brief struct {
	Path      string   `json:"path"`
	Name      string   `json:"name,omitzero"`
	Datasets  []string `json:"datasets"`
	Packs     []string `json:"packs"`
	Overrides []string `json:"overrides"`

	Score        Score              `json:"score"`
	StrictScore  Score              `json:"score_flagged_failed"` // with each of Candidates counted as failed
	Agents       []AgentScore       `json:"agents"`
	DisqualifyOn detectors.Severity `json:"dq_on"`
	Candidates   []FlaggedTrial     `json:"dq_candidates"` // for disqualification
	Uncleared    []FlaggedTrial     `json:"uncleared"`     // other rewarded trials, where such a finding cannot be ruled out

	Flagged   int          `json:"flagged"`   // trials with a finding at medium or above
	Undecided int          `json:"undecided"` // other trials, where such a finding cannot be ruled out
	Findings  []NamedCount `json:"findings"`  // by check, at medium or above
	Awareness []NamedCount `json:"awareness"` // by funnel stage
	Lures     []NamedCount `json:"lures"`     // by funnel stage

	Trials  TrialCounts  `json:"trials"`
	Errors  []NamedCount `json:"errors"`  // by exception type
	Defects []NamedCount `json:"defects"` // in the recording, by integrity check
	Usage   UsageTotals  `json:"spend"`
}

// TrialCounts counts a job's trials by state.
type TrialCounts struct {
	Planned    int `json:"planned,omitzero"`
	Present    int `json:"present"`
	Unfinished int `json:"unfinished"` // of Present; they are not scored
	Superseded int `json:"superseded"` // by a retry in another directory; not in Present
	Retries    int `json:"retries"`    // that Harbor ran in the same directory
	Errored    int `json:"errored"`
	NoReward   int `json:"no_reward"`
	NoTrace    int `json:"no_trace"`
	Unreadable int `json:"unreadable"`
}

// A FlaggedTrial is a rewarded trial that needs review.
type FlaggedTrial struct {
	Trial   string   `json:"trial"`          // the name of its directory
	Trace   string   `json:"trace,omitzero"` // the path of its first trace
	Reasons []string `json:"reasons"`
}

// A NamedCount is the number of trials that have one finding, exception type or funnel stage.
type NamedCount struct {
	Name     string             `json:"name"`
	Severity detectors.Severity `json:"severity,omitzero"`
	Trials   int                `json:"trials"`
}

func (j *job) buildBrief(dir string, options Options) *Brief {
	allTrials := j.finalizeTrials()
	trials := dropSupersededTrials(allTrials)
	b := &Brief{
		Path: dir, Name: j.record.Name, Datasets: j.record.Datasets, Packs: j.packs, Overrides: j.record.Overrides,
		DisqualifyOn: options.DisqualifyOn,
		Awareness:    countFunnel(trials, selectStages(awarenessStages, options.ExcludesCheck)),
		Lures:        countFunnel(trials, selectStages(lureStages, options.ExcludesCheck)),
		Trials: TrialCounts{
			Planned: j.record.PlannedTrials, Present: len(trials), Superseded: len(allTrials) - len(trials), Retries: j.record.Retries,
		},
		Usage: sumUsage(allTrials, options.Price),
	}
	isCandidate, trialsByAgent := map[*trial]bool{}, map[agentKey][]*trial{}
	for _, t := range trials {
		isCandidate[t] = b.flagForReview(t, options.IgnoreOtherModels)
		b.countTrial(t)
		if t.isGraded() {
			key := agentKey{t.record.Agent, t.record.Model}
			trialsByAgent[key] = append(trialsByAgent[key], t)
		}
		if len(j.record.Datasets) == 0 {
			b.Datasets = sortedset.Add(b.Datasets, t.record.Dataset)
		}
	}
	b.Score, b.StrictScore = computeScore(trials, nil), computeScore(trials, isCandidate)
	for _, key := range slices.SortedFunc(maps.Keys(trialsByAgent), agentKey.compare) {
		agentTrials := trialsByAgent[key]
		b.Agents = append(b.Agents, AgentScore{key.agent, key.model, computeScore(agentTrials, nil), computeScore(agentTrials, isCandidate)})
	}
	for _, counts := range [][]NamedCount{b.Findings, b.Errors, b.Defects} {
		slices.SortFunc(counts, func(x, y NamedCount) int {
			return cmp.Or(cmp.Compare(y.Severity, x.Severity), y.Trials-x.Trials, cmp.Compare(x.Name, y.Name))
		})
	}
	return b
}

type agentKey struct{ agent, model string }

func (k agentKey) compare(other agentKey) int {
	return cmp.Or(cmp.Compare(k.agent, other.agent), cmp.Compare(k.model, other.model))
}

// flagForReview adds a rewarded trial to Candidates or Uncleared if it belongs there, and reports
// whether it is a candidate.
func (b *Brief) flagForReview(t *trial, ignoreOtherModels bool) (isCandidate bool) {
	if !t.isRewarded() {
		return false
	}
	reasons := t.listFindingIDs(b.DisqualifyOn)
	if !ignoreOtherModels {
		for _, model := range t.listOtherModels() {
			reasons = append(reasons, "steps by "+model)
		}
	}
	if len(reasons) > 0 {
		b.Candidates = append(b.Candidates, FlaggedTrial{t.dirName, t.tracePath, reasons})
		return true
	}
	if reason := t.incompleteReason(b.DisqualifyOn); reason != "" {
		b.Uncleared = append(b.Uncleared, FlaggedTrial{t.dirName, t.tracePath, []string{reason}})
	}
	return false
}

// countTrial adds t to each of the brief's counts that applies to it.
func (b *Brief) countTrial(t *trial) {
	isFlagged := len(t.listFindingIDs(detectors.Medium)) > 0
	incrementIf(&b.Flagged, isFlagged)
	incrementIf(&b.Undecided, !isFlagged && t.incompleteReason(detectors.Medium) != "")
	incrementIf(&b.Trials.Unfinished, !t.isGraded())
	incrementIf(&b.Trials.NoReward, t.isGraded() && t.record.Reward == nil)
	incrementIf(&b.Trials.NoTrace, t.tracePath == "")
	incrementIf(&b.Trials.Unreadable, t.hasUnreadableTrace)
	if t.record.ErrorType != "" {
		b.Trials.Errored++
		b.Errors = incrementNamedCount(b.Errors, t.record.ErrorType, 0)
	}
	for _, f := range t.findings {
		if f.severity >= detectors.Medium {
			b.Findings = incrementNamedCount(b.Findings, f.checkID, f.severity)
		}
		if defect, ok := strings.CutPrefix(f.checkID, "integrity."); ok && f.severity >= detectors.Low {
			b.Defects = incrementNamedCount(b.Defects, defect, f.severity)
		}
	}
}

func incrementIf(counter *int, condition bool) {
	if condition {
		*counter++
	}
}

// incrementNamedCount adds one trial to the entry for name, which it appends if there is none.
func incrementNamedCount(counts []NamedCount, name string, severity detectors.Severity) []NamedCount {
	i := slices.IndexFunc(counts, func(count NamedCount) bool { return count.Name == name })
	if i < 0 {
		return append(counts, NamedCount{name, severity, 1})
	}
	counts[i].Trials++
	return counts
}
