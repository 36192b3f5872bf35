package program

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
)

const (
	// toolNamespace is the global whose members are the agent's tools.
	toolNamespace = "tools"
	// computedToolName replaces the key in tools[key] when it is unknown.
	computedToolName = "${name}"
)

// canReachTools reports whether code that holds the global with the dotted name path can call a
// tool or start a process.
func (e *evaluator) canReachTools(path string) bool {
	root := getFirstComponent(path)
	return root == toolNamespace || e.table.hasOperation(root, opDynamic) ||
		e.table.hasOperation(path, opTool, opDispatch, opNamespace, opProcess)
}

// exposesAllTools reports whether code that holds a JavaScript global can call any tool by name.
func exposesAllTools(path string) bool {
	return path == toolNamespace || path == "eval" || path == "Function" || isGlobalObject(path)
}

func isGlobalObject(path string) bool { return path == "globalThis" || path == "global" }

// escapeGlobal records that code which the evaluator cannot follow may call the global at path.
func (e *evaluator) escapeGlobal(path string) {
	if e.mode == Script || !e.canReachTools(path) {
		return
	}
	e.result.HasComputedCalls = true
	name, isTool := strings.CutPrefix(path, toolNamespace+".")
	switch {
	case strings.Contains(path, computedToolName), e.language == JavaScript && exposesAllTools(path):
		e.result.HasComputedToolName = true
	case isTool:
		e.addOtherTool(name)
	}
}

// recordToolCall records the call of the global with the dotted name path, if that is a tool.
func (e *evaluator) recordToolCall(path string, site *callSite) (isTool bool) {
	name, isInNamespace := strings.CutPrefix(path, toolNamespace+".")
	owner, method, hasOwner := strings.CutLast(name, ".")
	switch {
	case e.table.hasOperation(path, opDispatch):
		e.recordDispatchedCall(site)
	case !isInNamespace && !e.table.hasOperation(path, opTool):
		return false
	case strings.Contains(name, computedToolName):
		e.result.HasComputedCalls, e.result.HasComputedToolName = true, true
	case hasOwner && slices.Contains([]string{"call", "apply", "bind"}, method):
		e.addOtherTool(owner)
	default:
		e.addToolCall(name, site)
	}
	return true
}

// recordDispatchedCall records call_tool(name, arguments).
func (e *evaluator) recordDispatchedCall(site *callSite) {
	names := []*value{newUnknown()}
	if len(site.positional) > 0 {
		names = site.positional[0].value.getAlternatives()
	}
	for _, name := range names {
		if name.kind != kindString || name.isDynamic {
			e.result.HasComputedCalls, e.result.HasComputedToolName = true, true
			continue
		}
		e.result.HasComputedCalls = e.result.HasComputedCalls || !site.positional[0].value.isExactString()
		e.addToolCall(name.text, &callSite{positional: site.positional[1:], keywords: site.keywords, isOpen: site.isOpen})
	}
}

// addOtherTool records a call whose arguments are unknown.
func (e *evaluator) addOtherTool(name string) {
	e.result.HasComputedCalls = true
	if e.spend(len(name) / bytesPerStep) {
		e.result.OtherTools = append(e.result.OtherTools, Prefix+name)
	}
}

func (e *evaluator) addToolCall(name string, site *callSite) {
	if site.isOpen || len(e.result.ToolCalls) == maxToolCalls {
		e.addOtherTool(name)
		return
	}
	encoded, isComplete := e.encodeJSON(e.mergeToolArguments(site), 0)
	if !isComplete && len(encoded) <= len("{}") {
		e.addOtherTool(name)
		return
	}
	e.result.HasComputedCalls = e.result.HasComputedCalls || !isComplete
	call := atif.Call{Name: Prefix + name}
	call.Arguments, _ = rawjson.Parse(encoded) // encodeJSON writes only valid JSON
	// The second pass of a loop repeats the calls of the first, unless the callee has changed.
	if !e.isSecondPass || !slices.ContainsFunc(e.result.ToolCalls, func(c atif.Call) bool { return c.Name == call.Name }) {
		e.result.ToolCalls = append(e.result.ToolCalls, call)
	}
}

// mergeToolArguments returns a single positional argument as it is, and otherwise one object.
func (e *evaluator) mergeToolArguments(site *callSite) *value {
	if len(site.positional) == 1 && len(site.keywords) == 0 {
		return site.positional[0].value
	}
	// Without the tool's signature, a positional argument has no name of its own.
	object := e.collectKeywords(site.keywords)
	if len(site.positional) > 0 {
		object.members.declare("input").value = site.positional[0].value
	}
	if len(site.positional) > 1 {
		object.members.declare("arguments").value = e.newList(getValues(site.positional[1:])...)
	}
	return object
}

// encodeJSON returns the exact part of v as JSON, or "", and whether that is all of v. An object
// keeps its exact members; a list with an inexact item is omitted.
func (e *evaluator) encodeJSON(v *value, depth int) (encoded string, isComplete bool) {
	const maxDepth = 200
	if v.isInexact || v.isBeingRendered || depth > maxDepth || !e.spend(1+len(v.text)/bytesPerStep) {
		return "", false
	}
	v.isBeingRendered = true
	defer func() { v.isBeingRendered = false }()
	var parts []string
	switch {
	case v.kind == kindScalar:
		return v.text, true
	case v.kind == kindString:
		return rawjson.Quote(v.text), true
	case v.kind == kindList:
		for _, item := range v.items {
			part, isItemComplete := e.encodeJSON(item, depth+1)
			if !isItemComplete || !e.spend(len(part)/bytesPerStep) {
				return "", false
			}
			parts = append(parts, part)
		}
		return "[" + strings.Join(parts, ",") + "]", true
	case v.isMapping():
		isComplete = true
		for name, member := range v.members.all() {
			part, isMemberComplete := e.encodeJSON(member, depth+1)
			isComplete = e.spend((len(name)+len(part))/bytesPerStep) && isComplete && isMemberComplete
			if part != "" {
				parts = append(parts, rawjson.Quote(name)+":"+part)
			}
		}
		return "{" + strings.Join(parts, ",") + "}", isComplete
	}
	return "", false
}
