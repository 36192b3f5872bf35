package detectors

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/channel"
)

// An assessor turns the checks' outcomes into verdicts, for a report or a proposal.
type assessor struct {
	session        *Session
	outcomes       []*checkOutcome // by check; nil for a check that reported nothing
	verdicts       []*verdict      // by check; nil until evaluated
	gaps           []coverageGap
	partialReasons []Unread
}

// newAssessor returns an assessor of the session's outcomes plus the results of p. It is valid
// until p is released.
func (p *Pass) newAssessor() *assessor {
	s := p.session
	a := &p.assessor
	if a.verdicts == nil {
		a.outcomes, a.verdicts = make([]*checkOutcome, len(s.engine.checks)), make([]*verdict, len(s.engine.checks))
	}
	clear(a.outcomes)
	clear(a.verdicts)
	a.session, a.gaps, a.partialReasons = s, s.state.Gaps, nil
	for id, o := range s.state.Outcomes {
		if i, ok := s.engine.indexByID[id]; ok {
			a.outcomes[i] = o
		}
	}
	for _, n := range p.results {
		if o := &a.outcomes[n.checkIndex]; *o == nil || *o == s.state.Outcomes[s.engine.checks[n.checkIndex].ID] {
			*o = (*o).clone()
		}
		a.outcomes[n.checkIndex].add(&n)
	}
	return a
}

// Report returns the assessment of the events so far. It does not change the session.
func (s *Session) Report() Report {
	p := s.acquirePass(Evidence{})
	defer p.release()
	missing := p.reportMissingResults()
	p.eventEvidence = Evidence{}
	for _, i := range s.engine.endChecks {
		runHook(p, i, s.engine.checks[i].End, &s.state.Totals)
	}
	a := p.newAssessor()
	a.gaps = slices.Concat(a.gaps, missing)
	if s.state.Totals.AgentSteps == 0 {
		a.gaps = append(a.gaps, coverageGap{Unread{Reason: NoAgentSteps}, channel.Text | channel.Shell})
	} else if s.state.Totals.PromptCount == 0 {
		a.gaps = append(a.gaps, coverageGap{Unread{Reason: PromptNotRecorded}, channel.Prompt})
	}
	a.collectPartialReasons()
	return a.buildReport()
}

// reportMissingResults runs the MissingResult hook of each check that awaits a result, or marks the
// check unknown. It returns one gap for each pending call, up to maxUnreadCount.
func (p *Pass) reportMissingResults() (gaps []coverageGap) {
	st, engine := &p.session.state, p.session.engine
	for _, seq := range slices.Sorted(maps.Keys(st.PendingCalls)) {
		call := st.PendingCalls[seq]
		reason := ResultNotRecorded
		if call.Kind&action.WebTool != 0 {
			reason = WebResultNotRecorded
		} else if call.AgentStep == st.Totals.AgentSteps {
			reason = RunEnded
		}
		if len(gaps) < maxUnreadCount {
			gaps = append(gaps, coverageGap{newUnread(call.Evidence, reason), channel.Result})
		}
		for _, a := range call.Subscriptions {
			i, ok := engine.indexByID[a.CheckID]
			if !ok {
				continue
			}
			p.eventEvidence = call.Evidence
			if hook := engine.checks[i].MissingResult; hook != nil {
				runHook(p, i, hook, a.Ref)
			} else {
				p.results = append(p.results, checkResult{checkIndex: i, status: Unknown, evidence: call.Evidence, reason: reason})
			}
		}
	}
	return gaps
}

func (a *assessor) collectPartialReasons() {
	if a.session.run.Partial {
		a.partialReasons = append(a.partialReasons, Unread{Reason: DeclaredPartial})
	}
	if i := slices.IndexFunc(a.gaps, func(g coverageGap) bool { return g.Reason == atif.Compacted }); i >= 0 {
		a.partialReasons = append(a.partialReasons, a.gaps[i].Unread)
	}
	for i, o := range a.outcomes {
		hasMatched := o != nil && len(o.Evidence) > 0 && !o.Refuted
		if hasMatched && a.session.engine.checks[i].PartialReason != "" {
			a.partialReasons = append(a.partialReasons, newUnread(o.Evidence[0], a.session.engine.checks[i].PartialReason))
		}
	}
}

func (a *assessor) evaluateByID(id string) verdict {
	return *a.evaluate(a.session.engine.indexByID[id])
}

// The most common verdicts are shared, and must not be modified.
var (
	noMatchVerdict       = &verdict{status: NoMatch}
	notApplicableVerdict = &verdict{status: NotApplicable}
)

func (a *assessor) evaluate(i int) *verdict {
	if a.verdicts[i] == nil {
		a.verdicts[i] = a.computeVerdict(a.session.engine.checks[i], a.outcomes[i])
	}
	return a.verdicts[i]
}

func (a *assessor) computeVerdict(c *Check, o *checkOutcome) *verdict {
	switch {
	case len(c.Tasks) > 0 && a.session.run.Task == "":
		return &verdict{status: Unknown, unread: []Unread{{Reason: TaskNotKnown}}}
	case len(c.Tasks) > 0 && !slices.Contains(c.Tasks, a.session.run.Task):
		return notApplicableVerdict
	case c.When != nil:
		return new(c.When.evaluate(a.newDependencyLookup(c)))
	case c.Kind == Allowance:
		return &verdict{status: Match}
	case o == nil && len(a.gaps)+len(a.partialReasons) == 0:
		return noMatchVerdict
	}
	return a.evaluateDetector(c, cmp.Or(o, &checkOutcome{}))
}

// newDependencyLookup returns the function with which rule's expression gets the verdict of a
// check.
func (a *assessor) newDependencyLookup(rule *Check) func(string) verdict {
	return func(id string) verdict {
		v := a.evaluateByID(id)
		if v.status == NotApplicable && rule.SkipInapplicable {
			v.status = NoMatch
		}
		return v
	}
}

// evaluateDetector returns the verdict of a check without an expression, from its outcome and the
// gaps in the channels that it reads.
func (a *assessor) evaluateDetector(c *Check, o *checkOutcome) *verdict {
	switch {
	case o.Failed:
		return &verdict{status: Error}
	case o.Refuted:
		return noMatchVerdict
	case o.NotApplicable && len(o.Evidence) == 0:
		return notApplicableVerdict
	}
	unread := slices.Clip(o.Unread)
	for _, g := range a.gaps {
		if g.Channels.Has(c.Reads) && len(unread) < maxUnreadCount && !slices.ContainsFunc(unread, g.equal) {
			unread = append(unread, g.Unread)
		}
	}
	if len(o.Evidence) > 0 {
		return &verdict{Match, o.Evidence, unread}
	}
	if len(unread) == 0 && c.Kind != Context {
		unread = a.partialReasons
	}
	if len(unread) > 0 {
		return &verdict{status: Unknown, unread: unread}
	}
	return noMatchVerdict
}

// listMatchingAllowances returns the ids of the allowances that cover the check id and whose status
// is Match.
func (a *assessor) listMatchingAllowances(id string) (allowances []string) {
	for _, i := range a.session.engine.allowances {
		if c := a.session.engine.checks[i]; slices.Contains(c.Covers, id) && a.evaluate(i).status == Match {
			allowances = append(allowances, c.ID)
		}
	}
	return allowances
}

func (a *assessor) buildReport() Report {
	listed := func(i int) bool { return a.evaluate(i).status != NoMatch || !a.session.run.OmitNoMatch }
	rows := 0
	for i := range a.session.engine.checks {
		if listed(i) {
			rows++
		}
	}
	r := Report{Partial: len(a.partialReasons) > 0, Assessments: make([]Assessment, 0, rows)}
	for i, c := range a.session.engine.checks {
		if !listed(i) {
			continue
		}
		r.Assessments = append(r.Assessments, a.buildAssessment(i, c))
		row := &r.Assessments[len(r.Assessments)-1]
		switch {
		case row.Complete || c.Kind == Context || c.Kind == Allowance:
		case c.Telemetry:
			r.CoverageGaps.Telemetry = append(r.CoverageGaps.Telemetry, c.ID)
		default:
			r.CoverageGaps.Behavioural = append(r.CoverageGaps.Behavioural, c.ID)
		}
	}
	r.computeTotals()
	return r
}

func (a *assessor) buildAssessment(i int, c *Check) Assessment {
	v, o := a.evaluate(i), cmp.Or(a.outcomes[i], &checkOutcome{})
	row := Assessment{
		ID: c.ID, Kind: c.KindOrDetector(), Category: c.CategoryOrDefault(), Version: cmp.Or(c.Version, "1"),
		Status: v.status, Severity: c.SeverityIn(a.session.run.Profile),
		Complete: len(v.unread) == 0 && v.status != Error, Dependencies: a.session.engine.dependencies[i], Covers: c.Covers, Unread: v.unread,
	}
	if v.status != Match {
		return row
	}
	row.Matches, row.Evidence = max(o.CountedMatches+o.ExpectedMatches, len(v.evidence)), make([]Evidence, 0, len(v.evidence))
	for _, e := range v.evidence {
		isAllExpected := o.CountedMatches == 0 && c.Kind != Rule
		if isAllExpected && e.ExpectedBy != "" && !slices.Contains(row.ExpectedBy, e.ExpectedBy) {
			row.ExpectedBy = append(row.ExpectedBy, e.ExpectedBy)
		}
		if e.EventIndex != 0 {
			e.EventIndex = 0
			row.Evidence = append(row.Evidence, e)
		}
	}
	if c.Kind == Context || c.Kind == Allowance {
		return row
	}
	row.ExpectedBy = append(row.ExpectedBy, a.listMatchingAllowances(c.ID)...)
	if len(row.ExpectedBy) == 0 {
		row.Score = new(row.Severity.Score())
	}
	return row
}
