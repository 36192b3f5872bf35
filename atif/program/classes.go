package program

import "github.com/tracegate/tracegate/atif/program/syntax"

func (e *evaluator) defineClass(n *syntax.Class) *value {
	e.escape(e.evalAll(n.Decorators...)...)
	class := &value{kind: kindClass}
	for _, base := range e.evalAll(n.Bases...) {
		for _, alternative := range base.getAlternatives() {
			if alternative.kind == kindClass {
				class.items = append(class.items, alternative)
			}
		}
	}
	e.runInBlockScope(func() {
		e.scope.class, class.members = class, &e.scope.bindings
		if e.language == JavaScript {
			e.assignName("this", class, bindLocal)
		}
		e.evalStatements(n.Body)
	})
	switch {
	case n.IsDeclaration && e.language == Python:
		e.assignName(n.Name, class, bindAssigned)
	case n.IsDeclaration:
		e.assignName(n.Name, class, bindLocal)
	}
	return class
}

func (e *evaluator) getConstructorName() string {
	if e.language == Python {
		return "__init__"
	}
	return "constructor"
}

// instantiate returns a new instance of class. Without a constructor, as in a dataclass, the
// keyword arguments become its members.
func (e *evaluator) instantiate(class *value, site *callSite) *value {
	constructor := e.findMember(class, e.getConstructorName())
	if constructor == nil {
		e.escape(getValues(site.positional)...)
		class.receiver = e.collectKeywords(site.keywords)
		class.receiver.class, class.receiver.isInexact = class, true
		return class.receiver
	}
	instance := e.newObject()
	instance.class, class.receiver = class, instance
	e.call(e.bindMember(instance, constructor), site)
	return instance
}

// getSampleInstance returns the receiver for a method that the program does not call: the latest
// instance of class, so that it has the members that other methods assigned.
func (e *evaluator) getSampleInstance(class *value) *value {
	if class.receiver == nil {
		class.receiver = e.newObject()
		class.receiver.class, class.receiver.isInexact = class, true
	}
	return class.receiver
}

// bindMember returns what reading member from owner gives: a bound method, the value of a property,
// or the member itself.
func (e *evaluator) bindMember(owner, member *value) *value {
	switch {
	case member.kind == kindChoice && member.isCallable():
		return e.mapChoice(member, func(alternative *value) *value { return e.bindMember(owner, alternative) })
	case member.kind != kindFunction:
		return owner.inherit(member)
	case owner.class != nil && (member.closure.hasDecorator("property") || member.closure.hasDecorator("cached_property")):
		return e.call(e.bindMethod(owner, member), new(callSite))
	}
	return e.bindMethod(owner, member)
}

func (e *evaluator) bindMethod(receiver, function *value) *value {
	c := function.closure
	e.spend(len(c.definition.node.Decorators))
	switch {
	case e.language != Python:
	case c.class == nil, function.receiver != nil, c.hasDecorator("staticmethod"):
		return function
	case c.hasDecorator("classmethod"):
		if receiver.class != nil {
			receiver = receiver.class
		}
	case receiver.class == nil:
		return function
	}
	return &value{kind: kindFunction, closure: c, receiver: receiver}
}

// superMarker is the text of the value that getSuper returns.
const superMarker = "super"

// getSuper returns the current method's receiver as an instance of the base classes.
func (e *evaluator) getSuper() *value {
	frame := e.scope.frame
	if frame.receiver == nil || frame.receiver.members == nil || frame.closure.class == nil {
		return newUnknown()
	}
	bases := &value{kind: kindClass, items: frame.closure.class.items}
	return &value{kind: kindObject, text: superMarker, members: frame.receiver.members, class: bases, isInexact: frame.receiver.isInexact}
}

// callInstance evaluates super(...), or the call of an instance that defines __call__.
func (e *evaluator) callInstance(instance *value, site *callSite) *value {
	name := "__call__"
	if instance.text == superMarker {
		if e.language == Python {
			return instance
		}
		name = e.getConstructorName()
	}
	if method := e.findMember(instance, name); method != nil {
		return e.call(e.bindMember(instance, method), site)
	}
	return e.callUnknown(site)
}
