package publish

import (
	"context"
	"path/filepath"

	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/corpus/fsutil"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/scrub"
)

// omitFlagged omits each file that has a flagged trace, and every other file that records the same
// run. It scans the originals, because a mask would hide a finding about a secret.
func (p *Plan) omitFlagged(ctx context.Context, candidates candidateSet) error {
	if p.options.Engine == nil {
		return nil
	}
	maxSeverity := map[string]detectors.Severity{} // by the absolute path of a file or a Harbor trial
	coveredBy := map[*candidate]string{}
	err := corpus.Traces(ctx, p.buildReadOptions(candidates.listTracePaths()...), p.newSeverityVisitor, func(file corpus.File[detectors.Severity]) error {
		c := findByPathOrArchive(candidates.byPath, file.Path)
		if file.Err != nil {
			c.markFailed(file.Err) // a file that cannot be scanned is not clean
		}
		if file.CoveredBy != "" {
			coveredBy[c] = fsutil.AbsPath(findByPathOrArchive(candidates.byPath, file.CoveredBy).Path)
		}
		for _, severity := range file.Results {
			for _, location := range []string{fsutil.AbsPath(c.Path), file.Trial.Dir} {
				maxSeverity[location] = max(maxSeverity[location], severity)
			}
		}
		return nil
	})
	delete(maxSeverity, "")
	for _, c := range candidates.all {
		severity := maxSeverity[coveredBy[c]]
		for location := fsutil.AbsPath(c.Path); location != filepath.Dir(location); location = filepath.Dir(location) {
			severity = max(severity, maxSeverity[location])
		}
		if c.HasCopy() && severity >= p.options.FlaggedSeverity {
			c.omitFile(Flagged + scrub.OmitReason(" as "+severity.String()))
		}
	}
	return err
}

// newSeverityVisitor returns a visitor that scans one trace and returns its highest severity.
func (p *Plan) newSeverityVisitor(origin corpus.Origin) corpus.Visitor[detectors.Severity] {
	trial := origin.Trial
	session := p.options.Engine.NewSession(detectors.Run{
		Task: trial.Task, Reward: trial.Reward, ErrorType: trial.ErrorType, Profile: detectors.Profile(origin.Profile),
	})
	return corpus.Visitor[detectors.Severity]{
		Observe: session.Observe,
		Finish:  func() detectors.Severity { return session.Report().Severity },
	}
}
