package program

import "strings"

// A trigger is the set of circumstances in which an identifier makes a source worth evaluating.
type trigger uint8

const (
	triggerAlways  trigger = 1 << iota
	triggerWithURL         // the source may contain a URL
	triggerInCell          // the source may call tools
	triggerTool            // it names a tool, and is also a triggerInCell
	triggerModule          // the source also has a triggerMember, or may compute one
	triggerMember
)

// addTrigger records the identifiers that a source needs in order to call name.
func (t *functionTable) addTrigger(name string, spec *functionSpec) {
	word := getFirstComponent(name)
	switch {
	case spec.condition == "url":
		t.triggers[word] |= triggerWithURL
	case spec.operation == opTool, spec.operation == opDispatch:
		t.triggers[word] |= triggerInCell | triggerTool
	case word == "import", word == "this": // also common keywords
	case spec.operation == opDynamic:
		t.triggers[word] |= triggerInCell
	case spec.effectKind == 0 && spec.operation != opEvaluate && spec.operation != opImport:
	case word == name || strings.HasSuffix(name, "$"):
		t.triggers[word] |= triggerAlways
	default:
		t.triggers[word] |= triggerModule
		t.triggers[getLastComponent(name)] |= triggerMember
	}
}

// mayHaveEffects reports whether source names anything in the function table. It is much cheaper
// than parsing.
func mayHaveEffects(language Language, mode Mode, source string) bool {
	active := triggerAlways
	if strings.Contains(source, ":/") || strings.Contains(source, "http") {
		active |= triggerWithURL
	}
	if mode == Cell {
		active |= triggerInCell
	}
	mayEscapeToShell := mode == Cell && strings.ContainsAny(source, "!%") || language == Generic && strings.Contains(source, "`")
	if mayEscapeToShell || strings.Contains(source, "import(") {
		return true
	}
	if language != Python || strings.Contains(source, "getattr") || strings.Contains(source, "__dict__") {
		active |= triggerModule
	}
	found := loadFunctionTable().findTriggers(source, active)
	return found&active != 0 || found&triggerModule != 0 && found&triggerMember != 0
}

// findTriggers returns the union of the triggers of the identifiers in source. It stops early at
// any of stop.
func (t *functionTable) findTriggers(source string, stop trigger) (found trigger) {
	for start := 0; start < len(source) && found&stop == 0; start++ {
		end := start
		for end < len(source) && isIdentifierByte(source[end]) {
			end++
		}
		if end > start+1 {
			found |= t.triggers[source[start:end]]
		}
		start = end
	}
	return found
}

func isIdentifierByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_' || c == '$'
}
