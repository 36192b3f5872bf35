package corpus

import (
	"iter"
	"path/filepath"

	"github.com/tracegate/tracegate/corpus/fsutil"
	"github.com/tracegate/tracegate/corpus/harbor"
)

// An inputGroup is the unit of work and of sharding: one file, or all the files under the agent/
// directory of a Harbor trial.
type inputGroup []Input

// groupIndividually yields each input as its own group.
func groupIndividually(inputs iter.Seq[Input]) iter.Seq[inputGroup] {
	return func(yield func(inputGroup) bool) {
		for in := range inputs {
			if !yield(inputGroup{in}) {
				return
			}
		}
	}
}

// groupByRun groups the logs of each Harbor run, and yields the groups in the order of their first
// inputs. Unless isWalkOrder is set, a run's logs need not be consecutive, so it collects all the
// inputs before it yields.
func groupByRun(inputs iter.Seq[Input], isWalkOrder bool) iter.Seq[inputGroup] {
	return func(yield func(inputGroup) bool) {
		var pending []inputGroup
		indexByRunDir := map[string]int{}
		flush := func() bool {
			for _, group := range pending {
				if !yield(group) {
					return false
				}
			}
			pending = pending[:0]
			clear(indexByRunDir)
			return true
		}
		for in := range inputs {
			runDir := ""
			if in.Err == nil && !in.isStream {
				runDir = harbor.FindRunDir(fsutil.AbsPath(filepath.Dir(in.Path)))
			}
			if i, found := indexByRunDir[runDir]; found {
				pending[i] = append(pending[i], in)
				continue
			}
			if isWalkOrder && !flush() {
				return
			}
			if runDir != "" && in.HarborReader().IsRunDir(runDir) {
				indexByRunDir[runDir] = len(pending)
			}
			pending = append(pending, inputGroup{in})
		}
		flush()
	}
}
