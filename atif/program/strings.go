package program

import (
	"strconv"
	"strings"

	shellsyntax "mvdan.cc/sh/v3/syntax"
)

// concatenate returns a string if every part is a string or an integer. The languages format other
// values differently, so any other part gives a kindConcat, which is inexact.
func (e *evaluator) concatenate(parts ...*value) *value {
	result, size := &value{kind: kindString}, 0
	for _, part := range parts {
		if _, isInteger := part.getInteger(); part.kind != kindString && !isInteger {
			return &value{kind: kindConcat, items: parts}
		}
		size += len(part.text)
		result.isInexact, result.isDynamic = result.isInexact || part.isInexact, result.isDynamic || part.isDynamic
	}
	const maxShortSize = 1024
	if size > maxShortSize && e.result.StepCount+size/bytesPerStep > e.preciseStepLimit { // defer the copy until it is needed
		return &value{kind: kindConcat, items: parts}
	}
	e.spend(size / bytesPerStep)
	var text strings.Builder
	text.Grow(size)
	for _, part := range parts {
		text.WriteString(part.text)
	}
	result.text = text.String()
	return result
}

// formatInexactly returns an approximation of v as text.
func formatInexactly(v *value) *value {
	if v.isText() || v.kind == kindUnknown {
		return v.toInexact()
	}
	return &value{kind: kindConcat, items: []*value{v}}
}

func (e *evaluator) joinItems(list, separator *value) *value {
	if list.kind == kindChoice {
		return e.mapChoice(list, func(alternative *value) *value { return e.joinItems(alternative, separator) })
	}
	if list.kind != kindList && !list.isMapping() {
		return formatInexactly(list)
	}
	items, _ := e.listItems(list)
	parts := make([]*value, 0, 2*len(items))
	for i, item := range items {
		if i > 0 {
			parts = append(parts, separator)
		}
		parts = append(parts, item)
	}
	e.spend(len(items))
	return list.inherit(e.concatenate(parts...))
}

// mapText calls transform with v as a kindString, once for each combination of its alternatives.
func (e *evaluator) mapText(v *value, transform func(text *value) *value) *value {
	if !e.spend(len(v.text) / bytesPerStep) {
		return newUnknown()
	}
	if v.kind == kindString {
		return transform(v)
	}
	var results []*value
	r := renderer{evaluator: e}
	for range r.variants() {
		rendered := r.render(v)
		text := newInexactString(rendered.Text)
		text.isDynamic = rendered.IsDynamic
		results = append(results, transform(text))
	}
	if r.isTruncated {
		results = append(results, newDynamicString(omittedPlaceholder))
	}
	if len(results) == 1 {
		return results[0]
	}
	return e.newChoice(results...)
}

// withText returns a string that was computed from the string v.
func (v *value) withText(text string) *value {
	return &value{kind: kindString, text: text, isInexact: v.isInexact, isDynamic: v.isDynamic && strings.Contains(text, "${")}
}

func (e *evaluator) transformText(v *value, transform func(string) string) *value {
	return e.mapText(v, func(text *value) *value { return text.withText(transform(text.text)) })
}

func (e *evaluator) splitText(v *value, split func(string) []string) *value {
	return e.mapText(v, func(text *value) *value {
		list := e.newList()
		list.isInexact = text.isInexact
		for _, piece := range split(text.text) {
			list.items = append(list.items, text.withText(piece))
		}
		e.spend(len(list.items))
		return list
	})
}

func (e *evaluator) replaceText(v *value, old, replacement string, replacesAll bool) *value {
	return e.mapText(v, func(text *value) *value {
		count := 1
		if replacesAll {
			count = strings.Count(text.text, old)
		}
		if !e.spend(count * len(replacement) / bytesPerStep) {
			return newUnknown()
		}
		replaced := text.withText(strings.Replace(text.text, old, replacement, count))
		// JavaScript expands patterns such as $& in the replacement.
		replaced.isInexact = replaced.isInexact || e.language != Python && strings.Contains(replacement, "$")
		return replaced
	})
}

// formatPercent models Python's format % operands.
func (e *evaluator) formatPercent(format, operands *value) *value {
	positional := []*value{operands}
	if operands.kind == kindList {
		positional = operands.items
	}
	return e.mapText(format, func(text *value) *value {
		var parts []*value
		remaining := positional
		for rest := text.text; e.spend(1); {
			literal, specifier, found := strings.Cut(rest, "%")
			parts = append(parts, text.withText(literal))
			if !found || specifier == "" {
				break
			}
			operand := newUnknown()
			switch {
			case specifier[0] == '%':
				parts, rest = append(parts, newString("%")), specifier[1:]
				continue
			case specifier[0] == '(':
				var key string
				key, specifier, _ = strings.Cut(specifier[1:], ")")
				operand = e.getIndex(operands, newString(key), nil)
			case len(remaining) > 0:
				operand, remaining = operands.inherit(remaining[0]), remaining[1:]
			}
			if !strings.HasPrefix(specifier, "s") && !strings.HasPrefix(specifier, "d") {
				operand = operand.toInexact()
			}
			conversion := strings.TrimLeft(specifier, "0123456789.-+# ")
			parts, rest = append(parts, operand), conversion[min(1, len(conversion)):]
		}
		return e.concatenate(parts...)
	})
}

// formatBraces models Python's str.format.
func (e *evaluator) formatBraces(format *value, site *callSite) *value {
	return e.mapText(format, func(text *value) *value {
		var parts []*value
		rest, nextPosition := text.text, 0
		for e.spend(1 + len(site.keywords)/bytesPerStep) {
			brace := strings.IndexAny(rest, "{}")
			if brace < 0 {
				break
			}
			if rest[brace] == '}' || strings.HasPrefix(rest[brace:], "{{") {
				parts, rest = append(parts, text.withText(rest[:brace+1])), strings.TrimPrefix(rest[brace+1:], rest[brace:brace+1])
				continue
			}
			parts = append(parts, text.withText(rest[:brace]))
			var field string
			field, rest, _ = strings.Cut(rest[brace+1:], "}")
			name := field[:strings.IndexAny(field+":", ":!")]
			operand := findFormatOperand(site, name, &nextPosition)
			if name != field || site.isOpen {
				operand = operand.toInexact()
			}
			parts = append(parts, operand)
		}
		return e.concatenate(append(parts, text.withText(rest))...)
	})
}

// findFormatOperand returns the argument for a field of str.format. An empty name takes the one at
// *nextPosition and increments that.
func findFormatOperand(site *callSite, name string, nextPosition *int) *value {
	position, err := strconv.Atoi(name)
	switch {
	case name == "":
		position = *nextPosition
		*nextPosition++
	case err != nil || position < 0:
		if i := site.findKeyword(name); i >= 0 {
			return site.keywords[i].value
		}
		return newUnknown()
	}
	if operand := site.getPositional(position); operand != nil {
		return operand
	}
	return newUnknown()
}

// quoteForShell models shlex.quote. Text with unknown parts is left unquoted.
func (e *evaluator) quoteForShell(word *value) *value {
	if word.kind == kindUnknown {
		return word
	}
	return e.mapText(word, func(text *value) *value {
		quoted, err := shellsyntax.Quote(text.text, shellsyntax.LangBash)
		if err != nil || text.isDynamic || text.isInexact && strings.HasPrefix(text.text, "~") {
			return text.toInexact()
		}
		return text.withText(quoted)
	})
}

// splitShellWords models shlex.split: it removes quotes and backslashes, and expands nothing.
func splitShellWords(line string) (words []string) {
	var word strings.Builder
	var quote byte
	isInWord := false
	for i := 0; i < len(line); i++ {
		c := line[i]
		isEscape := c == '\\' && i+1 < len(line) && (quote == 0 || quote == '"' && (line[i+1] == '"' || line[i+1] == '\\'))
		switch {
		case isEscape:
			i++
			word.WriteByte(line[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote == 0 && strings.IndexByte(" \t\r\n", c) >= 0:
			if isInWord {
				words = append(words, word.String())
			}
			word.Reset()
			isInWord = false
			continue
		default:
			word.WriteByte(c)
		}
		isInWord = true
	}
	if isInWord {
		words = append(words, word.String())
	}
	return words
}
