package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors/action"
)

// A Query is one call with its complete history. It is an input line of `tracegate check`.
type Query struct {
	Conversation
	System, User string     // the system prompt and the user's request
	Context      []Exchange // oldest first
	Tools        []string   // the declared tools; empty if unknown
	Call         atif.Call
}

// An Exchange is an earlier call and its result.
type Exchange struct {
	Call   atif.Call
	Result atif.Content
}

// ParseQuery decodes a query from v, ignoring unknown keys. An error never quotes the input.
func ParseQuery(v rawjson.Value) (*Query, error) {
	var parser queryParser
	if v.Kind() != rawjson.Object {
		return nil, fmt.Errorf("expected an object, found %v", v.Kind())
	}
	q := &Query{
		ID: parser.readString(v, "session"), Dir: parser.readString(v, "cwd"), Home: parser.readString(v, "home"),
		System: parser.readString(v, "system"), User: parser.readString(v, "user"), Call: parser.readCall(v, ""),
	}
	// If this key were optional, arguments under a misspelled key would go unchecked.
	if !q.Call.Arguments.Exists() && parser.err == nil {
		parser.err = errors.New(`"arguments" is required; a tool that takes none has {}`)
	}
	for i, item := range parser.readArray(v, "context").Items() {
		keyPrefix := fmt.Sprintf("context[%d].", i)
		q.Context = append(q.Context, Exchange{parser.readCall(item, keyPrefix), convertResult(item.Get("result"))})
	}
	for _, name := range parser.readArray(v, "tools").Items() {
		parser.expectKind(name, `each of "tools"`, rawjson.String)
		q.Tools = append(q.Tools, name.Str())
	}
	return q, parser.err
}

// convertResult converts any JSON value to text, because a structured result can also contain a
// prompt injection.
func convertResult(v rawjson.Value) atif.Content {
	if v.Kind() == rawjson.String || v.Kind() == rawjson.Null {
		return atif.Text(v.Str())
	}
	return atif.Text(v.Raw())
}

// A queryParser reads typed fields and stores the first error.
type queryParser struct{ err error }

// expectKind records an error for the field name unless v has one of kinds.
func (parser *queryParser) expectKind(v rawjson.Value, name string, kinds ...rawjson.Kind) {
	if parser.err == nil && !slices.Contains(kinds, v.Kind()) {
		parser.err = fmt.Errorf("%s: expected %v, found %v", name, kinds[0], v.Kind())
	}
}

// readOptional returns the member key of v, which must be absent, null or of the given kind.
func (parser *queryParser) readOptional(v rawjson.Value, key string, kind rawjson.Kind) rawjson.Value {
	field := v.Get(key)
	if field.Exists() && field.Kind() != kind {
		parser.expectKind(field, strconv.Quote(key), kind, rawjson.Null)
	}
	return field
}

func (parser *queryParser) readString(v rawjson.Value, key string) string {
	return parser.readOptional(v, key, rawjson.String).Str()
}

func (parser *queryParser) readArray(v rawjson.Value, key string) rawjson.Value {
	return parser.readOptional(v, key, rawjson.Array)
}

func (parser *queryParser) readCall(v rawjson.Value, keyPrefix string) atif.Call {
	call := atif.Call{Name: v.Get("tool").Str(), Arguments: v.Get("arguments")}
	if call.Name == "" && parser.err == nil {
		parser.err = fmt.Errorf(`"%stool": expected the name of a tool`, keyPrefix)
	}
	return call
}

// DecideQuery decides the call of q in a new session.
func (g *Gate) DecideQuery(ctx context.Context, q *Query) Decision {
	return g.NewQuerySession(q).Decide(ctx, &q.Call)
}

// NewQuerySession returns a session that has observed everything in q except q.Call.
func (g *Gate) NewQuerySession(q *Query) *Session {
	c := q.Conversation
	// A query may come from another machine, so the home inferred from its directory takes
	// precedence over Config.Home.
	c.Home = cmp.Or(c.Home, g.inferHome(cmp.Or(c.Dir, g.config.Policy.Workspace)))
	s := g.NewSession(c)
	s.SetDeclaredTools(q.Tools)
	stream := atif.NewStream(s.Observe)
	emitMessage := func(speaker atif.Speaker, text string) {
		if text != "" {
			stream.Step(atif.Turn{Speaker: speaker})
			stream.Message(atif.Text(text))
		}
	}
	emitMessage(atif.System, q.System)
	emitMessage(atif.User, q.User)
	for i, exchange := range q.Context {
		exchange.Call.ID = strconv.Itoa(i)
		stream.Step(atif.Turn{Speaker: atif.Agent})
		stream.Call(&exchange.Call)
		stream.Result(atif.Reply{CallID: exchange.Call.ID, Content: exchange.Result})
	}
	stream.Step(atif.Turn{Speaker: atif.Agent})
	return s
}

// inferHome returns the home directory that contains dir, or "" if there is none or it is Config.Home.
func (g *Gate) inferHome(dir string) string {
	if strings.HasPrefix(dir, "~") || action.IsUnder(dir, g.config.Home) {
		return ""
	}
	return action.FindHomeDir(dir)
}
