package action

import (
	"errors"
	"io"
	"runtime"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

var parserPool = sync.Pool{New: func() any { return syntax.NewParser(syntax.KeepComments(true)) }}

// parseShell returns the statements of text that precede the first syntax error, and that error.
func parseShell(text string) ([]*syntax.Stmt, error) {
	parser := parserPool.Get().(*syntax.Parser)
	defer parserPool.Put(parser)
	file, err := parser.Parse(&depthLimitedReader{text: text}, "")
	if err == nil {
		return file.Stmts, nil
	}
	// A shell closes an unterminated heredoc at the end of its input.
	if _, delimiter, ok := strings.Cut(err.Error(), "unclosed here-document "); ok {
		terminated := text + "\n" + strings.Trim(delimiter, "`'\"") + "\n"
		if file, err := parser.Parse(&depthLimitedReader{text: terminated}, ""); err == nil {
			return file.Stmts, nil
		}
	}
	return parseUntilError(parser, text), err
}

func parseUntilError(parser *syntax.Parser, text string) (statements []*syntax.Stmt) {
	for statement, err := range parser.StmtsSeq(&depthLimitedReader{text: text}) {
		if err == nil {
			statements = append(statements, statement)
		}
	}
	return statements
}

// A depthLimitedReader fails once the call stack of the parser that reads from it has more than
// maxStackFrames. The parser has no depth limit of its own, and a stack overflow cannot be recovered.
type depthLimitedReader struct {
	text   string
	offset int
}

const maxStackFrames = 5000

var errNestedTooDeeply = errors.New("shell text is nested too deeply")

func (r *depthLimitedReader) Read(buffer []byte) (int, error) {
	if r.offset == len(r.text) {
		return 0, io.EOF
	}
	// Walking the stack is expensive, and short text cannot nest deeply enough to overflow it.
	var frame [1]uintptr
	if r.offset > maxStackFrames && runtime.Callers(maxStackFrames, frame[:]) > 0 {
		return 0, errNestedTooDeeply
	}
	n := copy(buffer, r.text[r.offset:])
	r.offset += n
	return n, nil
}
