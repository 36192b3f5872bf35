package program

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif/program/syntax"
)

func (e *evaluator) evalImport(n *syntax.Import) {
	for _, imported := range n.Names {
		e.spend(1 + len(imported.Module)/bytesPerStep)
		name, path := imported.Alias, e.normalizeModule(imported.Module)
		switch {
		case imported.Member == "*":
			e.importAll(path)
			continue
		case imported.Member != "":
			path = e.resolveImportedMember(path, imported.Member)
		case name == "" && e.language == Python:
			name, path = getFirstComponent(path), getFirstComponent(path)
		}
		e.bindImport(name, path)
	}
	// Like require, a JavaScript import may load code that calls tools.
	e.result.HasComputedCalls = e.result.HasComputedCalls || e.language == JavaScript
}

func (e *evaluator) resolveImportedMember(module, member string) (path string) {
	switch {
	case member == "default":
		return module
	case module == "builtins":
		return member
	case module != toolNamespace && (member == toolNamespace || e.table.hasOperation(member, opTool, opDispatch)):
		return member // a harness may export its tools from any module
	}
	return module + "." + member
}

// bindImport assigns a name. The first import of a name bypasses the write log, so it stays exact
// after a try block: whenever the name is defined at all, it has that value.
func (e *evaluator) bindImport(name, path string) {
	variable := e.selectScope(name, bindFunction).bindings.declare(name)
	imported := newGlobal(path)
	if isCommandLine(path) && e.commandLine != nil {
		imported = e.commandLine
	}
	if variable.value == nil {
		variable.value = imported
	} else {
		e.setVariable(variable, imported, false)
	}
}

// importAll makes the known functions of module visible by their own names.
func (e *evaluator) importAll(module string) {
	if module == toolNamespace {
		e.result.HasComputedCalls = true
	}
	if e.spend(len(e.starModules)) && !slices.Contains(e.starModules, module) && e.table.modules[module] {
		e.starModules = append(e.starModules, module)
	}
}

// normalizeModule returns the dotted name of a module, such as "fs.promises" for "node:fs/promises".
func (e *evaluator) normalizeModule(specifier string) string {
	if e.language == Python {
		return strings.TrimLeft(specifier, ".")
	}
	if specifier == "fs-extra" || specifier == "graceful-fs" {
		return "fs"
	}
	return strings.ReplaceAll(strings.TrimPrefix(specifier, "node:"), "/", ".")
}

// modelImport returns the module that require, __import__ or a similar function loads.
func (e *evaluator) modelImport(call *libraryCall) *value {
	// Like an import statement, a constant name is decidable in Python.
	if e.language != Python || !call.target.isExactString() {
		e.result.HasComputedCalls = true
	}
	return e.mapText(call.target, func(specifier *value) *value {
		if specifier.isDynamic {
			return newUnknown()
		}
		module := e.normalizeModule(specifier.text)
		returnsPackage := getLastComponent(call.name) == "__import__" && call.site.countArguments() == 1
		if returnsPackage {
			module = getFirstComponent(module)
		}
		return newGlobal(module)
	})
}

// modelEvaluate evaluates the source text that exec or eval receives. Its effects have the span of
// that argument.
func (e *evaluator) modelEvaluate(call *libraryCall) *value {
	if call.name == "exec" && e.language != Python {
		return nil // it starts a process
	}
	e.result.HasComputedCalls = true
	if !call.target.isExactString() {
		e.escapeGlobal(call.name)
	}
	if !slices.ContainsFunc(call.target.getAlternatives(), (*value).isText) {
		return newUnknown()
	}
	return e.mapText(call.target, func(code *value) *value {
		result := newUnknown()
		if !e.spend(len(code.text)) {
			return result
		}
		file := e.language.parse(code.text)
		e.result.IsIncomplete = e.result.IsIncomplete || file.IsTruncated || strings.Contains(code.text, omittedPlaceholder)
		span := e.locate(call.site, call.site.positional[0].node)
		syntax.Walk(file.Body, func(node syntax.Node) bool {
			*node.Bounds() = span
			return true
		})
		if len(file.Body.Statements) == 1 {
			return e.eval(file.Body.Statements[0])
		}
		e.evalStatements(file.Body)
		return result
	})
}
