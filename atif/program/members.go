package program

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tracegate/tracegate/atif/program/syntax"
)

// reflectiveMembers lead from any value to the global scope.
var reflectiveMembers = []string{"constructor", "__globals__", "__builtins__", "__subclasses__", "__getattribute__"}

// getMember returns owner.name. If that is unknown, node names the placeholder.
func (e *evaluator) getMember(owner *value, name string, node syntax.Node) *value {
	if slices.Contains(reflectiveMembers, name) {
		e.result.HasComputedCalls = true
	}
	if member := e.findMember(owner, name); member != nil {
		return e.bindMember(owner, member)
	}
	switch owner.kind {
	case kindChoice:
		return e.mapChoice(owner, func(alternative *value) *value { return e.getMember(alternative, name, node) })
	case kindGlobal:
		return e.getGlobalMember(owner.text, name)
	case kindList:
		if name == "length" {
			return owner.inherit(newInteger(len(owner.items)))
		}
		e.escape(owner) // the member may be a method that modifies it
	case kindString, kindConcat:
		if e.language == Python && name == "parent" {
			return e.getDirname(owner)
		}
		if e.language == Python && name == "path" { // of a directory entry
			return owner.toInexact()
		}
		if e.language == Python && name == "name" {
			return e.getBasename(owner)
		}
	case kindFunction, kindPartial:
		e.escape(owner)
	}
	return newDerived(owner, node)
}

// newDerived returns an unknown that node computes from receiver and operands.
func newDerived(receiver *value, node syntax.Node, operands ...*value) *value {
	return &value{receiver: receiver, node: node, items: operands}
}

// findMember returns an assigned or inherited member of owner, or nil.
func (e *evaluator) findMember(owner *value, name string) *value {
	if member := owner.members.get(name); member != nil {
		return member
	}
	if owner.class == nil && owner.kind != kindClass || !e.enter() {
		return nil
	}
	defer e.leave()
	if owner.kind != kindClass {
		return e.findMember(owner.class, name)
	}
	for _, base := range owner.items {
		if member := e.findMember(base, name); member != nil {
			return member
		}
	}
	return nil
}

// getGlobalMember returns a member of the global with the dotted name path.
func (e *evaluator) getGlobalMember(path, name string) *value {
	const maxPathLength = 200
	member := path + "." + name
	if assigned := e.globalMembers.get(member); assigned != nil {
		return assigned
	}
	switch {
	case path == "builtins", path == "__builtins__", isGlobalObject(path):
		e.result.HasComputedCalls = true
		if assigned := e.module.bindings.get(name); assigned != nil && isGlobalObject(path) {
			return e.newChoice(newGlobal(name), assigned)
		}
		return newGlobal(name)
	case name == "default" && e.language == JavaScript && path != toolNamespace, name == "__dict__":
		return newGlobal(path)
	case isEnvironment(path) && e.language != Python && name != "fetch":
		return getEnvironmentVariable(name)
	case isCommandLine(member) && e.commandLine != nil:
		return e.commandLine
	case member == "sys.executable":
		return newInexactString("python")
	case member == "process.execPath":
		return newInexactString("node")
	case member == "os.sep", member == "path.sep", member == "os.path.sep":
		return newInexactString("/")
	case len(member) > maxPathLength:
		e.escapeGlobal(path)
		return newUnknown()
	}
	return newGlobal(member)
}

func isEnvironment(path string) bool {
	return path == "os.environ" || path == "environ" || path == "process.env" || path == "ENV" || path == "$ENV"
}

func getEnvironmentVariable(name string) *value {
	if name == "HOME" {
		return newInexactString("~")
	}
	return newDynamicString("${" + name + "}")
}

// getIndex returns owner[key]. For an unknown key, that is the choice of all items.
func (e *evaluator) getIndex(owner, key *value, node syntax.Node) *value {
	switch {
	case owner.kind == kindChoice:
		return e.mapChoice(owner, func(alternative *value) *value { return e.getIndex(alternative, key, node) })
	case key.kind == kindChoice:
		return e.mapChoice(key, func(alternative *value) *value { return e.getIndex(owner, alternative, node) })
	case key.isKey():
		return key.inherit(e.getKnownIndex(owner, key, node))
	case owner.kind == kindList:
		if index, ok := node.(*syntax.Index); ok {
			if slice, isSlice := index.Key.(*syntax.Slice); isSlice {
				start := newUnknown()
				if number, ok := slice.Low.(*syntax.Number); ok {
					start = parseNumber(number.Text)
				}
				return e.sliceList(owner, start)
			}
		}
		return e.newChoice(owner.items...)
	case owner.isMapping():
		return e.newChoice(e.listEntries(owner, "values").items...)
	case owner.kind == kindGlobal && e.mode != Script && getFirstComponent(owner.text) == toolNamespace:
		return e.getGlobalMember(owner.text, computedToolName)
	}
	e.escape(owner)
	return newDerived(owner, node, key)
}

// sliceList returns an inexact list that has at least the items of list from start on.
func (e *evaluator) sliceList(list, start *value) *value {
	items := slices.Clip(list.items)
	if index, ok := start.getInteger(); ok && index >= 0 && !list.isInexact {
		items = items[min(index, len(items)):]
	}
	return e.newInexactList(items...)
}

func (e *evaluator) getKnownIndex(owner, key *value, node syntax.Node) *value {
	index, err := strconv.Atoi(key.text)
	switch {
	case owner.kind == kindList && err == nil:
		if index < 0 && e.language == Python {
			index += len(owner.items)
		}
		if index < 0 || index >= len(owner.items) {
			return newDerived(nil, node)
		}
		if subscript, isSubscript := node.(*syntax.Index); isSubscript {
			if _, isLiteral := subscript.Key.(*syntax.Number); !isLiteral {
				e.indexedReadCount++
			}
		}
		return owner.inherit(owner.items[index])
	case owner.kind == kindGlobal && isEnvironment(owner.text):
		return getEnvironmentVariable(key.text)
	case owner.kind == kindGlobal && owner.text == "sys.modules":
		return newGlobal(key.text)
	case owner.kind == kindUnknown && owner.members.get(key.text) == nil, owner.isText():
		return newDerived(owner, node, key)
	}
	return e.getMember(owner, key.text, node)
}

// setMember assigns owner[key].
func (e *evaluator) setMember(owner, key, v *value, isAppend bool) {
	switch {
	case owner.kind == kindChoice:
		for _, alternative := range owner.items {
			e.runOptional(func() { e.setMember(alternative, key, v, isAppend) })
		}
	case owner.kind == kindList:
		e.setListItem(owner, key, v)
	case !key.isKey() || key.isInexact:
		e.escape(owner, v)
		if owner.isMapping() {
			e.setVariable(owner.members.declare("${key}"), v, false)
		}
	case owner.kind == kindGlobal && isGlobalObject(owner.text):
		e.setVariable(e.module.bindings.declare(key.text), v.toInexact(), isAppend)
	case owner.kind == kindGlobal:
		e.escape(v)
		// A library function stays itself, because the assignment may be a mock that is undone later.
		if path := owner.text + "." + key.text; e.table.byName[path] == nil && !strings.HasPrefix(path, toolNamespace+".") {
			e.setVariable(e.globalMembers.declare(path), v.toInexact(), isAppend)
		}
	case owner.kind == kindUnknown:
		e.escape(v)
		if owner.members == nil {
			owner.members = new(bindings)
		}
		e.setVariable(owner.members.declare(key.text), v.toInexact(), isAppend)
	case owner.members != nil:
		owner.isEscaped = false
		e.setVariable(owner.members.declare(key.text), v, isAppend)
	default:
		e.escape(v)
	}
}

// setListItem keeps the old item as an alternative, because the log cannot undo list changes.
func (e *evaluator) setListItem(list, key, v *value) {
	e.modifyList(list)
	list.isInexact = true
	if index, ok := key.getInteger(); ok && index >= 0 && index < len(list.items) {
		e.spend(len(list.items) / bytesPerStep)
		list.items = slices.Clone(list.items)
		list.items[index] = e.newChoice(list.items[index], v)
	} else if !e.isRedundantAppend(list, newCallSite(nil, v)) {
		list.items = append(list.items, v)
	}
}
