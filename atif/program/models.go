package program

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif/rawjson"
)

// A model computes the result of a library function. It returns nil if it does not apply to the call.
type model func(*evaluator, *libraryCall) *value

// findModel returns the model for an operation in functions.txt, or nil.
func findModel(op operation) model {
	switch op {
	case opEvaluate:
		return (*evaluator).modelEvaluate
	case opImport:
		return (*evaluator).modelImport
	case "getattr":
		return (*evaluator).modelGetattr
	case "add_argument":
		return (*evaluator).modelAddArgument
	case "parse_arguments":
		return (*evaluator).modelParseArguments
	case "client":
		return (*evaluator).modelClient
	case "send":
		return (*evaluator).modelSend
	case "bind":
		return (*evaluator).modelBind
	case "apply":
		return (*evaluator).modelApply
	case "map":
		return (*evaluator).modelMap
	case "alias":
		return func(_ *evaluator, call *libraryCall) *value { return call.target }
	case "inspect":
		return func(*evaluator, *libraryCall) *value { return newUnknown() }
	case "identity":
		return func(_ *evaluator, call *libraryCall) *value { return formatInexactly(call.target) }
	case "resolve_path", "join_path":
		return (*evaluator).modelJoinPath
	case "dirname":
		return func(e *evaluator, call *libraryCall) *value { return e.getDirname(call.target) }
	case "basename":
		return func(e *evaluator, call *libraryCall) *value { return e.getBasename(call.target) }
	case "home":
		return (*evaluator).modelHome
	case "getenv":
		return (*evaluator).modelGetenv
	case "glob":
		return func(e *evaluator, call *libraryCall) *value { return e.newInexactList(call.target) }
	case "string":
		return func(e *evaluator, call *libraryCall) *value { return e.concatenate(call.target) }
	case "json":
		return (*evaluator).modelJSON
	case "regexp":
		return func(*evaluator, *libraryCall) *value { return &value{kind: kindRegexp} }
	case "shell_quote":
		return func(e *evaluator, call *libraryCall) *value { return e.quoteForShell(call.target) }
	case "shell_join":
		return (*evaluator).modelShellJoin
	case "shell_split":
		return func(e *evaluator, call *libraryCall) *value { return e.splitText(call.target, splitShellWords) }
	case "length":
		return (*evaluator).modelLength
	case "range":
		return (*evaluator).modelRange
	case "enumerate":
		return (*evaluator).modelEnumerate
	case "zip":
		return (*evaluator).modelZip
	case "entries":
		return (*evaluator).modelEntries
	case "collect":
		return (*evaluator).modelCollect
	case "dict":
		return (*evaluator).modelDict
	}
	return nil
}

func (e *evaluator) modelGetattr(call *libraryCall) *value {
	name := call.site.getPositional(1)
	if name == nil {
		return nil
	}
	member := e.getIndex(call.target, name, call.site.getCallee())
	if fallback := call.site.getPositional(2); fallback != nil {
		return e.newChoice(fallback, member)
	}
	return member
}

// modelClient returns the HTTP library itself for a session object, which has the same methods.
func (e *evaluator) modelClient(call *libraryCall) *value {
	e.callUnknown(call.site)
	owner, _, _ := strings.CutLast(call.name, ".")
	return newGlobal(getLastComponent(owner))
}

func (e *evaluator) modelSend(*libraryCall) *value {
	e.sendsToSocket = true
	return nil
}

// forwardArguments returns the call that a higher-order function makes of its target.
func (e *evaluator) forwardArguments(call *libraryCall) *callSite {
	selectors := call.spec.selectors[roleArguments]
	site := &callSite{node: call.site.node, isOpen: call.site.isOpen}
	if !selectors[0].isVariadic {
		if list := e.selectArgument(call.site, selectors); list.value != nil {
			e.spreadPositional(site, list)
		}
		if mapping := e.selectKeyword(call.site, "kwargs"); mapping.value != nil {
			e.spreadKeywords(site, mapping)
		}
		return site
	}
	site.positional, site.keywords = call.site.positional[selectors[0].position:], call.site.keywords
	return site
}

func (e *evaluator) modelBind(call *libraryCall) *value {
	return &value{kind: kindPartial, receiver: call.target, boundCall: e.forwardArguments(call)}
}

func (e *evaluator) modelApply(call *libraryCall) *value {
	if !call.target.isCallable() {
		return nil
	}
	e.runOptional(func() { e.escape(e.call(call.target, e.forwardArguments(call))) })
	return newUnknown()
}

func (e *evaluator) modelMap(call *libraryCall) *value {
	iterable := e.selectArgument(call.site, call.spec.selectors[roleArguments])
	if iterable.value == nil || !call.target.isCallable() {
		return nil
	}
	results := e.iterate(iterable.value, func(item, _ *value) *value {
		site := &callSite{node: call.site.node, positional: []argument{{value: item, node: iterable.node}}}
		site.isOpen = len(call.site.positional) > 2
		return e.call(call.target, site)
	})
	if call.name == "filter" {
		return e.copyItems(iterable.value)
	}
	return results
}

func (e *evaluator) modelHome(call *libraryCall) *value {
	if call.site.countArguments() > 0 {
		return nil
	}
	return newInexactString("~")
}

func (e *evaluator) modelGetenv(call *libraryCall) *value {
	if !call.target.isKey() {
		return nil
	}
	variable := getEnvironmentVariable(call.target.text)
	if fallback := e.selectArgument(call.site, call.spec.selectors[roleContent]); fallback.value != nil && variable.isDynamic {
		return e.newChoice(variable, fallback.value)
	}
	return variable
}

// modelJSON is exact for a string, which is how programs quote a word for the shell.
func (e *evaluator) modelJSON(call *libraryCall) *value {
	if call.target.isExactString() && e.spend(len(call.target.text)/bytesPerStep) {
		return newString(rawjson.Quote(call.target.text))
	}
	return formatInexactly(call.target)
}

func (e *evaluator) modelShellJoin(call *libraryCall) *value {
	words, isExact := e.listItems(call.target)
	quoted := e.newList()
	quoted.isInexact = !isExact
	for _, word := range words {
		quoted.items = append(quoted.items, e.quoteForShell(word))
	}
	return e.joinItems(quoted, newString(" "))
}

func (e *evaluator) modelLength(call *libraryCall) *value {
	if call.target.kind != kindList {
		return newUnknown()
	}
	return call.target.inherit(newInteger(len(call.target.items)))
}

// modelRange lists a short range where tool calls need exact indexes.
func (e *evaluator) modelRange(call *libraryCall) *value {
	count, isKnown := call.target.getInteger()
	if !e.mayCallTools || !isKnown || count > maxUnrolledIterations || call.site.countArguments() > 1 {
		return newUnknown()
	}
	list := e.newList()
	for i := range count {
		list.items = append(list.items, newInteger(i))
	}
	return list
}

func (e *evaluator) modelEnumerate(call *libraryCall) *value {
	items, isExact := e.listItems(call.target)
	isExact = isExact && call.site.countArguments() == 1
	pairs := e.newList()
	pairs.isInexact = !isExact
	for i, item := range items {
		index := newUnknown()
		if isExact {
			index = newInteger(i)
		}
		pairs.items = append(pairs.items, e.newList(index, item))
	}
	e.spend(len(items))
	return pairs
}

func (e *evaluator) modelZip(call *libraryCall) *value {
	columns := make([][]*value, len(call.site.positional))
	rows, rowCount := e.newList(), 0
	for i, a := range call.site.positional {
		var isExact bool
		columns[i], isExact = e.listItems(a.value)
		rows.isInexact = rows.isInexact || !isExact || i > 0 && len(columns[i]) != rowCount
		rowCount = max(rowCount, len(columns[i]))
	}
	for i := 0; i < rowCount && e.spend(len(columns)); i++ {
		row := e.newList()
		for _, column := range columns {
			if i < len(column) {
				row.items = append(row.items, column[i])
			} else {
				row.items = append(row.items, newUnknown())
			}
		}
		rows.items = append(rows.items, row)
	}
	return rows
}

func (e *evaluator) modelEntries(call *libraryCall) *value {
	return e.callMethod(call.target, getLastComponent(call.name), newCallSite(nil))
}

// modelCollect copies the items of an iterable, in an order that is unknown.
func (e *evaluator) modelCollect(call *libraryCall) *value {
	e.escape(call.site.getAllValues()[1:]...)
	if call.target.kind == kindGlobal || call.target.kind == kindUnknown {
		e.escape(call.target)
		return newDerived(nil, call.site.getCallee(), call.target)
	}
	return e.copyItems(call.target)
}

// copyItems returns an inexact list of the items of iterable.
func (e *evaluator) copyItems(iterable *value) *value {
	items, _ := e.listItems(iterable)
	return e.newInexactList(slices.Clip(items)...)
}

func (e *evaluator) modelDict(call *libraryCall) *value {
	object := e.newObject()
	for _, a := range call.site.positional {
		e.copyMembers(object, a.value)
	}
	e.copyMembers(object, e.collectKeywords(call.site.keywords))
	object.isInexact = object.isInexact || call.site.isOpen
	return object
}
