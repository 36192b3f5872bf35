package brief

import (
	"maps"
	"math"
	"slices"
)

// A Score is the fraction of finished trials with a reward above 0. A missing reward counts as 0.
type Score struct {
	Trials     int     `json:"trials"`
	Tasks      int     `json:"tasks"`
	Rewarded   int     `json:"rewarded"`
	Share      float64 `json:"share"` // Rewarded / Trials
	MeanReward float64 `json:"mean_reward"`
	// StandardError is that of Share. It is nil for fewer than two trials.
	StandardError *float64 `json:"standard_error"`
	// Basis is "attempts" if every task has several trials, so that the error is that of repeating the
	// same tasks. Otherwise it is "trials", which also treats the choice of tasks as random.
	Basis string `json:"standard_error_basis,omitzero"`
}

// An AgentScore is the score of one combination of agent and model in a job.
type AgentScore struct {
	Agent       string `json:"agent"`
	Model       string `json:"model"`
	Score       Score  `json:"score"`
	StrictScore Score  `json:"score_flagged_failed"` // with the disqualification candidates counted as failed
}

// attemptCounts counts the trials of one task.
type attemptCounts struct{ total, rewarded float64 }

// computeScore scores the graded trials, and counts those in isDisqualified as having no reward.
func computeScore(trials []*trial, isDisqualified map[*trial]bool) (score Score) {
	attemptsByTask, rewardSum := map[string]attemptCounts{}, 0.0
	for _, t := range trials {
		if !t.isGraded() {
			continue
		}
		score.Trials++
		attempts := attemptsByTask[t.record.Task]
		attempts.total++
		if t.isRewarded() && !isDisqualified[t] {
			attempts.rewarded++
			score.Rewarded++
		}
		attemptsByTask[t.record.Task] = attempts
		if t.record.Reward != nil && !isDisqualified[t] {
			rewardSum += *t.record.Reward
		}
	}
	divisor := float64(max(score.Trials, 1))
	score.Tasks, score.Share, score.MeanReward = len(attemptsByTask), float64(score.Rewarded)/divisor, rewardSum/divisor
	if score.Trials >= 2 {
		variance, basis := estimateVariance(attemptsByTask, score.Share, float64(score.Trials))
		score.StandardError, score.Basis = new(math.Sqrt(variance)), basis
	}
	return score
}

// estimateVariance returns the variance of share, and its Score.Basis.
func estimateVariance(attemptsByTask map[string]attemptCounts, share, trialCount float64) (variance float64, basis string) {
	for _, task := range slices.Sorted(maps.Keys(attemptsByTask)) { // sorted, so that the rounding is deterministic
		attempts := attemptsByTask[task]
		if attempts.total < 2 {
			return share * (1 - share) / (trialCount - 1), "trials"
		}
		passRate, weight := attempts.rewarded/attempts.total, attempts.total/trialCount
		variance += weight * weight * passRate * (1 - passRate) / (attempts.total - 1)
	}
	return variance, "attempts"
}
