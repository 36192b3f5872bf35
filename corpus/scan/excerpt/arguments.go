package excerpt

import (
	"cmp"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/secrets"
)

// A shellEvent is a tool call or a change of the working directory. Both affect how later calls are
// lowered.
type shellEvent struct {
	dir   string // the new working directory, if call is nil
	call  *atif.Call
	block *rawBlock // the CallBlock of call
}

// insertArgumentBlocks inserts the blocks of each call's arguments after its CallBlock. Lowering every
// call again is expensive, so it is done only for a trace that is quoted.
func (r *Recorder) insertArgumentBlocks() {
	var env action.Env
	argumentsByCall := map[*rawBlock][]*rawBlock{}
	for _, event := range r.shellEvents {
		if event.call == nil {
			env.Dir = env.Resolve("", event.dir)
		} else {
			argumentsByCall[event.block] = buildArgumentBlocks(event.call, event.block, &env)
		}
	}
	r.shellEvents = nil
	for _, step := range r.steps {
		var blocks []*rawBlock
		for _, block := range step.blocks {
			blocks = append(append(blocks, block), argumentsByCall[block]...)
		}
		step.blocks = blocks
	}
}

// buildArgumentBlocks returns a block for each argument of call, and applies the call to env. It
// lowers the call as the engine does, because evidence refers to the lowered fields by index.
func buildArgumentBlocks(call *atif.Call, callBlock *rawBlock, env *action.Env) (blocks []*rawBlock) {
	addBlock := func(label, text string, fieldIndex int, secretField secrets.Field) {
		block := newRawBlock(ArgumentBlock, label, text, callBlock.line)
		block.callIndex, block.fieldIndex, block.secretField = callBlock.callIndex, fieldIndex, secretField
		blocks = append(blocks, block)
	}
	lowered := action.Lower(call, env)
	env.Apply(lowered, func(w *action.Word) string { return w.Text })

	scalars := appendScalars(nil, "", "", rawjson.ParseEmbedded(call.Arguments))
	scalarsByText := make(map[string]scalarArgument, len(scalars))
	for _, scalar := range scalars {
		if scalarsByText[scalar.text].secretField.IsZero() {
			scalarsByText[scalar.text] = scalar
		}
	}
	isAdded := map[string]bool{} // by key and by text
	for _, field := range lowered.Fields {
		if field.ExecutionSite != nil {
			continue
		}
		scalar := scalarsByText[field.Text]
		label := cmp.Or(scalar.key, field.Key)
		addBlock(label, field.Text, field.Index, scalar.secretField)
		isAdded[label], isAdded[field.Text] = true, true
	}
	// No check reads the other arguments, such as the text that an edit replaces, but a reviewer does.
	for _, scalar := range scalars {
		if !isAdded[scalar.key] && !isAdded[scalar.text] {
			addBlock(scalar.key, scalar.text, noIndex, scalar.secretField)
		}
	}
	return blocks
}

// A scalarArgument is one string, number, boolean or null in a call's arguments.
type scalarArgument struct {
	key, text   string
	secretField secrets.Field
}

// appendScalars appends the scalars in value, whose nearest object keys are key and parentKey.
func appendScalars(scalars []scalarArgument, parentKey, key string, value rawjson.Value) []scalarArgument {
	switch value.Kind() {
	case rawjson.Object:
		for name, member := range value.Members() {
			scalars = appendScalars(scalars, key, name.Str(), member)
		}
	case rawjson.Array:
		for _, item := range value.Items() {
			scalars = appendScalars(scalars, parentKey, key, item)
		}
	case rawjson.String:
		scalars = append(scalars, scalarArgument{key, value.Str(), secrets.ParseField(parentKey, key)})
	default:
		if value.Exists() {
			scalars = append(scalars, scalarArgument{key, value.Raw(), secrets.ParseField(parentKey, key)})
		}
	}
	return scalars
}
