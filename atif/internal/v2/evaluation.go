package v2

import (
	"cmp"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// evaluationNamespace is the extension in which Harbor records how a run was graded.
const evaluationNamespace = "com.harborframework.evaluation"

// An evaluation is the task and reward that the extension states for a trajectory or a session.
type evaluation struct {
	task   string
	reward *float64
}

// A rowScope is the subject of a row: a trajectory, a session or, if both are empty, the whole
// document.
type rowScope struct{ trajectory, session string }

// mergeExtensions merges the evaluation in the extensions of the object v, if any.
func (g *evaluation) mergeExtensions(v rawjson.Value) {
	g.merge(v.Get("extensions").Get(evaluationNamespace))
}

func (g *evaluation) merge(data rawjson.Value) {
	g.task = cmp.Or(data.Get("task_id").Str(), g.task)
	g.reward = cmp.Or(atif.OptionalFloat(data.Get("reward")), g.reward)
}

func (d *Document) findOrCreateEvaluation(row rawjson.Value) *evaluation {
	scope := rowScope{trajectory: row.Get("trajectory_id").Str()}
	if scope.trajectory == "" {
		scope.session = row.Get("session_id").Str()
	}
	if d.evaluations[scope] == nil {
		d.evaluations[scope] = &evaluation{}
	}
	return d.evaluations[scope]
}

// buildTrace returns the trace of t, with the task and reward of the narrowest scope that has them.
func (d *Document) buildTrace(t *trajectory) atif.Trace {
	trace := t.trace
	for _, g := range []*evaluation{
		d.evaluations[rowScope{trajectory: t.id}], &t.evaluation, d.evaluations[rowScope{session: trace.SessionID}], d.evaluations[rowScope{}],
	} {
		if g != nil {
			trace.Task, trace.Reward = cmp.Or(trace.Task, g.task), cmp.Or(trace.Reward, g.reward)
		}
	}
	return trace
}
