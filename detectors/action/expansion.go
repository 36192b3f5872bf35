package action

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// An expander performs a shell's word expansion. It does not expand wildcards.
type expander struct{ shell *shell }

// A fieldBuilder collects the fields that shell words expand to.
type fieldBuilder struct {
	site         Site
	splitsFields bool // unquoted expansions are split at white space
	fields       []Word

	current     Word
	text        strings.Builder
	isStarted   bool // the current field exists, even if it is empty
	hasWildcard bool
}

func (b *fieldBuilder) writeText(text string, isQuoted bool) {
	b.text.WriteString(text)
	b.isStarted = b.isStarted || isQuoted || text != ""
	b.hasWildcard = b.hasWildcard || !isQuoted && strings.ContainsAny(text, "*?[")
}

// writeValue appends the result of an expansion, with field splitting where it applies.
func (b *fieldBuilder) writeValue(value Word, isQuoted bool) {
	b.current.Sources = append(b.current.Sources, value.Sources...)
	maySplit := b.splitsFields && !isQuoted && !value.Dynamic
	if !maySplit || !strings.ContainsAny(value.Text, " \t\n") {
		b.current.Dynamic = b.current.Dynamic || value.Dynamic
		// A wildcard that represents many paths, such as a loop variable, survives quoting.
		b.writeText(value.Text, isQuoted && (value.Quoted || !strings.ContainsAny(value.Text, "*?[")))
		b.isStarted = b.isStarted || isQuoted
		return
	}
	if value.Text[0] <= ' ' {
		b.endField()
	}
	for i, field := range strings.Fields(value.Text) {
		if i > 0 {
			b.endField()
		}
		b.writeText(field, false)
	}
}

func (b *fieldBuilder) endField() {
	if b.isStarted || !b.splitsFields {
		b.current.Site, b.current.Text, b.current.Quoted = b.site, b.text.String(), !b.hasWildcard
		b.fields = append(b.fields, b.current)
	}
	b.current, b.isStarted, b.hasWildcard = Word{}, false, false
	b.text.Reset()
}

// expandWord expands word to a single value, as in an assignment or a redirection.
func (e expander) expandWord(word *syntax.Word) Word {
	b := fieldBuilder{site: e.shell.sourceMap.locateNode(word), fields: e.shell.lowerer.arena.words.allocateSlice(1)}
	e.expandParts(&b, word.Parts, false)
	b.endField()
	return b.fields[0]
}

// expandArguments expands a command's words, with brace expansion and field splitting.
func (e expander) expandArguments(words []*syntax.Word) []Word {
	b := fieldBuilder{splitsFields: true, fields: e.shell.lowerer.arena.words.allocateSlice(len(words))}
	for _, word := range words {
		b.site = e.shell.sourceMap.locateNode(word)
		if text, ok := getLiteralText(word); ok {
			b.fields = append(b.fields, Word{Site: b.site, Text: text, Quoted: true})
			continue
		}
		for _, variant := range expandBraces(word) {
			e.expandParts(&b, variant.Parts, false)
			b.endField()
		}
	}
	return b.fields
}

// expandBraces returns the first 64 words that word's braces expand to.
func expandBraces(word *syntax.Word) []*syntax.Word {
	const maxVariants = 64
	// SplitBraces modifies its argument, and a loop visits word again.
	braced := &syntax.Word{Parts: word.Parts}
	if !syntax.SplitBraces(braced) {
		return []*syntax.Word{word}
	}
	var variants []*syntax.Word
	for variant, err := range expand.BracesSeq(nil, braced) {
		if err != nil || len(variants) == maxVariants {
			break
		}
		variants = append(variants, variant)
	}
	return variants
}

// getLiteralText is the fast path for the many words that have nothing to expand.
func getLiteralText(word *syntax.Word) (text string, ok bool) {
	if len(word.Parts) != 1 {
		return "", false
	}
	switch part := word.Parts[0].(type) {
	case *syntax.SglQuoted:
		return part.Value, !part.Dollar
	case *syntax.Lit:
		for i := range len(part.Value) {
			switch part.Value[i] {
			case '\\', '{', '*', '?', '[':
				return "", false
			}
		}
		return part.Value, true
	}
	return "", false
}

// expandHeredoc returns the body of a heredoc, and marks it as data until a command executes it.
func (e expander) expandHeredoc(redirect *syntax.Redirect) Word {
	sourceMap := e.shell.sourceMap
	if redirect.Hdoc == nil {
		return Word{Site: sourceMap.locateNode(redirect)}
	}
	b := fieldBuilder{site: sourceMap.locateNode(redirect.Hdoc)}
	sourceMap.setRole(b.site, RoleSaved)
	if delimiter := redirect.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) { // it is quoted
		return Word{Site: b.site, Text: redirect.Hdoc.Lit(), Quoted: true}
	}
	e.expandParts(&b, redirect.Hdoc.Parts, true)
	b.endField()
	return b.fields[0]
}

func (e expander) expandParts(b *fieldBuilder, parts []syntax.WordPart, isQuoted bool) {
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			b.writeText(removeBackslashes(p.Value, isQuoted), isQuoted)
		case *syntax.SglQuoted:
			if p.Dollar {
				b.writeText(decodeEscapes(p.Value), true)
			} else {
				b.writeText(p.Value, true)
			}
		case *syntax.DblQuoted:
			b.isStarted = true
			e.expandParts(b, p.Parts, true)
		case *syntax.ParamExp:
			e.expandParameter(b, p, isQuoted)
		case *syntax.CmdSubst:
			b.writeValue(e.substituteCommands(p, p.Stmts), isQuoted)
		case *syntax.ProcSubst:
			path := e.newUnknownWord(p)
			path.Sources = e.substituteCommands(p, p.Stmts).Sources
			b.writeValue(path, true)
		default:
			e.lowerSubstitutions(p)
			b.writeValue(e.newUnknownWord(p), true)
		}
	}
}

// newUnknownWord returns a Dynamic word with the source text of node.
func (e expander) newUnknownWord(node syntax.Node) Word {
	text := e.shell.text
	end := min(int(node.End().Offset()), len(text))
	return Word{Text: text[min(int(node.Pos().Offset()), end):end], Dynamic: true}
}

// removeBackslashes removes the backslashes that quote a character, outside or inside double quotes.
func removeBackslashes(text string, isQuoted bool) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		isEscape := text[i] == '\\' && i+1 < len(text)
		if isEscape && (!isQuoted || strings.IndexByte("$`\"\\", text[i+1]) >= 0) {
			i++
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

// decodeEscapes decodes sequences such as \n, as $'...' and echo -e do.
func decodeEscapes(text string) string {
	// A nil Config would share one buffer between all goroutines.
	decoded, _, err := expand.Format(new(expand.Config), text, nil)
	if err != nil {
		return text
	}
	return decoded
}

// substituteCommands lowers the statements of a substitution and returns their output, which is
// Dynamic unless it is known.
func (e expander) substituteCommands(node syntax.Node, statements []*syntax.Stmt) Word {
	s, call := e.shell, e.shell.lowerer.call
	site := s.sourceMap.locateNode(node)
	s.sourceMap.setRole(site, RoleExecuted)
	subshell := s.newSubshell()
	subshell.clearInput()
	subshell.isOutputSaved, subshell.isOutputPiped = false, true
	firstCommand := len(call.Commands)
	var out output
	s.lowerer.runNested(0, func() { out = subshell.lowerStatements(statements) })

	value := e.newUnknownWord(node)
	if len(statements) == 1 && statements[0].Cmd == nil { // $(<file) is lowered like $(cat <file)
		cat := s.addCommand(site, Word{Text: "cat"}, nil)
		if count := len(call.Files); count > 0 && call.Files[count-1].Command == nil {
			call.Files[count-1].Command = cat
		}
		value.Sources = []*Command{cat}
		return value
	}
	if !out.isDynamic() {
		value = Word{Text: strings.TrimRight(out.text.Text, "\n")}
	}
	value.Sources = slices.Clip(call.Commands[firstCommand:])
	return value
}

// lowerSubstitutions lowers the command substitutions inside a construct that is not evaluated.
func (e expander) lowerSubstitutions(node syntax.Node) {
	syntax.Walk(node, func(child syntax.Node) bool {
		substitution, isSubstitution := child.(*syntax.CmdSubst)
		if isSubstitution {
			e.substituteCommands(substitution, substitution.Stmts)
		}
		return !isSubstitution
	})
}
