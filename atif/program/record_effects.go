package program

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif/program/syntax"
)

// recordEffects adds an effect for each variant of call that meets its entry's condition. It returns
// the call's result, or nil if no variant does. isExactName reports that no wildcard was needed.
func (e *evaluator) recordEffects(call *libraryCall, target argument, isExactName bool) *value {
	if target.value.isRequest { // urlopen(Request(url)) is one request, unless it adds a body
		if e.selectArgument(call.site, call.spec.selectors[roleContent]).value == nil {
			return e.callUnknown(call.site)
		}
		target.value = target.value.items[0]
	}
	if call.spec.condition == "url" && !e.mayBeURL(target.value) {
		return nil
	}
	b := effectBuilder{call: call, target: target, renderer: renderer{evaluator: e, isShell: call.spec.operation == opProcess}}
	var last Effect
	firstIndex := len(e.result.Effects)
	for range b.renderer.variants() {
		if effect, ok := b.build(); ok {
			last = effect
			e.addEffect(call.site.node, effect)
		}
	}
	e.result.IsIncomplete = e.result.IsIncomplete || b.renderer.isTruncated
	if last.Kind == 0 {
		return nil
	}
	if call.spec.operation == opProcess && isExactName {
		e.result.HasComputedCalls = e.result.HasComputedCalls || b.isCommandInexact || call.site.isOpen
		return newDerived(nil, call.site.getCallee(), call.site.getAllValues()...) // it modifies no argument
	}
	result := e.callUnknown(call.site)
	effectIndex := -1
	if len(e.result.Effects) == firstIndex+1 {
		effectIndex = firstIndex
	}
	result.origin = newFileOrigin(&last, call.spec.operation == opOpen, effectIndex)
	switch getLastComponent(call.name) {
	case "Request":
		result.isRequest, result.items = true, []*value{target.value}
	case "walk": // not the top directory itself, because programs usually select among the subdirectories
		dir := e.joinPath([]*value{target.value, newDynamicString("${dir}")}, false)
		return e.newInexactList(e.newList(dir, newUnknown(), newUnknown()))
	case "scandir", "iterdir":
		return e.newInexactList(e.joinPath([]*value{target.value, newDynamicString("${name}")}, false))
	}
	return result
}

// mayBeURL reports whether v may start with a URL scheme. It avoids rendering every variant of the
// key in the many calls such as mapping.get(key).
func (e *evaluator) mayBeURL(v *value) bool {
	if !e.enter() {
		return false
	}
	defer e.leave()
	switch v.kind {
	case kindString:
		return hasURLScheme(v.text)
	case kindUnknown:
		return v.receiver != nil && e.mayBeURL(v.receiver)
	case kindChoice:
		return slices.ContainsFunc(v.items, e.mayBeURL)
	case kindConcat:
		return e.mayBeURL(v.items[0]) || slices.ContainsFunc(v.items, func(part *value) bool { return strings.Contains(part.text, "://") })
	}
	return false
}

func hasURLScheme(text string) bool {
	const maxPrefixLength = 32
	text = text[:min(len(text), maxPrefixLength)]
	rest := strings.TrimLeft(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+")
	return len(rest) < len(text) && strings.HasPrefix(rest, "://")
}

// An effectBuilder converts the arguments of one call to an Effect, in the renderer's current variant.
type effectBuilder struct {
	call             *libraryCall
	target           argument
	renderer         renderer
	isCommandInexact bool
}

func (b *effectBuilder) build() (effect Effect, ok bool) {
	spec := b.call.spec
	effect = Effect{Kind: spec.effectKind, Function: b.call.name, IsPartial: spec.isAppend}
	target := b.target
	target.value = b.renderer.resolve(target.value)
	if !b.meetsCondition(target.value) {
		return effect, false
	}
	switch {
	case spec.operation == opProcess:
		ok = b.buildCommand(&effect, target)
	case spec.operation == opSocket && target.value.kind == kindList && len(target.value.items) > 0:
		target.value = target.value.items[0]
		fallthrough
	default:
		effect.Target = b.render(target)
		ok = spec.condition != "url" || hasURLScheme(effect.Target.Text)
	}
	if !ok {
		return effect, false
	}

	effect.Destination, effect.Directory = b.render(b.selectRole(roleDestination)), b.render(b.selectRole(roleDirectory))
	content := b.selectRole(roleContent)
	effect.Content = b.renderPayload(content)
	effect.Replacements = listReplacements(content.value, effect.Target.Text)
	recursive := b.selectRole(roleRecursive).value
	effect.IsRecursive = spec.isRecursive || recursive != nil && recursive.text != "false"
	switch {
	case spec.operation == opOpen:
		mode := b.render(b.selectRole(roleMode))
		access, _, _ := strings.Cut(mode.Text, ":") // tarfile appends a compression format
		if !mode.IsDynamic && strings.ContainsAny(access, "wax+") {
			effect.Kind, effect.IsPartial = WriteFile, !strings.Contains(access, "w")
		}
	case effect.Kind == CopyFile:
		return effect, b.selectRole(roleDestination).value != nil
	case effect.Kind == SendRequest:
		effect.SendsData = content.value != nil
		b.buildRequest(&effect)
	}
	return effect, true
}

// meetsCondition checks the entry's conditions that do not need the target's text.
func (b *effectBuilder) meetsCondition(target *value) bool {
	switch b.call.spec.condition {
	case "tuple":
		return target.kind == kindList
	case "path":
		return target.isText()
	case "mode":
		mode := b.selectRole(roleMode).value
		return mode == nil || !mode.isText() || mode.isExactString() && strings.Trim(mode.text, "rwaxbt+") == ""
	}
	return true
}

// buildCommand sets Argv if the command has several words, and otherwise Target.
func (b *effectBuilder) buildCommand(effect *Effect, command argument) (ok bool) {
	var words []Argument
	if command.value.kind == kindList {
		words = b.renderItems(words, command)
	} else {
		words = append(words, b.render(command))
	}
	if more := b.selectRole(roleArguments); more.value != nil {
		more.value = b.renderer.resolve(more.value)
		if more.value.kind == kindList {
			words = b.renderItems(words, more)
		}
	}
	b.isCommandInexact = b.isCommandInexact || b.renderer.isInexact
	if len(words) == 1 {
		effect.Target = words[0]
	} else {
		effect.Kind, effect.Argv = StartProcess, words
	}
	return len(words) > 0
}

// renderItems appends the items of a list. Those of a literal have their own spans.
func (b *effectBuilder) renderItems(words []Argument, list argument) []Argument {
	literal, _ := list.node.(*syntax.List)
	for i, item := range list.value.items {
		word := argument{value: item, node: list.node}
		if literal != nil && len(literal.Items) == len(list.value.items) {
			word.node = literal.Items[i]
		}
		if !b.renderer.evaluator.spend(1) {
			break
		}
		words = append(words, b.render(word))
	}
	return words
}

func (b *effectBuilder) buildRequest(effect *Effect) {
	effect.Headers, effect.Query = b.renderPayload(b.selectRole(roleHeaders)), b.renderPayload(b.selectRole(roleQuery))
	method := "GET"
	if b.call.spec.isVerb {
		method = getLastComponent(b.call.name)
	} else if effect.SendsData {
		method = "POST"
	}
	effect.Method = strings.ToUpper(cmp.Or(b.render(b.selectRole(roleMethod)).Text, method))
}

// selectRole returns the argument that has the role. It treats null as absent.
func (b *effectBuilder) selectRole(r role) argument {
	selected := b.renderer.evaluator.selectArgument(b.call.site, b.call.spec.selectors[r])
	if selected.value != nil && selected.value.isNull() {
		return argument{}
	}
	return selected
}

func (b *effectBuilder) render(a argument) Argument { return b.renderWith(b.renderer.render, a) }

func (b *effectBuilder) renderPayload(a argument) Argument {
	return b.renderWith(b.renderer.renderPayload, a)
}

func (b *effectBuilder) renderWith(render func(*value) Argument, a argument) Argument {
	if a.value == nil {
		return Argument{}
	}
	rendered, node := render(a.value), a.node
	if a.keyword == receiverKeyword {
		node = findReceiverNode(b.call.site.getCallee())
	}
	rendered.Span = b.renderer.evaluator.locate(b.call.site, node)
	return rendered
}

// findReceiverNode returns the expression to cite for the receiver of a method: a dotted name
// together with the method, and any other expression without it.
func findReceiverNode(callee syntax.Node) syntax.Node {
	if member, ok := callee.(*syntax.Member); ok && syntax.DottedName(member) == "" {
		return member.Object
	}
	return callee
}

// locate returns the span of node without a leading string prefix. For a nil node it returns the
// span of the call, or else of the whole source.
func (e *evaluator) locate(site *callSite, node syntax.Node) syntax.Span {
	switch {
	case node == nil && site.node == nil:
		return syntax.Span{End: len(e.source)}
	case node == nil:
		return site.node.Span
	}
	span := *node.Bounds()
	if head := e.source[span.Start:min(span.Start+3, span.End)]; e.language == Python {
		if quote := strings.IndexAny(head, `"'`); quote > 0 && strings.Trim(head[:quote], "rbfuRBFU") == "" {
			span.Start += quote
		}
	}
	return span
}

// An effectKey identifies an effect, to drop the repetitions that loops and calls cause.
type effectKey struct {
	node syntax.Node
	kind EffectKind
	text string
}

func (e *evaluator) addEffect(node syntax.Node, effect Effect) {
	e.effectCallCount++
	var text strings.Builder
	for _, a := range append([]Argument{effect.Target, effect.Destination, effect.Directory}, effect.Argv...) {
		text.WriteString(a.Text)
		text.WriteByte(0)
	}
	if strings.Contains(text.String(), omittedPlaceholder) || len(e.result.Effects) == maxEffects {
		e.result.IsIncomplete = true
	}
	for _, part := range [...]string{effect.Content.Text, effect.Headers.Text, effect.Query.Text, effect.Method} {
		text.WriteString(part)
		text.WriteByte(0)
	}
	key := effectKey{node: node, kind: effect.Kind, text: text.String()}
	writesContent := effect.Kind == WriteFile && effect.Content.Text != ""
	// Running or restoring a script is not a repetition if a file was written in between.
	dependsOnWrites := writesContent || effect.Kind == RunShell || effect.Kind == StartProcess
	writeCount, isSeen := e.seenEffects[key]
	isRepeated := isSeen && (!dependsOnWrites || e.isSecondPass || writeCount == e.contentWriteCount)
	if isRepeated || len(e.result.Effects) == maxEffects {
		return
	}
	if e.seenEffects == nil {
		e.seenEffects = map[effectKey]int{}
	}
	if writesContent {
		e.contentWriteCount++
	}
	e.seenEffects[key] = e.contentWriteCount
	e.result.Effects = append(e.result.Effects, effect)
}
