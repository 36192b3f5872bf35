package rules

import (
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/heuristic"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
)

// A separatorKind classifies the syntax between a name and its value.
type separatorKind uint8

const (
	separatorNone        separatorKind = iota
	separatorTightEquals               // name=value
	separatorEquals                    // name = value, and other assignment operators
	separatorColon                     // name: value, or a table row
	separatorSpace                     // name value
	separatorTag                       // an XML element, or a sibling "value" member
	separatorIndirect                  // a default, a comparison or a setter; the value may be unrelated
)

// parseSeparator classifies what follows the name that ends at nameEnd, and returns where its value starts.
func parseSeparator(text string, nameEnd int) (kind separatorKind, valueStart int) {
	const maxClosingLen = 12
	i := nameEnd
	for i-nameEnd < maxClosingLen && (lex.Quote.HasAt(text, i) || lex.IsOneOfAt(text, i, `\]*`)) {
		i++
	}
	isQuotedName := i > nameEnd
	i = lex.Blank.RunEnd(text, i)
	if start, ok := findSiblingValue(text, nameEnd, i); ok {
		return separatorTag, start
	}
	if start, ok := findIndirectValue(text, nameEnd, i); ok {
		return separatorIndirect, start
	}
	switch rest := text[i:]; {
	case strings.HasPrefix(rest, "=="), strings.HasPrefix(rest, "::"), strings.HasPrefix(rest, "://"):
		return separatorNone, i
	case strings.HasPrefix(rest, ":="), strings.HasPrefix(rest, "=>"), strings.HasPrefix(rest, "?="):
		return separatorEquals, lex.Blank.RunEnd(text, i+2)
	case strings.HasPrefix(rest, "||= "), strings.HasPrefix(rest, "??= "), strings.HasPrefix(rest, "<- "):
		return separatorEquals, lex.Blank.RunEnd(text, i+len("<- "))
	case strings.HasPrefix(rest, "="):
		if i == nameEnd {
			return separatorTightEquals, findValueOnNextLine(text, i+1)
		}
		return separatorEquals, lex.Blank.RunEnd(text, i+1)
	case strings.HasPrefix(rest, ":"):
		return parseColonSeparator(text, i+1)
	case isQuotedName && strings.HasPrefix(rest, ",") && lex.Quote.HasAt(text, lex.Blank.RunEnd(text, i+1)):
		start := lex.Blank.RunEnd(text, i+1)
		return classifyCommaSeparator(text, nameEnd, start), start
	case strings.HasPrefix(rest, "| ") && startsTableCell(text, nameEnd):
		if cell := lex.Blank.RunEnd(text, i+1); isValueCell(text, cell) {
			return separatorColon, cell
		}
	case strings.HasPrefix(rest, ">") && i == nameEnd:
		if isElementWithValue(text, nameEnd) {
			return separatorTag, i + 1
		}
	case i > nameEnd && lex.Blank.Has(text[i-1]):
		return separatorSpace, i
	}
	return separatorNone, i
}

// parseColonSeparator is parseSeparator for offset i directly after a colon.
func parseColonSeparator(text string, i int) (kind separatorKind, valueStart int) {
	if strings.HasPrefix(text[i:], "** ") { // the end of a bold Markdown label
		i += len("** ")
	}
	i = lex.Blank.RunEnd(text, i)
	typeEnd := lex.Blank.RunEnd(text, lex.Word.RunEnd(text, lex.SkipAny(text, i, "&", "'static ")))
	if typeEnd > i && strings.HasPrefix(text[typeEnd:], "= ") { // password: str = "..."
		return separatorEquals, typeEnd + 2
	}
	return separatorColon, findValueOnNextLine(text, i)
}

// classifyCommaSeparator accepts ["--token", "value"] and setenv("TOKEN", "value"), but not a list of
// names. valueStart is the offset of the second string's quote.
func classifyCommaSeparator(text string, nameEnd, valueStart int) separatorKind {
	isFlag := strings.HasPrefix(text[lex.URLSafe.RunStart(text, nameEnd, lex.MaxNameLen):], "--")
	nameQuote := lex.Unquoted.RunStart(text, nameEnd, lex.MaxNameLen) - 1
	isFirstArgument := lex.ByteAt(text, nameQuote-1) == '('
	if lex.ByteAt(text, valueStart+1) != '-' {
		value := text[valueStart+1 : lex.Unquoted.RunEndMax(text, valueStart+1, lex.MaxNameLen-1)]
		if isFlag || isFirstArgument && heuristic.LooksRandom(value) {
			return separatorEquals
		}
	}
	if isFirstArgument && match.ContainsAnyFold(lex.Before(text, nameQuote, len("environ.setdefault(")), "env") {
		return separatorIndirect // the default of an environment variable
	}
	return separatorNone
}

// startsTableCell reports whether the name that ends at nameEnd follows the | of a Markdown table.
func startsTableCell(text string, nameEnd int) bool {
	return strings.HasSuffix(strings.TrimRight(text[:lex.URLSafe.RunStart(text, nameEnd, lex.MaxNameLen)], " `*"), "|")
}

// isValueCell reports whether the table cell at start holds a value rather than a description.
func isValueCell(text string, start int) bool {
	firstWord := text[start:lex.Visible.RunEndMax(text, start, lex.MaxNameLen)]
	return hasRandomPrefix(strings.TrimPrefix(text[start:], "`")) || lex.Digit.MatchesAny(firstWord)
}

// isElementWithValue reports whether the name that ends at nameEnd is an XML start tag that is closed
// nearby or has random content.
func isElementWithValue(text string, nameEnd int) bool {
	nameStart := lex.URLSafe.RunStart(text, nameEnd, lex.MaxNameLen)
	if lex.ByteAt(text, nameStart-1) != '<' {
		return false
	}
	return strings.Contains(lex.After(text, nameEnd, 256), "</"+text[nameStart:nameEnd]) || hasRandomPrefix(text[nameEnd+1:])
}

func hasRandomPrefix(text string) bool {
	run := text[:lex.Base64Any.RunEndMax(text, 0, lex.MaxNameLen)]
	return len(run) >= lex.MinFragmentLen && heuristic.RareBigramPercent(run) >= 40
}

// findValueOnNextLine returns the offset of a random value that is alone on a line after offset i, as
// in a YAML block scalar or a code fence. If there is none it returns i, advanced past any block indicator.
func findValueOnNextLine(text string, i int) int {
	if lex.IsOneOfAt(text, i, "|>") {
		i = lex.Hyphen.RunEnd(text, i+1)
	} else if !lex.Newline.HasAt(text, i) {
		return i
	}
	start := lex.SkipAny(lex.Truncate(text, i+lex.MaxNameLen), i, " ", "\t", "\r", "\n", "```")
	if !hasRandomPrefix(text[start:]) || startsAssignment(text, start) {
		return i
	}
	if !lex.EndsLine(text, (lex.TokenChar|lex.Equals).RunEndMax(text, start, lex.MaxValueLen)) {
		return i
	}
	return start
}

// findSiblingValue returns where the value starts in {"name": "TOKEN", "value": ...} and in its YAML
// and XML equivalents. i is the offset after the closing quote of the name.
func findSiblingValue(text string, nameEnd, i int) (valueStart int, ok bool) {
	if !(lex.Quote|lex.Newline|lex.Digit).HasAt(text, i) && !lex.IsOneOfAt(text, i, `,\<>vVa`) {
		return 0, false
	}
	endsStartTag := lex.ByteAt(text, i) == '>' && lex.Quote.HasAt(text, i-1)
	i = lex.SkipAny(lex.Truncate(text, i+lex.MaxNameLen), i, " ", "\n", "\r", "\t", ",", `"`, "'", `\n`, `\"`, "</name>", "</key>", "android:")
	if lineNumberEnd := lex.Digit.RunEnd(text, i); lineNumberEnd > i {
		i = lex.SkipAny(text, lineNumberEnd, " ", "\t", "→")
	}
	switch rest := text[i:]; {
	case endsStartTag && hasOneWordContent(text, i):
		i++
	case strings.HasPrefix(rest, "<value>"), strings.HasPrefix(rest, "<string>"):
		i += strings.IndexByte(rest, '>') + 1
	case match.HasPrefixFold(rest, "value"):
		i = lex.SkipAny(text, i+len("value"), `"`, `\"`, "'")
		if !lex.IsOneOfAt(text, i, ":=") {
			return 0, false
		}
		i = lex.Blank.RunEnd(text, i+1)
	default:
		return 0, false
	}
	return i, isValueOfNameMember(text, nameEnd)
}

// hasOneWordContent reports whether the XML start tag whose > is at tagEnd is followed by text without
// blanks and an end tag on the same line.
func hasOneWordContent(text string, tagEnd int) bool {
	if !strings.Contains(lex.LineAfter(text, tagEnd, 2*lex.MaxNameLen), "</") || lex.ByteAt(text, tagEnd+1) == '<' {
		return false
	}
	content, _, _ := strings.Cut(lex.LineAfter(text, tagEnd+1, 2*lex.MaxNameLen), "<")
	return !lex.Blank.MatchesAny(content)
}

// isValueOfNameMember reports whether the name that ends at nameEnd is itself the value of a "name" or "key".
func isValueOfNameMember(text string, nameEnd int) bool {
	start := (lex.Base64Any | lex.Dot).RunStart(text, nameEnd, lex.MaxNameLen)
	return match.ContainsAnyFold(lex.Before(text, start, 12), `name:`, `name"`, `name\`, "name=", "name>", `key"`, "key=", "key>")
}

// findIndirectValue returns the start of a string that code passes together with the name, or of the
// line that a command such as `cat NAME` printed. i is the offset after the name and its closing quote.
func findIndirectValue(text string, nameEnd, i int) (valueStart int, ok bool) {
	if lex.Newline.HasAt(text, i) {
		start := findValueOnNextLine(text, i)
		return start, start > i && lex.ContainsAny(lex.LineBefore(text, nameEnd, lex.MaxNameLen), "cat ", "echo ", "printenv ")
	}
	if lex.Quote.HasAt(text, nameEnd) {
		blockStart := lex.SkipAny(text, i, ": ")
		if lex.ByteAt(text, blockStart) == '{' || lex.ByteAt(text, i) == ',' && isValueOfNameMember(text, nameEnd) {
			return findValueInBlock(text, blockStart)
		}
	}
	operator := lex.SkipAny(lex.Truncate(text, i+3), i, ")", " ")
	operand := lex.SkipAny(text, operator, "|| ", "?? ", "== ", "=== ", "!= ", "!== ", "string = ", "or ", ".fill(", ".type(", ".sendKeys(", ".send_keys(")
	if operand > operator {
		return findStringArgument(text, operand, 0)
	}
	if i == nameEnd && lex.ByteAt(text, i) == '(' { // a setter
		return findStringArgument(text, i+1, 0)
	}
	return 0, false
}

// findValueInBlock searches the rest of an object for its "value" member or a Terraform variable's default.
func findValueInBlock(text string, blockStart int) (valueStart int, ok bool) {
	const maxBlockLen = 256
	block, _, _ := strings.Cut(lex.After(text, blockStart, maxBlockLen), "}")
	for _, member := range [...]string{" default ", " value ", `"value"`, `"Value"`} {
		if i := strings.Index(block, member); i >= 0 {
			return findStringArgument(text, lex.SkipAny(text, blockStart+i+len(member), " ", ":", "="), 0)
		}
	}
	return 0, false
}
