package wire

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/tracegate/tracegate/atif/rawjson"
)

// A partialCall assembles a call that Vertex AI streams as values at JSON paths. The client
// receives it as one part, so it cannot assemble a call that differs from the one decided.
type partialCall struct {
	id, name, signature string
	completeArgs        rawjson.Value // arguments that arrived in args, not in partialArgs
	partialArgs         jsonNode
	malformed           bool

	// The latest part and its event. The assembled call or its notice replaces that part.
	latestEvent *event
	latestPart  rawjson.Value
}

func getFunctionCall(part rawjson.Value) rawjson.Value {
	return part.First("functionCall", "function_call")
}

func getThoughtSignature(part rawjson.Value) rawjson.Value {
	return part.First("thoughtSignature", "thought_signature")
}

func getPartialArgs(function rawjson.Value) rawjson.Value {
	return function.First("partialArgs", "partial_args")
}

func willContinue(v rawjson.Value) bool { return v.First("willContinue", "will_continue").Bool() }

// isContinuedBy reports whether function has the same name and id as c, or omits them.
func (c *partialCall) isContinuedBy(function rawjson.Value) bool {
	return cmp.Or(function.Get("name").Str(), c.name) == c.name && cmp.Or(function.Get("id").Str(), c.id) == c.id
}

// addPart adds the arguments in part to c, and replaces part with empty text in e.
func (c *partialCall) addPart(e *event, part rawjson.Value) {
	function := getFunctionCall(part)
	c.latestEvent, c.latestPart = e, part
	c.id, c.name = cmp.Or(c.id, function.Get("id").Str()), cmp.Or(c.name, function.Get("name").Str())
	c.signature = cmp.Or(c.signature, getThoughtSignature(part).Raw())
	if args := function.Get("args"); args.Exists() && args.Raw() != "{}" {
		c.completeArgs, c.malformed = args, c.malformed || c.completeArgs.Exists()
	}
	for _, fragment := range getPartialArgs(function).Items() {
		target := c.partialArgs.getOrAddPath(fragment.First("jsonPath", "json_path").Str())
		c.malformed = c.malformed || target == nil || !target.appendValue(fragment)
	}
	c.malformed = c.malformed || c.completeArgs.Exists() && c.partialArgs.kind != rawjson.Absent
	e.replace(part, `{"text":""}`)
}

// assemblePart returns the call as a single functionCall part.
func (c *partialCall) assemblePart() rawjson.Value {
	arguments := "{}"
	if c.completeArgs.Exists() {
		arguments = c.completeArgs.Raw()
	} else if c.partialArgs.kind != rawjson.Absent {
		arguments = c.partialArgs.encode()
	}
	function := encodeObject("id", quoteOrOmit(c.id), "name", rawjson.Quote(c.name), "args", arguments)
	return parseJSON(encodeObject("functionCall", function, "thoughtSignature", c.signature))
}

// A jsonNode is a JSON value that is assembled from partialArgs.
type jsonNode struct {
	kind     rawjson.Kind
	key      string
	children []*jsonNode
	byKey    map[string]*jsonNode
	text     strings.Builder // the content of a string, or the JSON text of another scalar
	complete bool
}

// pathSegmentPattern matches one segment of a JSONPath (RFC 9535) that selects a single value.
var pathSegmentPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:\.([^.\[]+)|\[(\d+)\]|\['((?:[^'\\]|\\.)*)'\]|\["((?:[^"\\]|\\.)*)"\])`)
})

// getOrAddPath returns the node at the JSONPath path, creating it and its parents as needed. It
// returns nil if path is invalid, is deeper than 100, or conflicts with an earlier path.
func (n *jsonNode) getOrAddPath(path string) *jsonNode {
	const maxDepth = 100
	path, rooted := strings.CutPrefix(path, "$")
	for depth := 0; path != "" && n != nil; depth++ {
		segment := pathSegmentPattern().FindStringSubmatch(path)
		if segment == nil || !rooted || depth == maxDepth {
			return nil
		}
		path = path[len(segment[0]):]
		if segment[2] != "" {
			n = n.getOrAddItem(segment[2])
		} else {
			n = n.getOrAddMember(segment[1] + rawjson.Unescape(strings.ReplaceAll(segment[3], `\'`, "'")+segment[4]))
		}
	}
	return n
}

// trySetKind sets the kind of a new node, and reports whether the node has that kind.
func (n *jsonNode) trySetKind(kind rawjson.Kind) bool {
	n.kind = cmp.Or(n.kind, kind)
	return n.kind == kind
}

// getOrAddItem returns the array item at the decimal index digits, or nil if that would leave a
// gap.
func (n *jsonNode) getOrAddItem(digits string) *jsonNode {
	index, err := strconv.Atoi(digits)
	if err != nil || index > len(n.children) || !n.trySetKind(rawjson.Array) {
		return nil
	}
	if index == len(n.children) {
		n.children = append(n.children, new(jsonNode))
	}
	return n.children[index]
}

func (n *jsonNode) getOrAddMember(key string) *jsonNode {
	if !n.trySetKind(rawjson.Object) {
		return nil
	}
	if n.byKey == nil {
		n.byKey = map[string]*jsonNode{}
	}
	if n.byKey[key] == nil {
		n.byKey[key] = &jsonNode{key: key}
		n.children = append(n.children, n.byKey[key])
	}
	return n.byKey[key]
}

// appendValue adds the scalar in one entry of partialArgs. It reports false if fragment is invalid
// or conflicts with the node's value.
func (n *jsonNode) appendValue(fragment rawjson.Value) bool {
	kind, text := rawjson.String, ""
	for key, value := range fragment.Members() {
		switch key.Str() {
		case "jsonPath", "json_path", "willContinue", "will_continue":
		case "nullValue", "null_value":
			kind, text = rawjson.Null, "null"
		case "stringValue", "string_value":
			kind, text = value.Kind(), value.Str()
		case "numberValue", "number_value", "boolValue", "bool_value":
			kind, text = value.Kind(), value.Raw()
		default:
			return false
		}
	}
	if kind == rawjson.String && text == "" && n.complete {
		return true
	}
	isContainer := kind == rawjson.Object || kind == rawjson.Array
	isScalar := kind == rawjson.String || text != "" && !isContainer
	if n.complete || !isScalar || !n.trySetKind(kind) {
		return false
	}
	n.text.WriteString(text)
	n.complete = kind != rawjson.String || !willContinue(fragment)
	return true
}

func (n *jsonNode) encode() string {
	var entries []string
	for _, child := range n.children {
		if n.kind == rawjson.Object {
			entries = append(entries, child.key)
		}
		entries = append(entries, child.encode())
	}
	switch n.kind {
	case rawjson.Object:
		return encodeObject(entries...)
	case rawjson.Array:
		return encodeArray(entries...)
	case rawjson.String:
		return rawjson.Quote(n.text.String())
	}
	return cmp.Or(n.text.String(), "null")
}
