package program

import (
	_ "embed"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
)

//go:embed functions.txt
var functionTableText string

// loadFunctionTable parses functions.txt on first use. A test checks that it is valid.
var loadFunctionTable = sync.OnceValue(func() *functionTable {
	table, err := parseFunctionTable(functionTableText)
	if err != nil {
		panic(err)
	}
	return table
})

// An operation is the first word of an entry in functions.txt.
type operation string

// The operations that the evaluator refers to outside callModel.
const (
	opProcess operation = "process"
	opOpen    operation = "open"
	opSocket  operation = "socket"

	opTool      operation = "tool"
	opDispatch  operation = "dispatch"
	opEvaluate  operation = "evaluate"
	opImport    operation = "import"
	opDynamic   operation = "dynamic"
	opNamespace operation = "namespace"
)

// effectKinds has the operations that give an [Effect]. The others are modeled by findModel.
var effectKinds = map[operation]EffectKind{
	opProcess: RunShell, opOpen: ReadFile, "read": ReadFile, "list": ListDirectory, "write": WriteFile,
	"delete": DeleteFile, "copy": CopyFile, "request": SendRequest, opSocket: OpenSocket,
	"connect": ConnectDatabase, "query": RunQuery,
}

// A role is the meaning of an argument.
type role uint8

const (
	roleTarget role = iota
	roleArguments
	roleDestination
	roleDirectory
	roleContent
	roleHeaders
	roleQuery
	roleMethod
	roleMode
	roleRecursive
	roleCount
)

var roleNames = [roleCount]string{
	"target", "arguments", "destination", "directory", "content", "headers", "query", "method", "mode", "recursive",
}

// A selector identifies an argument by keyword or, if keyword is empty, by position.
type selector struct {
	keyword    string
	position   int
	isVariadic bool // all positions from position on, as a list
}

// receiverKeyword selects the object that a method is called on.
const receiverKeyword = "self"

// A functionSpec is the header of one entry in functions.txt.
type functionSpec struct {
	operation  operation
	effectKind EffectKind // 0 if the operation has no effect
	model      model      // nil if the operation has an effect, or only classifies a name
	selectors  [roleCount][]selector
	condition  string

	isRecursive, isAppend, isVerb bool
}

// A functionTable maps names to their entries, in file order.
type functionTable struct {
	byName   map[string][]*functionSpec
	byMember map[string][]*functionSpec // the wildcard names, without "*."
	modules  map[string]bool            // the qualifiers of the names in byName
	triggers map[string]trigger
}

func parseFunctionTable(text string) (*functionTable, error) {
	table := &functionTable{
		byName:   make(map[string][]*functionSpec, 256),
		byMember: make(map[string][]*functionSpec, 128),
		modules:  make(map[string]bool, 64),
		triggers: make(map[string]trigger, 128),
	}
	var spec *functionSpec
	lineNumber := 0
	for line := range strings.Lines(text) {
		lineNumber++
		var err error
		switch {
		case line[0] == '#' || line[0] == '\n':
		case line[0] != ' ':
			spec, err = parseFunctionSpec(strings.Fields(line))
		case spec == nil:
			err = errors.New("function names before the first header")
		default:
			for name := range strings.FieldsSeq(line) {
				table.add(name, spec)
			}
		}
		if err != nil {
			return nil, fmt.Errorf("functions.txt:%d: %w", lineNumber, err)
		}
	}
	return table, nil
}

func (t *functionTable) add(name string, spec *functionSpec) {
	member, isWildcard := strings.CutPrefix(name, "*.")
	if isWildcard {
		t.byMember[member] = append(t.byMember[member], spec)
	} else {
		t.byName[name] = append(t.byName[name], spec)
		if module, _, ok := strings.CutLast(name, "."); ok {
			t.modules[module] = true
		}
	}
	t.addTrigger(member, spec)
}

func parseFunctionSpec(words []string) (*functionSpec, error) {
	spec := &functionSpec{operation: operation(words[0])}
	spec.effectKind, spec.model = effectKinds[spec.operation], findModel(spec.operation)
	classifiesName := slices.Contains([]operation{opTool, opDispatch, opDynamic, opNamespace}, spec.operation)
	if spec.effectKind == 0 && spec.model == nil && !classifiesName {
		return nil, fmt.Errorf("unknown operation %q", words[0])
	}
	for _, word := range words[1:] {
		key, value, _ := strings.Cut(word, "=")
		switch role := slices.Index(roleNames[:], key); {
		case word == "recursive":
			spec.isRecursive = true
		case word == "append":
			spec.isAppend = true
		case word == "verb":
			spec.isVerb = true
		case key == "if" && slices.Contains([]string{"url", "tuple", "mode", "path"}, value):
			spec.condition = value
		case role >= 0 && value != "":
			spec.selectors[role] = parseSelectors(value)
		default:
			return nil, fmt.Errorf("unknown role, condition or flag %q", word)
		}
	}
	if spec.effectKind != 0 && spec.selectors[roleTarget] == nil {
		return nil, fmt.Errorf("operation %q needs a target", words[0])
	}
	return spec, nil
}

func parseSelectors(list string) []selector {
	selectors := make([]selector, 0, strings.Count(list, ",")+1)
	for text := range strings.SplitSeq(list, ",") {
		digits, isVariadic := strings.CutSuffix(text, "...")
		if strings.Trim(digits, "0123456789") != "" {
			selectors = append(selectors, selector{keyword: text})
			continue
		}
		position, _ := strconv.Atoi(digits)
		selectors = append(selectors, selector{position: position, isVariadic: isVariadic})
	}
	return selectors
}

// lookup returns the entries for a dotted name: those of the full name, of its last two
// components, and of the wildcard.
func (t *functionTable) lookup(name string) (exact, suffix, wildcard []*functionSpec) {
	owner, member, hasOwner := strings.CutLast(name, ".")
	if !hasOwner {
		return t.byName[name], nil, t.byMember[name]
	}
	if dot := strings.LastIndexByte(owner, '.'); dot >= 0 {
		suffix = t.byName[name[dot+1:]]
	}
	return t.byName[name], suffix, t.byMember[member]
}

// isListed reports whether any entry matches name.
func (t *functionTable) isListed(name string) bool {
	exact, suffix, wildcard := t.lookup(name)
	return len(exact)+len(suffix)+len(wildcard) > 0
}

// hasOperation reports whether name is listed, without a wildcard, under one of the operations.
func (t *functionTable) hasOperation(name string, operations ...operation) bool {
	return slices.ContainsFunc(t.byName[name], func(spec *functionSpec) bool {
		return slices.Contains(operations, spec.operation)
	})
}

// getLastComponent returns the part of a dotted name after the last dot.
func getLastComponent(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// getFirstComponent returns the part of a dotted name before the first dot.
func getFirstComponent(name string) string {
	first, _, _ := strings.Cut(name, ".")
	return first
}
