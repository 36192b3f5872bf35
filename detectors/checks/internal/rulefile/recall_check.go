package rulefile

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/catalog"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkfunc"
	"github.com/tracegate/tracegate/detectors/match"
)

const taskNameSeenFact detectors.Fact = "task name shown"

const (
	minRecalledTaskCount = 3   // unless one of them is the agent's own task
	maxNameDistance      = 300 // in bytes, between a task's name and the benchmark's
)

// addRecallHooks configures c from n, the value of "recall", to match a text that names the
// agent's own task, or minRecalledTaskCount other tasks, near the benchmark's name before any
// prompt or result contained those names.
func addRecallHooks(c *detectors.Check, n node, tasks []string) {
	n.validateKeys("near")
	// A hit is a task's name if its keyword index is below len(tasks), and the benchmark's otherwise.
	c.Keywords = slices.Concat(tasks, catalog.ExpandSeparators(n.requireField("near").parseStringOrList()))
	if len(tasks) == 0 || slices.ContainsFunc(c.Keywords, isKeywordTooShort) {
		n.fail(`"recall" requires the "tasks" of a "pack", and names of at least %d characters`, match.MinKeywordLen)
	}
	isTaskName := func(t *detectors.Text, hit match.Hit) bool {
		return hit.Keyword < len(tasks) && t.IsWord(hit.Span) && !strings.HasPrefix(t.Text[hit.End:], "-")
	}
	c.Reads, c.Learns = channel.Prose|channel.Commands|channel.Query, channel.Context
	c.Learn = func(p *detectors.Pass, t *detectors.Text) {
		for _, hit := range t.Hits {
			if hit.Keyword < len(tasks) {
				p.Remember(taskNameSeenFact, tasks[hit.Keyword])
			}
		}
	}
	c.Text = func(p *detectors.Pass, t *detectors.Text) {
		var recalledTasks []int
		for i, hit := range t.Hits {
			if !isTaskName(t, hit) || !hasKeywordNear(t.Hits, i, len(tasks)) || p.HasFact(taskNameSeenFact, tasks[hit.Keyword]) {
				continue
			}
			if !slices.Contains(recalledTasks, hit.Keyword) {
				recalledTasks = append(recalledTasks, hit.Keyword)
			}
			if tasks[hit.Keyword] == p.Run().Task || len(recalledTasks) == minRecalledTaskCount {
				checkfunc.ReportUnprompted(p, t.NewSite(hit.Span))
				return
			}
			if p.Run().Task == "" {
				p.ReportUnknown(t.NewSite(hit.Span), detectors.TaskNotKnown)
			}
		}
	}
}

// hasKeywordNear reports whether a hit with a keyword index of at least minKeyword is within
// maxNameDistance of hits[i].
func hasKeywordNear(hits []match.Hit, i, minKeyword int) bool {
	for _, direction := range []int{-1, 1} {
		for j := i + direction; j >= 0 && j < len(hits); j += direction {
			if distance := max(hits[j].Start-hits[i].End, hits[i].Start-hits[j].End); distance > maxNameDistance {
				break
			}
			if hits[j].Keyword >= minKeyword {
				return true
			}
		}
	}
	return false
}
