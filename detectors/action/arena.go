package action

// An Arena lowers one call after another in the same memory, because allocation otherwise dominates
// the cost of a short command. The zero value is ready to use. It is not safe for concurrent use.
//
// A Call from an arena, and every pointer and slice in it, is overwritten by the next Lower or
// Reset. Copy what must outlive that.
type Arena struct {
	lowerer     lowerer
	words       slab[Word]
	commands    slab[Command]
	files       slab[File]
	fields      slab[Field]
	shells      slab[shell]
	shellStates slab[shellState]
}

// Reset invalidates the last Call and releases the references to its text.
func (a *Arena) Reset() {
	a.lowerer = lowerer{}
	a.words.reset()
	a.commands.reset()
	a.files.reset()
	a.fields.reset()
	a.shells.reset()
	a.shellStates.reset()
}

// A slab allocates values from one block. When the block is full, it leaves that block to the
// garbage collector and starts a larger one.
type slab[T any] struct{ block []T }

// allocateSlice returns an empty slice with the given capacity.
func (s *slab[T]) allocateSlice(capacity int) []T {
	const maxBlockLength = 512
	if cap(s.block)-len(s.block) < capacity {
		if capacity > maxBlockLength {
			return make([]T, 0, capacity)
		}
		s.block = make([]T, 0, min(max(2*cap(s.block), capacity), maxBlockLength))
	}
	start := len(s.block)
	s.block = s.block[:start+capacity]
	return s.block[start : start : start+capacity]
}

// allocate returns a pointer to a copy of value.
func (s *slab[T]) allocate(value T) *T { return &append(s.allocateSlice(1), value)[0] }

func (s *slab[T]) reset() {
	clear(s.block)
	s.block = s.block[:0]
}
