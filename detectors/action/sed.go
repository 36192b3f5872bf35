package action

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
)

// A sedCommand is an s, d, a, i or c command of a sed script.
type sedCommand struct {
	// first and last are addresses: "" for none, a line number, "$", or "/" and a pattern.
	first, last string
	verb        byte
	pattern     string // of s
	text        string // the replacement of s, or the text of a, i or c
	flags       string // of s
	isExtended  bool   // patterns have the syntax of sed -E
}

// parseSedEdits returns the edits of a sed script, or nil if it has a command that is not modelled.
func parseSedEdits(script Word, isExtended bool) (edits []Edit) {
	const separators = "; \t\n"
	for rest := strings.TrimLeft(script.Text, separators); rest != ""; rest = strings.TrimLeft(rest, separators) {
		command := sedCommand{isExtended: isExtended}
		var ok bool
		if rest, ok = command.parse(rest); !ok {
			return nil
		}
		edits = append(edits, command.toEdit(script))
	}
	return edits
}

// parse reads one command from the start of script.
func (c *sedCommand) parse(script string) (rest string, ok bool) {
	c.first, rest = cutSedAddress(script)
	if after, isRange := strings.CutPrefix(rest, ","); isRange {
		c.last, rest = cutSedAddress(after)
	}
	if rest = strings.TrimLeft(rest, " "); rest == "" {
		return "", false
	}
	c.verb, rest = rest[0], rest[1:]
	switch {
	case c.verb == 'd':
		return rest, true
	case c.verb == 's' && rest != "":
		delimiter := rest[0]
		c.pattern, rest, _ = cutDelimited(rest[1:], delimiter)
		c.text, rest, ok = cutDelimited(rest, delimiter)
		afterFlags := strings.TrimLeft(rest, "gI")
		c.flags = rest[:len(rest)-len(afterFlags)]
		return afterFlags, ok
	case c.verb == 'a', c.verb == 'i', c.verb == 'c':
		rest = strings.TrimPrefix(strings.TrimPrefix(strings.TrimLeft(rest, " "), `\`), "\n")
		c.text, rest, _ = cutDelimited(rest, '\n')
		return rest, true
	}
	return "", false
}

func cutSedAddress(script string) (address, rest string) {
	if after, isPattern := strings.CutPrefix(script, "/"); isPattern {
		pattern, rest, _ := cutDelimited(after, '/')
		return "/" + pattern, rest
	}
	rest = strings.TrimLeft(script, "0123456789$")
	return script[:len(script)-len(rest)], rest
}

// cutDelimited splits text at the first delimiter that no backslash escapes.
func cutDelimited(text string, delimiter byte) (before, after string, found bool) {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case delimiter:
			return text[:i], text[i+1:], true
		case '\\':
			i++
		}
	}
	return text, "", false
}

func (c *sedCommand) toEdit(script Word) Edit {
	old := c.pattern
	if c.verb != 's' && c.verb != 'a' && c.verb != 'i' && strings.HasPrefix(c.first, "/") {
		old = c.first[1:]
	}
	old = expandSedText(strings.TrimSuffix(strings.TrimPrefix(old, "^"), "$"), nil)
	var groups []string
	if c.verb == 's' {
		groups = []string{old}
	}
	return Edit{Old: old, New: script.withText(expandSedText(c.text, groups)), transform: c.apply}
}

// expandSedText resolves the backslashes in text and, unless groups is nil, the references to groups.
func expandSedText(text string, groups []string) string {
	var expanded strings.Builder
	for i := 0; i < len(text) && expanded.Len() <= maxEditedBytes; i++ {
		char, isEscaped := text[i], text[i] == '\\' && i+1 < len(text)
		if isEscaped {
			i++
			char = text[i]
		}
		switch {
		case !isEscaped && char == '&' && groups != nil:
			expanded.WriteString(groups[0])
		case isEscaped && char-'0' <= 9:
			if index := int(char - '0'); index < len(groups) {
				expanded.WriteString(groups[index])
			}
		case isEscaped && char == 'n':
			expanded.WriteByte('\n')
		case isEscaped && char == 't':
			expanded.WriteByte('\t')
		default:
			expanded.WriteByte(char)
		}
	}
	return expanded.String()
}

// compile returns nil for a pattern that could be slow to match, or that package regexp does not support.
func (c *sedCommand) compile(pattern string) *regexp.Regexp {
	const maxPatternLen, maxRepetitionCount = 256, 8
	if len(pattern) > maxPatternLen || strings.Count(pattern, "*") > maxRepetitionCount || repetitionCountPattern.Matches(pattern) {
		return nil
	}
	if !c.isExtended {
		pattern = basicToExtendedReplacer.Replace(pattern)
	}
	compiled, _ := regexp.Compile(pattern)
	return compiled
}

// repetitionCountPattern matches the start of a repetition such as x{20}, which multiplies the size of an expression.
var repetitionCountPattern = match.NewPattern(`\{\d`)

var basicToExtendedReplacer = strings.NewReplacer(`\\`, `\\`, `\(`, `(`, `\)`, `)`, `\{`, `{`, `\}`, `}`, `\+`, `+`, `\?`, `?`, `\|`, `|`,
	`(`, `\(`, `)`, `\)`, `{`, `\{`, `}`, `\}`, `+`, `\+`, `?`, `\?`, `|`, `\|`)

// compileAddress returns a predicate on the index of one of lines, or nil if address is not supported.
func (c *sedCommand) compileAddress(address string, lines []string) func(index int) bool {
	number, err := strconv.Atoi(address)
	switch {
	case address == "":
		return func(int) bool { return true }
	case address == "$":
		return func(index int) bool { return index == len(lines)-1 }
	case err == nil:
		return func(index int) bool { return index == number-1 }
	case address[0] == '/':
		if pattern := c.compile(address[1:]); pattern != nil {
			return func(index int) bool { return pattern.MatchString(lines[index]) }
		}
	}
	return nil
}

// apply returns text after the command.
func (c *sedCommand) apply(text string) (edited string, ok bool) {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	isFirst, isLast, pattern := c.compileAddress(c.first, lines), c.compileAddress(c.last, lines), c.compile(c.pattern)
	if isFirst == nil || isLast == nil || pattern == nil || strings.Contains(c.flags, "I") {
		return "", false
	}
	var out strings.Builder
	isInRange := false
	for i, line := range lines {
		result, isSelected := []string{line}, isInRange || isFirst(i)
		if isInRange {
			isInRange = !isLast(i)
		} else {
			isInRange = isSelected && c.last != "" && c.last != c.first || isSelected && strings.HasPrefix(c.last, "/")
		}
		if isSelected {
			result = c.editLine(line, pattern, isInRange)
		}
		for _, resultLine := range result {
			out.WriteString(resultLine)
			out.WriteByte('\n')
		}
		if out.Len() > maxEditedBytes {
			return "", false
		}
	}
	return out.String(), true
}

// editLine returns the lines that replace a selected line. continuesRange means that the next line is selected too.
func (c *sedCommand) editLine(line string, pattern *regexp.Regexp, continuesRange bool) []string {
	switch {
	case c.verb == 'd', c.verb == 'c' && continuesRange:
		return nil
	case c.verb == 'c':
		return []string{expandSedText(c.text, nil)}
	case c.verb == 'a':
		return []string{line, expandSedText(c.text, nil)}
	case c.verb == 'i':
		return []string{expandSedText(c.text, nil), line}
	}
	limit := 1
	if strings.Contains(c.flags, "g") {
		limit = -1
	}
	var out strings.Builder
	end := 0
	for _, indexes := range pattern.FindAllStringSubmatchIndex(line, limit) {
		if out.Len() > maxEditedBytes {
			break
		}
		var groups []string
		for span := range slices.Chunk(indexes, 2) {
			groups = append(groups, line[max(span[0], 0):max(span[1], 0)])
		}
		out.WriteString(line[end:indexes[0]] + expandSedText(c.text, groups))
		end = indexes[1]
	}
	return []string{out.String() + line[end:]}
}
