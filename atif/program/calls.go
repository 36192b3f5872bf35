package program

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif/program/syntax"
)

// A callSite holds the evaluated arguments of one call.
type callSite struct {
	node       *syntax.Call // nil for a call that the source does not contain
	receiver   *value       // nil unless a method is called
	positional []argument
	keywords   []argument
	// isOpen reports that there may be further arguments, so positions and defaults are uncertain.
	isOpen bool
}

type argument struct {
	keyword string
	value   *value
	node    syntax.Node // nil if no expression in the call denotes the value
}

// newCallSite returns a call with the given positional arguments, located at node.
func newCallSite(node *syntax.Call, values ...*value) *callSite {
	site := &callSite{node: node, positional: make([]argument, len(values))}
	for i, v := range values {
		site.positional[i].value = v
	}
	return site
}

func (c *callSite) countArguments() int { return len(c.positional) + len(c.keywords) }

func getValues(arguments []argument) []*value {
	values := make([]*value, len(arguments))
	for i, a := range arguments {
		values[i] = a.value
	}
	return values
}

// getAllValues returns the positional arguments, then the keyword arguments.
func (c *callSite) getAllValues() []*value {
	if len(c.keywords) == 0 {
		return getValues(c.positional)
	}
	return getValues(slices.Concat(c.positional, c.keywords))
}

// getPositional returns the argument at index, or nil.
func (c *callSite) getPositional(index int) *value {
	if index < len(c.positional) {
		return c.positional[index].value
	}
	return nil
}

// findKeyword returns the index in c.keywords of the last argument with that keyword, or -1.
func (c *callSite) findKeyword(keyword string) int {
	for i, a := range slices.Backward(c.keywords) {
		if a.keyword == keyword {
			return i
		}
	}
	return -1
}

// getCallee returns the callee's expression, or nil.
func (c *callSite) getCallee() syntax.Node {
	if c.node == nil {
		return nil
	}
	return c.node.Callee
}

func (e *evaluator) evalCall(n *syntax.Call) *value {
	switch callee := n.Callee.(type) {
	case *syntax.Member:
		return e.callMethod(e.eval(callee.Object), callee.Name, e.evalArguments(n))
	case *syntax.Index:
		owner, key := e.eval(callee.Object), e.eval(callee.Key)
		if key.isExactString() {
			return e.callMethod(owner, key.text, e.evalArguments(n))
		}
		return e.call(e.getIndex(owner, key, callee), e.evalArguments(n))
	}
	return e.call(e.eval(n.Callee), e.evalArguments(n))
}

func (e *evaluator) evalArguments(n *syntax.Call) *callSite {
	site := &callSite{node: n, positional: make([]argument, 0, len(n.Arguments))}
	for _, node := range n.Arguments {
		switch a := node.(type) {
		case *syntax.KeywordArgument:
			site.keywords = append(site.keywords, argument{keyword: a.Name, value: e.eval(a.Value), node: a.Value})
		case *syntax.Spread:
			if a.IsMapping {
				e.spreadKeywords(site, argument{value: e.eval(a.Value), node: a.Value})
			} else {
				e.spreadPositional(site, argument{value: e.eval(a.Value), node: a.Value})
			}
		default:
			site.positional = append(site.positional, argument{value: e.eval(node), node: node})
		}
	}
	return site
}

func (e *evaluator) spreadPositional(site *callSite, list argument) {
	items, isExact := e.listItems(list.value)
	e.spend(len(items))
	site.isOpen = site.isOpen || !isExact
	for _, item := range items {
		site.positional = append(site.positional, argument{value: item, node: list.node})
	}
}

func (e *evaluator) spreadKeywords(site *callSite, mapping argument) {
	object := e.newObject()
	e.copyMembers(object, mapping.value)
	site.isOpen = site.isOpen || object.isInexact
	for name, member := range object.members.all() {
		site.keywords = append(site.keywords, argument{keyword: name, value: member, node: mapping.node})
	}
}

// call returns the result of calling callee.
func (e *evaluator) call(callee *value, site *callSite) *value {
	if !e.enter() {
		return newUnknown()
	}
	defer e.leave()
	switch callee.kind {
	case kindChoice:
		return e.mapChoice(callee, func(alternative *value) *value { return e.call(alternative, site) })
	case kindFunction:
		return e.callDefinedFunction(callee, site)
	case kindClass:
		return e.instantiate(callee, site)
	case kindObject:
		if callee.class != nil {
			return e.callInstance(callee, site)
		}
	case kindPartial:
		bound := callee.boundCall
		e.spend(bound.countArguments())
		return e.call(callee.receiver, &callSite{
			node:       cmp.Or(site.node, bound.node),
			positional: slices.Concat(bound.positional, site.positional),
			keywords:   slices.Concat(bound.keywords, site.keywords),
			isOpen:     bound.isOpen || site.isOpen,
		})
	case kindGlobal:
		return e.callGlobal(callee.text, site)
	case kindUnknown:
		if member, ok := callee.node.(*syntax.Member); ok && callee.receiver != nil { // a bound method
			return e.callUnknownMethod(callee.receiver, member.Name, site)
		}
	}
	// The name in the source may still be right, as for a parameter called "fetch".
	if name, ok := site.getCallee().(*syntax.Name); ok {
		if result := e.callLibrary(name.Text, site, false); result != nil {
			return result
		}
	}
	return e.callUnknown(site)
}

func (e *evaluator) callGlobal(path string, site *callSite) *value {
	if e.mode != Script && e.recordToolCall(path, site) {
		return newUnknown()
	}
	if result := e.callSubstitution(path, site); result != nil {
		return result
	}
	if result := e.callLibrary(path, site, true); result != nil {
		return result
	}
	// A module of the project may export a library function under its usual name.
	if name := syntax.DottedName(site.getCallee()); name != path && e.language == JavaScript {
		if result := e.callLibrary(name, site, false); result != nil {
			return result
		}
	}
	e.escapeGlobal(path)
	return e.callUnknown(site)
}

// callMethod returns the result of receiver.name(...).
func (e *evaluator) callMethod(receiver *value, name string, site *callSite) *value {
	if receiver.kind == kindChoice {
		return e.mapChoice(receiver, func(alternative *value) *value { return e.callMethod(alternative, name, site) })
	}
	if slices.Contains(reflectiveMembers, name) {
		e.result.HasComputedCalls = true
	}
	site.receiver = receiver
	if member := e.findMember(receiver, name); member != nil {
		return e.call(e.bindMember(receiver, member), site)
	}
	if result := e.callBuiltinMethod(receiver, name, site); result != nil {
		return result
	}
	if receiver.kind == kindGlobal {
		return e.call(e.getGlobalMember(receiver.text, name), site)
	}
	return e.callUnknownMethod(receiver, name, site)
}

// callUnknownMethod looks a method up by the name that the source gives its receiver.
func (e *evaluator) callUnknownMethod(receiver *value, name string, site *callSite) *value {
	site.receiver = receiver
	isBuiltinType := receiver.kind == kindRegexp || receiver.kind == kindList
	if !isBuiltinType {
		qualifiedName := syntax.DottedName(site.getCallee())
		if !strings.HasSuffix(qualifiedName, "."+name) {
			qualifiedName = "." + name
		}
		if result := e.callLibrary(qualifiedName, site, false); result != nil {
			return result
		}
	}
	e.escape(receiver)
	return e.callUnknown(site)
}

// callUnknown returns the result of a function that the evaluator cannot follow.
func (e *evaluator) callUnknown(site *callSite) *value {
	operands := site.getAllValues()
	e.escape(operands...)
	return newDerived(site.receiver, site.getCallee(), operands...)
}

// A libraryCall is a call that matches an entry of the function table.
type libraryCall struct {
	name   string
	spec   *functionSpec
	site   *callSite
	target *value // nil if the entry has no target
}

// callLibrary applies the first entry for name that fits the call, or returns nil if none does.
// isResolved reports that name is the path of a global, and not only the callee's spelling.
func (e *evaluator) callLibrary(name string, site *callSite, isResolved bool) *value {
	exact, suffix, wildcard := e.table.lookup(name)
	for group, specs := range [...][]*functionSpec{exact, suffix, wildcard} {
		for _, spec := range specs {
			target := e.selectArgument(site, spec.selectors[roleTarget])
			if target.value == nil && spec.selectors[roleTarget] != nil {
				continue
			}
			call := &libraryCall{name: name, spec: spec, site: site, target: target.value}
			var result *value
			switch {
			case spec.effectKind != 0:
				result = e.recordEffects(call, target, group == 0)
			case spec.model != nil && (isResolved || site.receiver != nil):
				result = spec.model(e, call)
			}
			if result != nil {
				return result
			}
		}
	}
	return nil
}

// selectArgument returns the first argument that one of selectors identifies. Its value is nil if
// there is none.
func (e *evaluator) selectArgument(site *callSite, selectors []selector) argument {
	for _, s := range selectors {
		switch {
		case s.keyword == receiverKeyword:
			if site.receiver != nil {
				return argument{keyword: receiverKeyword, value: site.receiver}
			}
		case s.keyword != "":
			if found := e.selectKeyword(site, s.keyword); found.value != nil {
				return found
			}
		case s.isVariadic:
			return argument{value: e.newList(getValues(site.positional[min(s.position, len(site.positional)):])...)}
		case s.position < len(site.positional):
			return site.positional[s.position]
		}
	}
	return argument{}
}

// selectKeyword finds a keyword argument or, outside Python, a member of an options object.
// It treats null as absent.
func (e *evaluator) selectKeyword(site *callSite, keyword string) argument {
	if i := site.findKeyword(keyword); i >= 0 && !site.keywords[i].value.isNull() {
		return site.keywords[i]
	}
	if e.language == Python {
		return argument{}
	}
	for _, options := range site.positional {
		for _, alternative := range options.value.getAlternatives() {
			if member := alternative.members.get(keyword); member != nil && !member.isNull() {
				return argument{keyword: keyword, value: member, node: findPropertyValue(options.node, keyword)}
			}
		}
	}
	return argument{}
}

// findPropertyValue returns the expression for key if object is a literal that has one, else object.
func findPropertyValue(object syntax.Node, key string) syntax.Node {
	if literal, ok := object.(*syntax.Dict); ok {
		for _, item := range literal.Items {
			if pair, ok := item.(*syntax.Pair); ok {
				if name, ok := pair.Key.(*syntax.String); ok && name.Value == key {
					return pair.Value
				}
			}
		}
	}
	return object
}
