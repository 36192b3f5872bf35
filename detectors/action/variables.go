package action

import (
	"cmp"
	"strconv"

	"mvdan.cc/sh/v3/syntax"
)

// expandAssignment returns the word NAME=value. It also sets the variable if isPersistent, that is,
// unless the assignment applies to one command only.
func (e expander) expandAssignment(assignment *syntax.Assign, isPersistent bool) Word {
	var value Word
	switch {
	case assignment.Value != nil:
		value = e.expandWord(assignment.Value)
	case assignment.Array != nil:
		var items []*syntax.Word
		for _, element := range assignment.Array.Elems {
			if element.Value != nil {
				items = append(items, element.Value)
			}
		}
		value = joinWords(e.expandArguments(items))
	}
	value.Site = e.shell.sourceMap.locateNode(assignment)
	if assignment.Name == nil {
		return value
	}
	name := assignment.Name.Value
	if assignment.Naked {
		return value.withText(name)
	}
	if isPersistent {
		e.storeAssignment(assignment, value)
	}
	return value.withText(name + "=" + value.Text)
}

// storeAssignment sets the variable. It becomes unknown if the assignment changes it in a branch, or
// sets one element of an array.
func (e expander) storeAssignment(assignment *syntax.Assign, value Word) {
	name := assignment.Name.Value
	old, isKnown := e.lookupVariable(name)
	dependsOnBranch := isKnown && e.shell.isConditional && old.Text != value.Text
	switch {
	case assignment.Append:
		value.Text, value.Dynamic = old.Text+value.Text, value.Dynamic || old.Dynamic
	case dependsOnBranch, assignment.Index != nil:
		value.Text, value.Dynamic = "$"+name, true
	}
	e.shell.state.setVariable(name, value)
}

// setVariable ignores a new name once there are maxVars variables, so that name stays unknown.
func (s *shellState) setVariable(name string, value Word) {
	if s.variables == nil {
		s.variables = map[string]Word{}
	}
	if _, exists := s.variables[name]; exists || len(s.variables) < maxVars {
		s.variables[name] = value
	}
}

// isComputedParameter reports whether p transforms its variable in a way that is not evaluated.
func isComputedParameter(p *syntax.ParamExp) bool {
	isSubstring := p.Slice != nil || p.Repl != nil
	return p.Param == nil || p.Length || p.Excl || isSubstring
}

func (e expander) expandParameter(b *fieldBuilder, p *syntax.ParamExp, isQuoted bool) {
	if isComputedParameter(p) {
		e.lowerSubstitutions(p)
		b.writeValue(e.newUnknownWord(p), isQuoted)
		return
	}
	name, args := p.Param.Value, e.shell.state.args
	if (name == "@" || name == "*") && args != nil {
		for i, arg := range args {
			if i > 0 && b.splitsFields {
				b.endField()
			}
			b.writeValue(arg, true)
		}
		return
	}
	value, isKnown := e.lookupVariable(name)
	if p.Exp != nil {
		var operand Word
		if p.Exp.Word != nil {
			operand = e.expandWord(p.Exp.Word)
		}
		switch p.Exp.Op {
		case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
			if !isKnown || value.Text == "" {
				// The real environment may set the variable, but the default is the best estimate.
				value, isKnown = operand, operand.Text != ""
			}
		case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		default:
			isKnown = false
		}
	}
	e.shell.lowerer.expandedBytes += len(value.Text)
	if !isKnown || e.shell.lowerer.expandedBytes > maxExpandedBytes {
		value = e.newUnknownWord(p)
	}
	// An array is stored with its elements joined, so an indexed expansion is split again.
	b.writeValue(value, isQuoted && p.Index == nil)
}

// lookupVariable returns the value of a variable or a positional parameter. For an unknown one it
// returns the Dynamic word $name.
func (e expander) lookupVariable(name string) (value Word, isKnown bool) {
	state, env := e.shell.state, e.shell.lowerer.env
	if value, ok := state.variables[name]; ok {
		return value, true
	}
	if text, ok := env.Vars[name]; ok {
		return Word{Text: text}, true
	}
	switch {
	case name == "HOME":
		return Word{Text: cmp.Or(env.Home, "~")}, true
	case name == "IFS":
		return Word{Text: " "}, true
	case name == "PWD":
		return Word{Text: cmp.Or(state.dir, ".")}, true
	case name != "" && '1' <= name[0] && name[0] <= '9':
		if position, _ := strconv.Atoi(name); position > 0 && position <= len(state.args) {
			return state.args[position-1], true
		}
	}
	return Word{Text: "$" + name, Dynamic: true}, false
}
