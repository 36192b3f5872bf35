package source

import (
	"slices"

	"github.com/tracegate/tracegate/atif/program/syntax"
	"github.com/tracegate/tracegate/detectors/internal/workspace"
)

// Parse returns the syntax tree of text, or nil if language has no parser.
//
// For Go, Rust, C and Java the tree is an approximation that has functions, branches, returns,
// assignments and expressions. It has no types and no Errors.
func Parse(text string, language workspace.Language) *syntax.File {
	switch language {
	case workspace.LanguagePython:
		return syntax.ParsePython(text)
	case workspace.LanguageJavaScript:
		return syntax.ParseJavaScript(text)
	case workspace.LanguageGo, workspace.LanguageRust, workspace.LanguageC, workspace.LanguageJava:
		p := newParser(text, language)
		body := p.parseBlock(0, len(p.tokens))
		return &syntax.File{Body: body, IsTruncated: p.isTruncated}
	}
	return nil
}

// maxDepth limits the recursion of a parser, and so the depth of its tree.
const maxDepth = 1000

// A parser reads a language with braces. Its methods take half-open ranges of token indexes.
type parser struct {
	text        string
	language    workspace.Language
	tokens      []parserToken
	depth       int
	isTruncated bool
}

// A parserToken is a compact Token that is not a comment.
type parserToken struct {
	start, end int32
	next       int32 // the index after this token or, for an opening bracket, after its closing one
	kind       Kind
	startsLine bool
}

func newParser(text string, language workspace.Language) *parser {
	const bytesPerToken = 4
	p := &parser{text: text, language: language, tokens: make([]parserToken, 0, len(text)/bytesPerToken)}
	var openIndexes []int
	previousEnd := 0
	for token := range Tokens(text, language) {
		if token.Kind == KindComment {
			continue
		}
		index := len(p.tokens)
		startsLine := measureLine(text[previousEnd:token.Start]) < token.Start-previousEnd
		p.tokens = append(p.tokens, parserToken{int32(token.Start), int32(token.End), int32(index + 1), token.Kind, startsLine})
		previousEnd = token.End
		switch token.Text {
		case "(", "[", "{":
			openIndexes = append(openIndexes, index)
		case ")", "]", "}":
			if last := len(openIndexes) - 1; last >= 0 {
				p.tokens[openIndexes[last]].next = int32(index + 1)
				openIndexes = openIndexes[:last]
			}
		}
	}
	// A fragment may end inside brackets, which empty tokens close.
	for _, openIndex := range slices.Backward(openIndexes) {
		next := int32(len(p.tokens) + 1)
		p.tokens = append(p.tokens, parserToken{int32(previousEnd), int32(previousEnd), next, KindOperator, false})
		p.tokens[openIndex].next = next
	}
	return p
}

// textAt returns the text of the token at index, or "" if there is none.
func (p *parser) textAt(index int) string {
	if index < 0 || index >= len(p.tokens) {
		return ""
	}
	return p.text[p.tokens[index].start:p.tokens[index].end]
}

// skip returns the index after the token or the bracketed group at index.
func (p *parser) skip(index int) int { return int(p.tokens[index].next) }

// find returns the index of the first token outside brackets that has the given text, or end.
func (p *parser) find(start, end int, text string) int {
	for start < end && p.textAt(start) != text {
		start = p.skip(start)
	}
	return min(start, end)
}

func (p *parser) newSpan(start, end int) syntax.Span {
	if start >= end {
		return syntax.Span{}
	}
	return syntax.Span{Start: int(p.tokens[start].start), End: int(p.tokens[end-1].end)}
}

// enter adds a level of nesting, which the caller removes. It reports whether maxDepth permits it.
func (p *parser) enter() bool {
	p.depth++
	p.isTruncated = p.isTruncated || p.depth > maxDepth
	return p.depth <= maxDepth
}

func (p *parser) restoreDepth(depth int) { p.depth = depth }
