package program

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif/program/syntax"
)

// Limits on the text of one value. The operands of an unknown are only a hint, so omitting some of
// them does not make the result incomplete.
const (
	maxRenderedValues   = 10_000
	maxRenderedOperands = 200
	maxOperandBytes     = 256 << 10
)

// A renderer converts values to the text of an [Argument]. Within one variant, it selects the same
// alternative of a choice each time.
type renderer struct {
	evaluator  *evaluator
	selections []selection
	isShell    bool // placeholders must be valid shell parameter names

	isInexact   bool // some rendered value was not exact
	isTruncated bool // a limit was exceeded

	// The state of the current call of render.
	text                     []byte
	isDynamic                bool
	includesAllAlternatives  bool
	isInOperand              bool
	valueCount, operandCount int
}

type selection struct {
	choice *value
	index  int
}

// variants yields once for each combination of the choices that the loop body resolves.
func (r *renderer) variants() iter.Seq[int] {
	return func(yield func(int) bool) {
		for count := 0; yield(count); count++ {
			last := len(r.selections) - 1
			for last >= 0 && r.selections[last].index == len(r.selections[last].choice.items)-1 {
				last--
			}
			if last < 0 {
				return
			}
			if count+1 == maxVariants {
				r.isTruncated = true
				return
			}
			r.selections = r.selections[:last+1]
			r.selections[last].index++
		}
	}
}

// resolve returns the alternative of v in the current variant, or v if it is not a choice.
func (r *renderer) resolve(v *value) *value {
	r.isInexact = r.isInexact || v.isInexact || v.kind == kindChoice
	if v.kind != kindChoice {
		return v
	}
	if len(v.items) == 1 {
		return v.items[0]
	}
	r.evaluator.spend(len(r.selections) / bytesPerStep)
	index := slices.IndexFunc(r.selections, func(s selection) bool { return s.choice == v })
	if index < 0 {
		index, r.selections = len(r.selections), append(r.selections, selection{choice: v})
	}
	return v.items[r.selections[index].index]
}

// render returns the text of v in the current variant, without a span.
func (r *renderer) render(v *value) Argument {
	if v.kind == kindString {
		r.isInexact = r.isInexact || v.isInexact
		r.evaluator.spend(len(v.text) / bytesPerStep)
		return Argument{Text: v.text, IsDynamic: v.isDynamic}
	}
	r.text, r.isDynamic, r.valueCount, r.operandCount = r.text[:0], false, 0, 0
	r.write(v)
	return Argument{Text: string(r.text), IsDynamic: r.isDynamic}
}

// renderPayload is like render, but includes every alternative, so that data multiplies no variants.
func (r *renderer) renderPayload(v *value) Argument {
	r.includesAllAlternatives = true
	defer func() { r.includesAllAlternatives = false }()
	return r.render(v)
}

// admit counts v against the limits, and reports whether it may be written.
func (r *renderer) admit(v *value) bool {
	if r.isInOperand {
		r.operandCount++
		if r.operandCount > maxRenderedOperands || len(r.text) > maxOperandBytes {
			return false
		}
	} else {
		r.valueCount++
	}
	if r.valueCount > maxRenderedValues || !r.evaluator.spend(1+len(v.text)/bytesPerStep) {
		r.isTruncated, r.isDynamic = true, true
		return false
	}
	return true
}

func (r *renderer) write(v *value) bool {
	if !r.admit(v) {
		return false
	}
	r.isInexact = r.isInexact || v.isInexact || v.kind == kindConcat
	switch {
	case v.kind == kindString, v.kind == kindScalar && !v.isNull():
		r.text, r.isDynamic = append(r.text, v.text...), r.isDynamic || v.isDynamic
	case v.kind == kindConcat:
		r.writeAll(v.items, "")
	case v.kind == kindList:
		r.writeContainer(v, func() { r.writeAll(v.items, ", ") })
	case v.isMapping():
		r.writeContainer(v, func() { r.writeMembers(v) })
	case v.kind == kindChoice:
		r.writeChoice(v)
	case v.kind == kindGlobal:
		r.writePlaceholder(v.text)
	case v.kind == kindUnknown:
		r.writeUnknown(v)
	default:
		r.writePlaceholder("")
	}
	return true
}

// writeContainer calls writeContents, unless container contains itself.
func (r *renderer) writeContainer(container *value, writeContents func()) {
	if container.isBeingRendered {
		return
	}
	container.isBeingRendered = true
	writeContents()
	container.isBeingRendered = false
}

func (r *renderer) writeAll(values []*value, separator string) {
	for i, v := range values {
		if i > 0 {
			r.text = append(r.text, separator...)
		}
		if !r.write(v) {
			return
		}
	}
}

func (r *renderer) writeMembers(mapping *value) {
	separator := ""
	for name, member := range mapping.members.all() {
		r.evaluator.spend(len(name) / bytesPerStep)
		r.text = append(append(append(r.text, separator...), name...), ": "...)
		separator = ", "
		if !r.write(member) {
			return
		}
	}
}

func (r *renderer) writeChoice(choice *value) {
	switch {
	case r.includesAllAlternatives:
		r.isDynamic = r.isDynamic || len(choice.items) > 1
		r.writeAll(choice.items, "\n")
	case r.isInOperand:
		r.write(choice.items[len(choice.items)-1])
	default:
		r.write(r.resolve(choice))
	}
}

// writeUnknown writes the receiver, a placeholder and the operands. A receiver that is unknown too
// is omitted if the placeholder already has its name.
func (r *renderer) writeUnknown(unknown *value) {
	wasInOperand := r.isInOperand
	r.isInOperand = true
	node := unknown.node
	if index, ok := node.(*syntax.Index); ok {
		node = index.Object
	}
	name := syntax.DottedName(node)
	if receiver := unknown.receiver; receiver != nil && (name == "" || receiver.isText()) {
		r.write(receiver)
	}
	if member, ok := node.(*syntax.Member); ok {
		name = cmp.Or(name, member.Name)
	}
	r.writePlaceholder(name)
	r.writeAll(unknown.items, ", ")
	r.isInOperand = wasInOperand
}

var shellNameReplacer = strings.NewReplacer(".", "_", "$", "", "#", "")

// writePlaceholder writes "${name}", or "~" for a name that conventionally holds the home directory.
func (r *renderer) writePlaceholder(name string) {
	r.isInexact = true
	switch getLastComponent(name) {
	case "home", "homedir", "HOME":
		r.text = append(r.text, '~')
		return
	}
	if r.isShell {
		name = shellNameReplacer.Replace(name)
	}
	r.evaluator.spend(len(name) / bytesPerStep)
	r.text = append(append(append(r.text, "${"...), cmp.Or(name, "value")...), '}')
	r.isDynamic = true
}
