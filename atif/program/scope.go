package program

import "iter"

// A variable holds a variable's or a member's current value, which is nil while it is unassigned.
type variable struct {
	name   string
	value  *value
	serial int // of the scope or object that it belongs to
}

// bindings holds the variables of a scope or the members of an object, in order of creation.
// A nil *bindings is empty.
type bindings struct {
	variables []*variable
	index     map[string]*variable // only with more than maxUnindexed variables
	serial    int
}

const maxUnindexed = 12

func (b *bindings) size() int {
	if b == nil {
		return 0
	}
	return len(b.variables)
}

func (b *bindings) find(name string) *variable {
	if b == nil {
		return nil
	}
	if b.index != nil {
		return b.index[name]
	}
	for _, v := range b.variables {
		if v.name == name {
			return v
		}
	}
	return nil
}

// get returns the value of name, or nil.
func (b *bindings) get(name string) *value {
	if v := b.find(name); v != nil {
		return v.value
	}
	return nil
}

// declare returns the variable called name, and creates it if necessary.
func (b *bindings) declare(name string) *variable {
	if existing := b.find(name); existing != nil {
		return existing
	}
	created := &variable{name: name, serial: b.serial}
	b.variables = append(b.variables, created)
	if b.index != nil {
		b.index[name] = created
	} else if len(b.variables) > maxUnindexed {
		b.index = make(map[string]*variable, 2*len(b.variables))
		for _, v := range b.variables {
			b.index[v.name] = v
		}
	}
	return created
}

// all yields the assigned variables.
func (b *bindings) all() iter.Seq2[string, *value] {
	return func(yield func(string, *value) bool) {
		for i := range b.size() {
			if v := b.variables[i]; v.value != nil && !yield(v.name, v.value) {
				return
			}
		}
	}
}

// A scope is a module, a function call, a class body or a block.
type scope struct {
	bindings   bindings
	parent     *scope
	frame      *frame          // of the enclosing function call or module
	outerNames map[string]bool // Python's global and nonlocal declarations
	class      *value          // set for a class body
	isCaptured bool            // a closure refers to it
}

// A frame is the state of one function call, or of the module.
type frame struct {
	scope    *scope
	closure  *closure // nil for the module
	receiver *value   // self or this; nil outside a method

	returned, yielded  []*value
	writeCountAtReturn int // a write after the first return may not happen
}

func (e *evaluator) newScope(parent *scope) *scope {
	return &scope{bindings: bindings{serial: e.nextSerial()}, parent: parent, frame: parent.frame}
}

// runInBlockScope calls run in a new scope inside the current one.
func (e *evaluator) runInBlockScope(run func()) {
	outer := e.scope
	e.scope = e.newScope(outer)
	run()
	e.scope = outer
}

// findOwner returns the innermost scope, from s outwards, in which name is assigned, or nil.
func (e *evaluator) findOwner(s *scope, name string) (owner *scope, v *value) {
	const typicalDepth = 8 // a longer search counts against the step limit
	for distance := 0; s != nil; s, distance = s.parent, distance+1 {
		if v = s.bindings.get(name); v != nil {
			return s, v
		}
		if distance >= typicalDepth {
			e.spend(1)
		}
	}
	return nil, nil
}
