package source

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/atif/program/syntax"
	"github.com/tracegate/tracegate/detectors/internal/workspace"
)

// formatTree lists the nodes of a tree in pre-order, without its blocks.
func formatTree(root syntax.Node) string {
	var labels []string
	syntax.Walk(root, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.Block, *syntax.Parameter:
		case *syntax.Function:
			labels = append(labels, "Function:"+n.Name)
		case *syntax.Name:
			labels = append(labels, n.Text)
		case *syntax.Number:
			labels = append(labels, n.Text)
		case *syntax.Binary:
			labels = append(labels, n.Operator)
		default:
			labels = append(labels, strings.TrimPrefix(fmt.Sprintf("%T", node), "*syntax."))
		}
		return true
	})
	return strings.Join(labels, " ")
}

func TestParse(t *testing.T) {
	tests := []struct{ name, path, text, want string }{
		{"Go method", "a.go", "func (s *S) F(a, b int) (int, error) {\nif x := g(); a == 1 && b > 2 {\nreturn 3, nil\n}\nn++\n}", "Function:F a b If && == a 1 > b 2 Jump List 3 Constant Unary n"},
		{"Go literals", "a.go", "var m = map[int]int{1: 2}\nx := []int{3}", "Declaration Assignment m Dict Pair 1 2 Declaration Assignment x List 3"},
		{"Go switch", "a.go", "switch n {\ncase 1:\nreturn 2\ndefault:\nf()\n}", "Switch n Case 1 Jump 2 Case Call f"},
		{"Rust match", "a.rs", "#[inline] pub fn f(n: u8) -> V { match n { 1 => vec![2], _ => { g(); 3 } } }", "Function:f n Switch n Case 1 Jump List 2 Case _ Call g Jump 3"},
		{"C without braces", "a.c", "#include <a.h>\nint f(char *s) { if (s[0]) return 1; else return c ? 2 : 3; }", "Function:f s If Index s 0 Jump 1 Jump Conditional c 2 3"},
		{"Java class", "A.java", "class A { static { f(); } @Override public boolean equals(Object o) { return true; } }", "Class Function:static Call f Function:equals o Jump Constant"},
		{"C++ type arguments", "a.cpp", "x = v == vector<int>{1} && a < b;", "Assignment x && == v List 1 < a b"},
		{"fragment", "a.c", "} if (a) { f(1", "If a Call f 1"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if got := formatTree(Parse(test.text, workspace.DetectLanguage(test.path)).Body); got != test.want {
				t.Errorf("got  %s\nwant %s", got, test.want)
			}
		})
	}
}

func TestParse_TruncatesDeepNesting(t *testing.T) {
	for _, unit := range []string{"{", "(", "-", "a+", "a.", "if (a) "} {
		t.Run(unit, func(t *testing.T) {
			if !Parse(strings.Repeat(unit, 4*maxDepth), workspace.LanguageC).IsTruncated {
				t.Error("IsTruncated is false")
			}
		})
	}
}

func FuzzParse(f *testing.F) {
	f.Add("fn f(a: u8) { let x = match a { 1 => if b { 2 } else { 3 }, }; }", uint8(workspace.LanguageRust))
	f.Add("func f() { switch a { case 1: return []int{2} } }", uint8(workspace.LanguageGo))
	f.Add("#if\nint f() { if (a) b = c ? d : e; else", uint8(workspace.LanguageC))
	f.Fuzz(func(t *testing.T, text string, language uint8) {
		file := Parse(text, workspace.Language(language))
		if file == nil {
			return
		}
		syntax.Walk(file.Body, func(node syntax.Node) bool {
			if span := node.Bounds(); span.Start > span.End || span.End > len(text) {
				t.Fatalf("%T has span %v in %d bytes", node, *span, len(text))
			}
			return true
		})
	})
}
