package program

import (
	"slices"
	"strings"
)

// callBuiltinMethod models the methods of strings, paths, lists, mappings, functions and promises.
// It returns nil for any other method.
func (e *evaluator) callBuiltinMethod(receiver *value, name string, site *callSite) *value {
	if receiver.kind == kindGlobal && getFirstComponent(receiver.text) == toolNamespace && e.mode != Script {
		return nil
	}
	if e.language == JavaScript {
		if result := e.callHigherOrderMethod(receiver, name, site); result != nil {
			return result
		}
	}
	switch {
	case receiver.kind == kindList:
		return e.callListMethod(receiver, name, site)
	case receiver.isMapping():
		return e.callMappingMethod(receiver, name, site)
	case receiver.isText():
		if result := e.callStringMethod(receiver, name, site); result != nil {
			return result
		}
		return e.callPathMethod(receiver, name, site)
	case receiver.kind == kindUnknown:
		if receiver.origin != nil {
			if result := e.callFileMethod(receiver, name, site); result != nil {
				return result
			}
		}
		return e.callPathMethod(receiver, name, site)
	}
	return nil
}

// callHigherOrderMethod models JavaScript's methods that call their receiver or their argument.
func (e *evaluator) callHigherOrderMethod(receiver *value, name string, site *callSite) *value {
	first := site.getPositional(0)
	switch name {
	case "call", "apply", "bind":
		isLibraryFunction := receiver.kind == kindGlobal && e.table.byName[receiver.text+"."+name] != nil
		if first != nil && receiver.isCallable() && !isLibraryFunction {
			return e.callIndirectly(receiver, name, site)
		}
	case "then": // awaiting is the identity, so the receiver is the promise's value
		if first != nil && first.kind == kindFunction && receiver.kind != kindUnknown {
			e.escape(getValues(site.positional[1:])...)
			return e.call(first, newCallSite(site.node, receiver))
		}
	case "map", "forEach", "flatMap", "filter", "find", "some", "every":
		if first != nil && first.isCallable() && receiver.kind != kindObject {
			return e.iterateWithCallback(receiver, name, site)
		}
	}
	return nil
}

// callIndirectly models function.call, function.apply and function.bind.
func (e *evaluator) callIndirectly(function *value, name string, site *callSite) *value {
	if function.kind == kindFunction {
		function = e.bindMethod(site.positional[0].value, function)
	}
	forwarded := &callSite{node: site.node, positional: site.positional[1:], isOpen: site.isOpen}
	switch {
	case name == "bind":
		return &value{kind: kindPartial, receiver: function, boundCall: forwarded}
	case name == "apply" && len(site.positional) > 1:
		forwarded.positional = nil
		e.spreadPositional(forwarded, site.positional[1])
	}
	return e.call(function, forwarded)
}

func (e *evaluator) iterateWithCallback(list *value, name string, site *callSite) *value {
	callback := site.positional[0].value
	results := e.iterate(list, func(item, index *value) (result *value) {
		arguments := []*value{item, index, list}
		if callback.kind != kindFunction { // a library function would misread the index as an option
			arguments = arguments[:1]
		}
		run := func() { result = e.call(callback, newCallSite(site.node, arguments...)) }
		if name == "map" || name == "forEach" {
			run()
		} else {
			e.runOptional(run)
		}
		return result
	})
	switch name {
	case "map":
		return results
	case "flatMap":
		return e.copyItems(e.newChoice(results.items...))
	case "filter":
		return e.copyItems(list)
	case "find":
		return e.newChoice(e.copyItems(list).items...)
	}
	return newUnknown()
}

func (e *evaluator) callListMethod(list *value, name string, site *callSite) *value {
	first := site.getPositional(0)
	switch {
	case name == "push", name == "append", name == "add":
		if e.isRedundantAppend(list, site) {
			break
		}
		e.modifyList(list)
		list.items, list.isInexact = append(list.items, getValues(site.positional)...), list.isInexact || site.isOpen
	case name == "extend" && first != nil:
		items, isExact := e.listItems(first)
		e.modifyList(list)
		list.items, list.isInexact = append(list.items, items...), list.isInexact || !isExact
	case name == "unshift", name == "insert" && len(site.positional) == 2:
		inserted := getValues(site.positional)
		if name == "insert" {
			inserted = inserted[1:]
		}
		e.spend(len(list.items) / bytesPerStep)
		e.modifyList(list)
		if name == "unshift" || first.text == "0" {
			list.items = append(inserted, list.items...)
		} else {
			list.items = append(list.items, inserted...)
		}
		list.isInexact = true
	case name == "join" && first != nil:
		return e.joinItems(list, first)
	case name == "concat":
		joined := e.newList()
		for _, part := range append([]*value{list}, getValues(site.positional)...) {
			if !part.isText() {
				e.callListMethod(joined, "extend", newCallSite(nil, part))
			} else {
				joined.items = append(joined.items, part)
			}
		}
		return joined
	case name == "slice" && first != nil:
		return e.sliceList(list, first)
	case name == "copy", name == "slice":
		return e.copyItems(list)
	case name == "pop", name == "shift", name == "at":
		list.isInexact = true
		return e.newChoice(list.items...)
	case name == "entries", name == "keys", name == "values":
		return e.listEntries(list, name)
	default:
		return nil
	}
	return newUnknown()
}

// isRedundantAppend reports whether a call adds an opaque item to an inexact list that has two already.
func (e *evaluator) isRedundantAppend(list *value, site *callSite) bool {
	isApproximate := list.isInexact && !e.mayCallTools
	if !isApproximate || len(site.positional) != 1 || len(list.items) < 2 {
		return false
	}
	last := list.items[len(list.items)-2:]
	return site.positional[0].value.isOpaque() && last[0].isOpaque() && last[1].isOpaque()
}

func (e *evaluator) callMappingMethod(mapping *value, name string, site *callSite) *value {
	switch key := site.getPositional(0); {
	case name == "entries", name == "items", name == "keys", name == "values":
		return e.listEntries(mapping, name)
	case name == "get" && key != nil && e.language == Python:
		if key.isKey() && mapping.members.get(key.text) != nil {
			return e.getIndex(mapping, key, site.getCallee())
		}
		return e.newChoice(append(getValues(site.positional[1:]), e.getIndex(mapping, key, site.getCallee()))...)
	case name == "update" && e.language == Python:
		additions := e.modelDict(&libraryCall{site: site})
		for member, v := range additions.members.all() {
			e.setMember(mapping, newString(member), v, false)
		}
		mapping.isInexact = mapping.isInexact || additions.isInexact
		return newUnknown()
	}
	return nil
}

// listEntries returns the "keys" or the "values" of a list or an object, or else both as pairs.
func (e *evaluator) listEntries(container *value, part string) *value {
	entries := e.newList()
	entries.isInexact = container.isInexact
	add := func(key, item *value) {
		switch part {
		case "keys":
			item = key
		case "entries", "items":
			item = e.newList(key, item)
		}
		entries.items = append(entries.items, item)
	}
	if !e.spend(len(container.items) + container.members.size()) {
		return entries
	}
	for i, item := range container.items {
		add(newInteger(i), item)
	}
	for name, member := range container.members.all() {
		if container.isInexact && strings.HasPrefix(name, "${") {
			add(newUnknown(), member)
		} else {
			add(newString(name), member)
		}
	}
	return entries
}

func (e *evaluator) callStringMethod(text *value, name string, site *callSite) *value {
	arguments := getValues(site.positional)
	hasLiteralArguments := !slices.ContainsFunc(arguments, func(v *value) bool { return !v.isExactString() })
	switch {
	case name == "join" && len(arguments) == 1:
		return e.joinItems(arguments[0], text)
	case name == "format":
		return e.formatBraces(text, site)
	case name == "concat":
		return e.concatenate(append([]*value{text}, arguments...)...)
	case !hasLiteralArguments:
	case (name == "strip" || name == "trim") && len(arguments) == 0:
		return e.transformText(text, strings.TrimSpace)
	case name == "lower", name == "toLowerCase":
		return e.transformText(text, strings.ToLower).toInexact()
	case name == "split" && len(arguments) == 0:
		return e.splitText(text, strings.Fields)
	case name == "split" && len(arguments) == 1 && arguments[0].text != "":
		return e.splitText(text, func(s string) []string { return strings.Split(s, arguments[0].text) })
	case name == "splitlines":
		return e.splitText(text, func(s string) []string { return strings.Split(strings.TrimSuffix(s, "\n"), "\n") })
	case (name == "replace" || name == "replaceAll") && len(arguments) == 2:
		return e.replaceText(text, arguments[0].text, arguments[1].text, name == "replaceAll" || e.language == Python)
	}
	return nil
}

// callPathMethod models pathlib, and conversions that keep the text. The receiver may be unknown.
func (e *evaluator) callPathMethod(path *value, name string, site *callSite) *value {
	first := site.getPositional(0)
	switch name {
	case "encode", "decode", "toString", "strip", "trim", "rstrip", "expanduser", "absolute", "as_posix":
		return path.toInexact()
	case "resolve":
		if first == nil {
			return path.toInexact()
		}
	case "joinpath":
		return e.joinPath(append([]*value{path}, getValues(site.positional)...), true)
	case "with_name":
		if first != nil && path.isText() {
			return e.joinPath([]*value{e.getDirname(path), first}, false)
		}
	case "glob", "rglob":
		if first != nil && name == "glob" {
			return e.newInexactList(e.joinPath([]*value{path, first}, false))
		}
		if first != nil {
			return e.newInexactList(e.joinPath([]*value{path, newString("**"), first}, false))
		}
	}
	return nil
}
