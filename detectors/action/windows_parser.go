package action

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
)

// A windowsParser parses and lowers PowerShell or cmd text. It recognizes statements, pipes, quotes,
// brackets and plain variables, which covers one-liners.
type windowsParser struct {
	shell  shell
	offset int // in shell.text
}

func lowerWindowsText(s *shell, source Word) output {
	p := windowsParser{shell: *s}
	p.shell.text, p.shell.sourceMap = source.Text, newSourceMap(source)
	return p.lowerStatements(0)
}

func (p *windowsParser) getRemainingText() string { return p.shell.text[p.offset:] }

// lowerStatements lowers statements up to the closing bracket, or to the end if closing is 0.
func (p *windowsParser) lowerStatements(closing byte) (out output) {
	s, call := &p.shell, p.shell.lowerer.call
	s.clearInput()
	for p.offset < len(s.text) {
		if len(call.Commands) >= maxCommands {
			s.lowerer.reportExceededLimit()
			p.offset = len(s.text)
			break
		}
		if words := p.parseStatement(); len(words) > 0 {
			out = p.lowerStatement(words)
		}
		s.clearInput()
		rest := p.getRemainingText()
		p.offset = min(p.offset+1, len(s.text))
		switch producer := out.lastCommand; {
		case rest == "" || rest[0] == closing:
			return out
		case strings.HasPrefix(rest, "||"):
			p.offset++
		case rest[0] == '|' && producer != nil:
			s.stdin, s.pipedFrom = &Word{Site: producer.Site, Dynamic: true, Sources: []*Command{producer}}, producer
		}
	}
	return out
}

// parseStatement returns the words before the next separator, which it does not consume.
func (p *windowsParser) parseStatement() (words []Word) {
	for p.offset < len(p.shell.text) {
		switch p.shell.text[p.offset] {
		case ' ', '\t', '\r', ',':
			p.offset++
		case '#':
			p.offset += len(cutBefore(p.getRemainingText(), "\n"))
		case ';', '\n', '|', '&', ')', '}':
			return words
		default:
			words = append(words, p.parseWord())
		}
	}
	return words
}

// parseWord parses one word, and lowers the statements in its brackets.
func (p *windowsParser) parseWord() (word Word) {
	source, start := p.shell.text, p.offset
	var text strings.Builder
	for p.offset < len(source) && strings.IndexByte(" \t\r\n,;|&)}", source[p.offset]) < 0 {
		c := source[p.offset]
		p.offset++
		switch c {
		case '\'', '"':
			quoted := cutBefore(p.getRemainingText(), string(c))
			text.WriteString(quoted)
			p.offset = min(p.offset+len(quoted)+1, len(source))
		case '(':
			word.Sources, word.Dynamic = append(word.Sources, p.lowerBracketed(start, ')')...), true
		case '{':
			word.Sources, word.Dynamic = append(word.Sources, p.lowerBracketed(start, '}')...), true
		case '`', '^': // escape characters
		default:
			text.WriteByte(c)
		}
	}
	word.Site, word.Text = p.shell.sourceMap.locateSpan(match.Span{Start: start, End: p.offset}), text.String()
	return p.expandWord(word)
}

// lowerBracketed lowers the statements up to closing and returns their commands. The argument of
// WebClient's download methods is parsed as a command, and becomes a request.
func (p *windowsParser) lowerBracketed(wordStart int, closing byte) []*Command {
	call := p.shell.lowerer.call
	firstCommand, inner := len(call.Commands), *p
	p.shell.lowerer.runNested(0, func() { inner.lowerStatements(closing) })
	commands := call.Commands[firstCommand:]
	method := p.shell.text[max(wordStart, p.offset-len(".DownloadString(")):p.offset]
	if len(commands) > 0 && match.ContainsAnyFold(method, ".DownloadString(", ".DownloadData(") {
		requestLowerer{&p.shell, commands[0]}.addRequest(commands[0].Program, "GET")
	}
	p.offset = inner.offset
	return commands
}

// expandWord replaces backslashes by slashes, and expands a variable at the start of word.
func (p *windowsParser) expandWord(word Word) Word {
	word.Text = strings.ReplaceAll(word.Text, `\`, "/")
	if !strings.HasPrefix(word.Text, "$") && !strings.HasPrefix(word.Text, "%") {
		return word
	}
	reference := cutBefore(word.Text, "/")
	name, rest := strings.TrimPrefix(strings.ToLower(strings.Trim(reference, "$%")), "env:"), word.Text[len(reference):]
	if value, ok := p.shell.state.variables[name]; ok && len(value.Text) <= maxVarBytes {
		word.Text, word.Dynamic, word.Sources = value.Text+rest, value.Dynamic, value.Sources
	} else if text, ok := loadWindowsTable().variables[name]; ok {
		word.Text = text + rest
	} else {
		word.Dynamic = true
	}
	return word
}

// lowerStatement lowers an assignment, or a command with an optional output redirection.
func (p *windowsParser) lowerStatement(words []Word) output {
	site := joinWords(words).Site
	if len(words) > 2 && words[1].Text == "=" {
		p.lowerAssignment(site, words[0].Text, words[2:])
		return output{}
	}
	var redirect []Word
	if i := indexWord(words, ">", ">>"); i > 0 {
		words, redirect = words[:i], words[i:]
	}
	words, isTranslated := translateToPOSIX(words)
	if isTranslated {
		words = p.appendPipedOperand(words)
	}
	out := p.shell.lowerCommand(site, words, nil)
	if len(redirect) > 1 {
		files := fileLowerer{&p.shell, out.lastCommand}
		for _, file := range files.addFiles(Write, false, redirect[1]) {
			file.Partial, file.Content = redirect[0].Text == ">>", out.text
		}
	}
	return out
}

// lowerAssignment sets variable to one word, or to the unknown output of a command.
func (p *windowsParser) lowerAssignment(site Site, variable string, words []Word) {
	value, call := words[0], p.shell.lowerer.call
	if len(words) > 1 {
		firstCommand := len(call.Commands)
		p.shell.lowerer.runNested(0, func() { p.lowerStatement(words) })
		value = Word{Site: site, Text: variable, Dynamic: true, Sources: slices.Clip(call.Commands[firstCommand:])}
	}
	p.shell.state.setVariable(strings.ToLower(strings.TrimPrefix(variable, "$")), value)
	p.shell.addCommand(site, Word{}, nil).Assignments = []Word{value.withText(strings.TrimPrefix(variable, "$env:") + "=" + value.Text)}
}

// appendPipedOperand passes the pipeline's input as an operand to Remove-Item or Invoke-Expression.
func (p *windowsParser) appendPipedOperand(words []Word) []Word {
	producer := p.shell.pipedFrom
	if producer == nil || slices.ContainsFunc(words[1:], func(w Word) bool { return !isFlag(w.Text) }) {
		return words
	}
	switch {
	case words[0].Text == "eval":
		return append(words, *p.shell.stdin)
	case words[0].Text == "rm" && producer.Name == "ls" && !strings.Contains(strings.ToLower(p.shell.text), "-filter"):
		dir := joinWords(producer.Options().Operands)
		return append(words, words[0].withText(cmp.Or(dir.Text, ".")+"/*"))
	}
	return words
}
