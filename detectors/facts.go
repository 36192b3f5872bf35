package detectors

func (p *Pass) hashFact(fact Fact, value string) uint64 {
	return p.session.engine.masker.Hash(string(fact) + "\x00" + value)
}

// Remember adds value to the set fact. It takes effect after the current event, and has none on a
// proposal.
func (p *Pass) Remember(fact Fact, value string) {
	if !p.isProposal {
		p.factKeys = append(p.factKeys, p.hashFact(fact, value))
	}
}

// HasFact reports whether an earlier event added value to fact.
func (p *Pass) HasFact(fact Fact, value string) bool { return p.lookUpFact(fact, value) != stepRange{} }

// HadFactBeforeStep reports whether an earlier step added value to fact.
func (p *Pass) HadFactBeforeStep(fact Fact, value string) bool {
	when := p.lookUpFact(fact, value)
	return when != stepRange{} && when[0] < p.currentStep()
}

// HasFactFromStep reports whether an earlier event of the current step added value to fact.
func (p *Pass) HasFactFromStep(fact Fact, value string) bool {
	return p.lookUpFact(fact, value)[1] == p.currentStep()
}

func (p *Pass) lookUpFact(fact Fact, value string) stepRange {
	if len(p.session.state.Facts) == 0 {
		return stepRange{}
	}
	return p.session.state.Facts[p.hashFact(fact, value)]
}

// currentStep returns the step number from 1, so that the zero stepRange means "never".
func (p *Pass) currentStep() int32 { return int32(p.session.state.Totals.AllSteps) + 1 }

// A Fact names a set of values that a session remembers, as keyed hashes.
type Fact string
