package program

import (
	"path"
	"strings"
)

// modelJoinPath joins its arguments. Node's path.join is the only one that an absolute argument
// does not restart.
func (e *evaluator) modelJoinPath(call *libraryCall) *value {
	components := getValues(call.site.positional)
	isConstructor := getLastComponent(call.name) != "resolve"
	if len(components) == 0 && !isConstructor {
		return nil
	}
	e.escape(components...) // the callee may be another function of that name
	return e.joinPath(components, e.language == Python || call.spec.operation == "resolve_path")
}

// joinPath joins components with slashes. If restartsAtRoot is set, an absolute component discards
// those before it.
func (e *evaluator) joinPath(components []*value, restartsAtRoot bool) *value {
	var parts []*value
	for _, component := range components {
		switch {
		case component.kind == kindString && component.text == "":
			continue
		case restartsAtRoot && isAbsolutePath(component):
			parts = nil
		case len(parts) > 0:
			parts = append(parts, newString("/"))
		}
		parts = append(parts, component)
	}
	if len(parts) == 0 {
		return newInexactString(".")
	}
	return e.concatenate(parts...).toInexact()
}

func isAbsolutePath(v *value) bool {
	if v.kind == kindConcat && len(v.items) > 0 {
		v = v.items[0]
	}
	return v.kind == kindString && (strings.HasPrefix(v.text, "/") || v.isInexact && strings.HasPrefix(v.text, "~"))
}

func (e *evaluator) getDirname(file *value) *value {
	return e.mapText(file, func(text *value) *value {
		trimmed := strings.TrimRight(text.text, "/")
		switch base := path.Base(trimmed); {
		case strings.Contains(base, "${"): // the placeholder may contain slashes
			return newDynamicString("${dirname}" + trimmed)
		case trimmed == "":
			return text.toInexact()
		case base == "." || base == ".." || trimmed == "~":
			return text.withText(trimmed + "/..").toInexact()
		}
		return text.withText(path.Dir(trimmed)).toInexact()
	})
}

func (e *evaluator) getBasename(file *value) *value {
	return e.mapText(file, func(text *value) *value {
		base := path.Base(text.text)
		if text.isDynamic && !strings.Contains(text.text, "/") || strings.ContainsAny(base, "~*") {
			return newUnknown()
		}
		return text.withText(base).toInexact()
	})
}
