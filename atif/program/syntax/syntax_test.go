package syntax_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/atif/program/syntax"
)

func getChildren(parent syntax.Node) (children []syntax.Node) {
	syntax.Walk(parent, func(node syntax.Node) bool {
		if node != parent {
			children = append(children, node)
		}
		return node == parent
	})
	return children
}

// formatTree writes a node as (Type children...), and a leaf as its source text.
func formatTree(node syntax.Node, source string) string {
	label := strings.TrimPrefix(fmt.Sprintf("%T", node), "*syntax.")
	switch n := node.(type) {
	case *syntax.Name, *syntax.Number, *syntax.Constant, *syntax.Regexp, *syntax.Pass:
		return source[n.Bounds().Start:n.Bounds().End]
	case *syntax.String:
		return fmt.Sprintf("%q", n.Value)
	case *syntax.Binary:
		label = n.Operator
	case *syntax.Unary:
		label = n.Operator
	case *syntax.Assignment:
		label = n.Operator
	case *syntax.Jump:
		label = n.Keyword
	case *syntax.Member:
		label = "." + n.Name
	case *syntax.Import:
		label = fmt.Sprint("import ", n.Names)
	}
	for _, child := range getChildren(node) {
		label += " " + formatTree(child, source)
	}
	return "(" + label + ")"
}

type parseCase struct{ name, source, want string }

var pythonCases = []parseCase{
	{"precedence", "not a < b | c + -d ** 2 and e", "(and (not (< a (| b (+ c (- (** d 2)))))) e)"},
	{"two-word operators", "a not in b; a is not None", "(not in a b) (is not a None)"},
	{"assignments", "a = b, *c = d; e: int = 1; e += 1e-3", "(= a (= (List b (Spread c)) d)) (= e int 1) (+= e 1e-3)"},
	{"call", "a.b(c, d=1, **e)[1:]", "(Index (Call (.b a) c (KeywordArgument 1) (Spread e)) (Slice 1))"},
	{"comprehension", "{k: v for k in a if k}", "(Comprehension (Pair k v) (For k a) k)"},
	{"strings", `r'\n' b"\x41" f"{a!r:>{w}}{{{d["k"]}"`, `(Template "\\n" "A" (Template (FormattedValue a w) "{" (Index d "k")))`},
	{"format that starts with =", `f"{a:=5}"`, "(Template (FormattedValue a))"},
	{"elif", "if a:\n  b\nelif c: pass\nelse:\n  d\ne", "(If a (Block b) (If c (Block pass) (Block d))) e"},
	{"else of the outer statement", "for a in b:\n  if c: d\nelse: e", "(For a b (Block (If c (Block d))) (Block e))"},
	{"function", "@d\nasync def f(a, /, *, b: T = 1) -> R:\n\treturn lambda: a", "(Function d (Parameter a) (Parameter b T 1) R (Block (return (Function (Block (return a))))))"},
	{"class", "class A[T](B):\r\n  x = 1", "(Class B (Block (= x 1)))"},
	{"try", "try: a\nexcept* E as e: raise X from e\nfinally: b", "(Try (Block a) (Handler E e (Block (raise X e))) (Block b))"},
	{"with", "with (a as b,\n  c): assert d, 'e'", `(With (as b a) c (Block (Assert d "e")))`},
	{"match", "match a:\n  case 1 if b: c\nmatch(a)", "(Switch a (Case 1 b (Block c))) (Call match a)"},
	{"imports", "import a.b as c\nlazy from . import (d,)", "(import [{a.b  c}]) (import [{. d d}])"},
	{"continuation", "a = 1 + \\\n 2 # c", "(= a (+ 1 2))"},
}

var javaScriptCases = []parseCase{
	{"precedence", "a = b || c & d == e ? f : !g++", "(= a (Conditional (|| b (& c (== d e))) f (! (++ g))))"},
	{"semicolon insertion", "a\n++b\nreturn\nc", "a (++ b) (return) c"},
	{"regular expression or division", "a / b / c; if (a) /[/]/g.test(b)", "(/ (/ a b) c) (If a (Call (.test /[/]/g) b))"},
	{"template", "`a${`${b}`}\\n`", `(Template "a" (Template b) "\n")`},
	{"arrow", "(async ({a}, b = 1) => a)()", `(Call (Function (Parameter (Dict (Pair "a" a))) (Parameter b 1) (Block (return a))))`},
	{"new and optional chain", "new a.B(c)?.d?.[0]", "(Index (.d (Call (.B a) c)) 0)"},
	{"loops", "for (k in a); for (const v of a); do b; while (c)", "(For k a (Block)) (For (Declaration v) a (Block)) (While c b)"},
	{"class", "class A extends B { static #x = 1; get y() {} }", "(Class B (Block (Declaration (= #x 1)) (Function (Block))))"},
	{"modules", "import a, {b as c} from 'm'; export default a", "(import [{m  a} {m b c}]) a"},
}

func checkTrees(t *testing.T, parse func(string) *syntax.File, cases []parseCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			file := parse(c.source)
			if got, want := formatTree(file.Body, c.source), "(Block "+c.want+")"; got != want || len(file.Errors) > 0 {
				t.Errorf("errors %v\n got %s\nwant %s", file.Errors, got, want)
			}
		})
	}
}

func TestParsePython_BuildsTree(t *testing.T) { checkTrees(t, syntax.ParsePython, pythonCases) }

func TestParseJavaScript_BuildsTree(t *testing.T) {
	checkTrees(t, syntax.ParseJavaScript, javaScriptCases)
}

func TestParsePython_StatementSpans(t *testing.T) {
	want := []string{"@d\ndef f():\n  return 1", "if a:\n  b\nelse: c", "x = (1,\n  2)"}
	source := strings.Join(want, "  # comment\n\n")
	var got []string
	for _, statement := range syntax.ParsePython(source).Body.Statements {
		got = append(got, source[statement.Bounds().Start:statement.Bounds().End])
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestParsePython_ReportsErrorOffset(t *testing.T) {
	file := syntax.ParsePython("a = 1\nif a\n  b")
	if want := (syntax.Error{Offset: 13, Message: "expected :"}); len(file.Errors) == 0 || file.Errors[0] != want {
		t.Errorf("got %v, want %v first", file.Errors, want)
	}
}

func TestParsePython_TruncatesLongName(t *testing.T) {
	file := syntax.ParsePython(strings.Repeat("a", 2*syntax.MaxTokenLength))
	if name := syntax.DottedName(file.Body.Statements[0]); len(name) != syntax.MaxTokenLength || len(file.Errors) != 1 {
		t.Errorf("got a name of %d bytes and errors %v, want MaxTokenLength bytes and one error", len(name), file.Errors)
	}
}

func TestParse_StopsAtMaxDepth(t *testing.T) {
	for _, unit := range []string{"(", "[", "{", "-", "a.", "a+", "a**", "a=", "if a:", "lambda:", "x=>", "f'{", "`${", "new ", "a?b:"} {
		t.Run(unit, func(t *testing.T) {
			source := strings.Repeat(unit, 4*syntax.MaxDepth)
			for _, file := range []*syntax.File{syntax.ParsePython(source), syntax.ParseJavaScript(source), syntax.ParseGeneric(source)} {
				if height := measureHeight(file.Body); height > 3*syntax.MaxDepth {
					t.Errorf("got a tree of height %d", height)
				}
			}
		})
	}
}

func measureHeight(node syntax.Node) (height int) {
	for _, child := range getChildren(node) {
		height = max(height, measureHeight(child))
	}
	return height + 1
}

// FuzzParse checks that every span lies in the source, and that the parsers terminate.
func FuzzParse(f *testing.F) {
	for _, c := range slices.Concat(pythonCases, javaScriptCases) {
		f.Add(c.source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		for _, file := range []*syntax.File{syntax.ParsePython(source), syntax.ParseJavaScript(source), syntax.ParseGeneric(source)} {
			syntax.Walk(file.Body, func(node syntax.Node) bool {
				if span := node.Bounds(); span.Start < 0 || span.Start > span.End || span.End > len(source) {
					t.Fatalf("%T has span %v in a source of %d bytes", node, *span, len(source))
				}
				return true
			})
		}
	})
}
