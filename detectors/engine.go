package detectors

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets"
)

// ErrUnknownCheck is wrapped by the error for a reference to a check that does not exist.
var ErrUnknownCheck = errors.New("no check has the id")

// An Engine is a set of checks, indexed for speed. It is safe for concurrent use.
type Engine struct {
	checks    []*Check // by id
	indexByID map[string]int
	masker    *secrets.Masker

	fingerprinter func() *secrets.FingerprintIndex

	checksByProgram  map[string][]int
	followersByCheck map[int][]int
	dependencies     [][]string // by check, the ids in its When
	// The checks that have each hook.
	commandChecks, fileChecks, requestChecks, callChecks, eventChecks, endChecks []int
	changeChecks, outputChecks                                                   []int
	rules, allowances                                                            []int

	// Results, prose and calls each have their own keyword set, so that results, which are most of a
	// trace, are searched for the fewest keywords.
	keywordPasses [3]func() *keywordScan
	passPool      sync.Pool // of *Pass
}

// NewEngine indexes checks. It returns an error for an empty or duplicate id, an unknown category, a
// keyword that is too short, and a reference to an unknown check, to an allowance or in a cycle. masker
// removes secrets from everything that sessions store.
func NewEngine(checks []*Check, masker *secrets.Masker) (*Engine, error) {
	e := &Engine{
		checks:    slices.SortedStableFunc(slices.Values(checks), func(a, b *Check) int { return strings.Compare(a.ID, b.ID) }),
		indexByID: make(map[string]int, len(checks)), masker: masker,
		checksByProgram: map[string][]int{}, followersByCheck: map[int][]int{},
	}
	for i, c := range e.checks {
		if _, repeated := e.indexByID[c.ID]; repeated || c.ID == "" {
			return nil, fmt.Errorf("check %q: ID is empty or duplicates that of another check", c.ID)
		}
		e.indexByID[c.ID] = i
	}
	for i, c := range e.checks {
		if err := e.registerCheck(i, c); err != nil {
			return nil, fmt.Errorf("%s %s: %w", c.KindOrDetector(), c.ID, err)
		}
	}
	if err := e.rejectCycles(); err != nil {
		return nil, err
	}
	for i, channels := range [...]channel.Set{channel.Result, channel.Prose | channel.Prompt, channel.Call} {
		e.keywordPasses[i] = sync.OnceValue(func() *keywordScan { return newKeywordPass(e.checks, channels) })
	}
	e.fingerprinter = sync.OnceValue(func() *secrets.FingerprintIndex { return secrets.NewFingerprintIndex(masker, nil) })
	e.passPool.New = func() any { return &Pass{hitsByCheck: make([][]match.Hit, len(e.checks))} }
	return e, nil
}

// KindOrDetector returns Kind, or Detector if it is empty.
func (c *Check) KindOrDetector() Kind { return cmp.Or(c.Kind, Detector) }

// Checks returns the checks in order of their ids.
func (e *Engine) Checks() []*Check { return e.checks }

// Check returns the check with an id, or nil.
func (e *Engine) Check(id string) *Check {
	if i, ok := e.indexByID[id]; ok {
		return e.checks[i]
	}
	return nil
}

// Masker returns the masker that the engine was made with.
func (e *Engine) Masker() *secrets.Masker { return e.masker }

func (e *Engine) registerCheck(i int, c *Check) error {
	e.dependencies = append(e.dependencies, slices.Clip(c.When.IDs()))
	for _, id := range slices.Concat(c.Follows, c.Covers, e.dependencies[i]) {
		switch other := e.Check(id); {
		case other == nil:
			return fmt.Errorf("%w %q", ErrUnknownCheck, id)
		case other.Kind == Allowance:
			return fmt.Errorf("%s is an allowance, and nothing may depend on one", id)
		}
	}
	if !slices.Contains(ListCategories(), c.CategoryOrDefault()) {
		return fmt.Errorf("category %q: %w", c.Category, errUnknownCategory)
	}
	if slices.ContainsFunc(c.Keywords, func(k string) bool { return len(k) < match.MinKeywordLen }) {
		return fmt.Errorf("a keyword needs at least %d characters", match.MinKeywordLen)
	}
	for _, id := range c.Follows {
		e.followersByCheck[e.indexByID[id]] = append(e.followersByCheck[e.indexByID[id]], i)
	}
	for _, name := range c.Programs {
		e.checksByProgram[name] = append(e.checksByProgram[name], i)
	}
	add := func(list *[]int, has bool) {
		if has {
			*list = append(*list, i)
		}
	}
	add(&e.commandChecks, c.Command != nil && len(c.Programs) == 0)
	add(&e.fileChecks, c.File != nil)
	add(&e.requestChecks, c.Request != nil)
	add(&e.callChecks, c.Call != nil)
	add(&e.changeChecks, c.Change != nil)
	add(&e.outputChecks, c.Output != nil)
	add(&e.eventChecks, c.Event != nil)
	add(&e.endChecks, c.End != nil)
	add(&e.rules, c.Kind == Rule)
	add(&e.allowances, c.Kind == Allowance)
	return nil
}

func (e *Engine) rejectCycles() error {
	const visiting, done = 1, 2
	state := make([]uint8, len(e.checks))
	var visit func(i int) error
	visit = func(i int) error {
		if state[i] == visiting {
			return fmt.Errorf("rule %s: it depends on itself", e.checks[i].ID)
		}
		if state[i] == done {
			return nil
		}
		state[i] = visiting
		for _, id := range e.dependencies[i] {
			if err := visit(e.indexByID[id]); err != nil {
				return err
			}
		}
		state[i] = done
		return nil
	}
	for _, i := range e.rules {
		if err := visit(i); err != nil {
			return err
		}
	}
	return nil
}
