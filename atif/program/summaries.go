package program

import (
	"hash/maphash"
	"slices"
)

// Evaluating every call in full takes exponential time on a deep call graph. Once the precise step
// limit is exceeded, the evaluator therefore skips the calls that cannot add an effect.

// cheapCallSteps is the cost up to which a function is always evaluated.
const cheapCallSteps = 100

// A functionSummary records what the calls of one function have done so far.
type functionSummary struct {
	maxSteps    int
	hasEffects  bool
	returnsText bool
	results     map[uint64]*value // by hashCall
}

// invokeOrSummarize calls a closure, or approximates the result from its earlier calls.
func (e *evaluator) invokeOrSummarize(function *value, site *callSite) *value {
	summary := &function.closure.definition.summary
	isSkippable := e.isOverPreciseLimit() && summary.maxSteps > cheapCallSteps
	var key uint64
	if isSkippable {
		key = e.hashCall(function, site, summary.hasEffects)
		if previous := summary.results[key]; previous != nil {
			return e.summarizeCall(summary, previous, site)
		}
	}
	stepCount, effectCallCount := e.result.StepCount, e.effectCallCount
	result := e.invoke(function, site)
	summary.maxSteps = max(summary.maxSteps, e.result.StepCount-stepCount)
	summary.hasEffects = summary.hasEffects || e.effectCallCount > effectCallCount
	summary.returnsText = summary.returnsText || slices.ContainsFunc(result.getAlternatives(), (*value).isText)
	if isSkippable {
		if summary.results == nil {
			summary.results = map[uint64]*value{}
		}
		summary.results[key] = result
	}
	return result
}

// summarizeCall returns the result of a skipped call, given that of an earlier call with the same hash.
func (e *evaluator) summarizeCall(summary *functionSummary, previous *value, site *callSite) *value {
	e.result.HasComputedCalls = e.result.HasComputedCalls || e.mayCallTools // in the skipped body
	mayHoldText := func(v *value) bool { return v.isText() || v.kind == kindList || v.kind == kindChoice || v.isMapping() }
	// Without effects, the hash ignores text, so the earlier result may be for other arguments.
	if !summary.hasEffects && summary.returnsText && slices.ContainsFunc(site.getAllValues(), mayHoldText) {
		return newDynamicString(omittedPlaceholder)
	}
	return previous.toInexact()
}

var callHashSeed = maphash.MakeSeed()

// hashCall identifies a call by the inputs that can change its effects. For a function that has had
// none, those are only the callables and URLs that it receives.
func (e *evaluator) hashCall(function *value, site *callSite, hasEffects bool) uint64 {
	var hash maphash.Hash
	hash.SetSeed(callHashSeed)
	var add func(v *value, depth int)
	add = func(v *value, depth int) {
		const maxDepth = 2
		if depth > maxDepth || !e.spend(1+len(v.text)/64) {
			return
		}
		switch v.kind {
		case kindString, kindGlobal:
			if hasEffects || hasURLScheme(v.text) || v.kind == kindGlobal && e.table.isListed(v.text) {
				hash.WriteString(v.text)
				hash.WriteByte(0)
			}
		case kindFunction:
			maphash.WriteComparable(&hash, v.closure.definition)
		case kindList, kindConcat, kindChoice, kindObject:
			if !hasEffects && v.kind != kindChoice {
				return
			}
			for _, item := range v.items {
				add(item, depth+1)
			}
			for _, member := range v.members.all() {
				add(member, depth+1)
			}
		}
	}
	if hasEffects {
		maphash.WriteComparable(&hash, e.moduleEpoch)
		if function.receiver != nil {
			add(function.receiver, 1)
		}
	}
	for _, v := range site.getAllValues() {
		add(v, 0)
	}
	return hash.Sum64()
}
