// Package syntax parses Python and JavaScript into one kind of syntax tree, with byte offsets.
//
// The parsers accept any input, because agents write broken code and edit fragments of files. After
// a syntax error they record an [Error] and resume at the next token, so the tree still has every
// call outside strings and comments. They are more permissive than the languages: a file without
// errors is not necessarily valid. Time and memory are linear in the size of the source.
//
// Expressions are nodes like any other, and appear directly in a [Block] when used as statements.
// Assignment targets and destructuring patterns are expressions too.
package syntax

// MaxDepth limits the nesting of a tree. Each link of a chain such as a+b+c counts as one level.
const MaxDepth = 5000

// MaxTokenLength limits the text of a name or a number, so that using it takes constant time.
// A longer token is a syntax error, and its text is truncated.
const MaxTokenLength = 256

// A File is a parsed source text.
type File struct {
	Body *Block
	// Errors holds the first syntax errors, in source order.
	Errors []Error
	// IsTruncated reports that parsing stopped at MaxDepth, so Body lacks the rest of the source.
	IsTruncated bool
}

// An Error is a syntax error. Its message never quotes the source.
type Error struct {
	Offset  int
	Message string
}

// A Span is the half-open range of bytes [Start, End) in the source.
type Span struct{ Start, End int }

// Bounds returns the span itself, so that every node implements [Node].
func (s *Span) Bounds() *Span { return s }

// A Node is a pointer to one of the node types of this package. A field of type Node is nil where
// the source omits that part. The span of a parenthesized expression includes the parentheses.
type Node interface{ Bounds() *Span }

// Expressions.
type (
	// Bad marks a missing expression, or an escape sequence that cannot be decoded.
	Bad struct{ Span }

	// A Name is an identifier, or JavaScript's this, super or import.
	Name struct {
		Span
		Text string
	}

	// A String is a string or bytes literal. Value has its escape sequences decoded.
	String struct {
		Span
		Value string
	}

	// A Number is a numeric literal as written.
	Number struct {
		Span
		Text string
	}

	// A Constant is "true", "false", "null" (also for Python's None) or "...".
	Constant struct {
		Span
		Text string
	}

	// A Regexp is a JavaScript regular expression literal.
	Regexp struct{ Span }

	// A Template is an f-string, a template literal or a sequence of adjacent string literals.
	Template struct {
		Span
		Parts []Node
	}

	// A FormattedValue is an f-string field with a conversion or a format specification.
	FormattedValue struct {
		Span
		Value        Node
		NestedFields []Node // in the specification
	}

	// A List is a list, array, tuple or set.
	List struct {
		Span
		Kind  CollectionKind
		Items []Node
	}

	// A Dict is a dictionary or object literal. Each item is a *Pair or a *Spread.
	Dict struct {
		Span
		Items []Node
	}

	// A Pair is one entry of a Dict. An unquoted JavaScript key is a *String.
	Pair struct {
		Span
		Key, Value Node
	}

	// A Spread is *value, **value or ...value.
	Spread struct {
		Span
		Value     Node
		IsMapping bool // **value
	}

	// A Comprehension has a *For without a body for each "for" clause, and an expression for each
	// "if" clause. The Element of a dictionary comprehension is a *Pair.
	Comprehension struct {
		Span
		Kind    CollectionKind
		Element Node
		Clauses []Node
	}

	// A Member is object.name.
	Member struct {
		Span
		Object Node
		Name   string
	}

	// An Index is object[key].
	Index struct {
		Span
		Object, Key Node
	}

	// A Slice is the key low:high:step of an Index.
	Slice struct {
		Span
		Low, High, Step Node
	}

	// A Call is a function call, a "new" expression or a tagged template.
	Call struct {
		Span
		Callee    Node
		Arguments []Node
	}

	// A KeywordArgument is name=value in a Call.
	KeywordArgument struct {
		Span
		Name  string
		Value Node
	}

	// A Unary is a prefix or postfix operation, including await, yield, "yield from" and del.
	Unary struct {
		Span
		Operator string
		Operand  Node
	}

	// A Binary is an infix operation, including "not in", "is not" and JavaScript's comma.
	Binary struct {
		Span
		Operator    string
		Left, Right Node
	}

	// A Conditional is a ternary expression.
	Conditional struct {
		Span
		Condition, Then, Else Node
	}

	// An Assignment has the operator "=", ":=", an augmented one such as "+=", or "as" for Python's
	// "value as target". In a pattern, Value is the default. Value is nil in a bare annotation.
	Assignment struct {
		Span
		Operator                  string
		Target, Annotation, Value Node
	}

	// A Function is a function, method, lambda or arrow function. The Body of one that consists of
	// an expression holds a return statement.
	Function struct {
		Span
		Name             string
		Decorators       []Node
		Parameters       []*Parameter
		ReturnAnnotation Node
		Body             *Block
		IsDeclaration    bool // it binds Name in the enclosing scope
		IsArrow          bool
	}

	// A Parameter is one parameter of a Function. The Target of a variadic one is a *Spread.
	Parameter struct {
		Span
		Target, Annotation, Default Node
		IsKeywordOnly               bool
		IsProperty                  bool // TypeScript also assigns it to a member of this
	}

	// A Class has its methods and fields as the statements of Body.
	Class struct {
		Span
		Name          string
		Decorators    []Node
		Bases         []Node
		Body          *Block
		IsDeclaration bool // it binds Name in the enclosing scope
	}
)

// A CollectionKind is the type of collection that a List or a Comprehension creates.
type CollectionKind uint8

// The collection kinds. A generator expression is a KindTuple.
const (
	KindList CollectionKind = iota
	KindTuple
	KindSet
	KindDict
)

// Statements.
type (
	// A Block is a sequence of statements.
	Block struct {
		Span
		Statements []Node
	}

	// An If has another *If as its Else for "elif" and "else if".
	If struct {
		Span
		Condition, Then, Else Node
	}

	// A For is a loop over a collection. Target is a *Declaration in "for (const x of y)".
	For struct {
		Span
		Target, Iterable, Body, Else Node
		IteratesKeys                 bool // JavaScript's for-in
	}

	// A While is a while, do-while or three-clause for loop.
	While struct {
		Span
		Init, Condition, Update, Body, Else Node
	}

	// A Try is a try statement.
	Try struct {
		Span
		Body          Node
		Handlers      []*Handler
		Else, Finally Node
	}

	// A Handler is an except or catch clause.
	Handler struct {
		Span
		Type, Target, Body Node
	}

	// A With is a with statement. An item that has a target is an *Assignment.
	With struct {
		Span
		Items []Node
		Body  Node
	}

	// A Switch is a switch or match statement.
	Switch struct {
		Span
		Subject Node
		Cases   []*Case
	}

	// A Case is one clause of a Switch. Pattern is nil for "default".
	Case struct {
		Span
		Pattern, Guard, Body Node
	}

	// A Jump is a return, raise, throw, break or continue statement.
	Jump struct {
		Span
		Keyword      string
		Value, Cause Node // Cause follows "from" in a raise
	}

	// A Pass is Python's pass statement.
	Pass struct{ Span }

	// An Assert is Python's assert statement.
	Assert struct {
		Span
		Condition, Message Node
	}

	// A Declaration is a var, let, const, global or nonlocal statement. Each item is a target or
	// an *Assignment.
	Declaration struct {
		Span
		Keyword string
		Items   []Node
	}

	// An Import is an import statement.
	Import struct {
		Span
		Names []ImportedName
	}

	// A ShellEscape is a notebook's "!command", "%pip ..." or "%%bash" cell. Span covers Command.
	ShellEscape struct {
		Span
		Command string
	}
)

// An ImportedName is one name of an Import:
//
//	import a.b               Module "a.b"
//	import a.b as c          Module "a.b", Alias "c"
//	from a import b          Module "a", Member "b", Alias "b"
//	from a import *          Module "a", Member "*"
//	import c from "a"        Module "a", Alias "c"
//	import {b as c} from "a" Module "a", Member "b", Alias "c"
type ImportedName struct{ Module, Member, Alias string }
