package source

import (
	"slices"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/detectors/internal/workspace"
)

func TestTokens(t *testing.T) {
	tests := []struct{ name, path, text, want string }{
		{"operators", "a.c", "if(a==1.5f&&b->c)", "if|(|a|==|1.5f|&&|b|->|c|)"},
		{"comments", "a.c", "a /* b\n c */ d // e\nf", "a|/* b\n c */|d|// e|f"},
		{"escaped quote", "a.java", `f("a\"b", 'c')`, `f|(|"a\"b"|,|'c'|)`},
		{"unterminated string", "a.c", "\"a\nb", `"a|b`},
		{"Go raw string", "a.go", "`a\\`+b", "`a\\`|+|b"},
		{"Rust lifetime", "a.rs", "&'a str, 'b', '\\''", `&|'|a|str|,|'b'|,|'\''`},
		{"Rust raw string", "a.rs", `r#"a"b"# 0..2`, `r#"a"b"#|0|..|2`},
		{"Python strings", "a.py", "rb'a' '''b\n'c''' // 2 # d", "rb'a'|'''b\n'c'''|/|/|2|# d"},
		{"regular expression", "a.js", `f(/["/]/, a / b)`, `f|(|/["/]/|,|a|/|b|)`},
		{"shell hash", "a.sh", `echo $# 'a\' # b`, `echo|$|#|'a\'|# b`},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var texts []string
			for token := range Tokens(test.text, workspace.DetectLanguage(test.path)) {
				texts = append(texts, token.Text)
			}
			if got := strings.Join(texts, "|"); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestBlank_RetainsOffsets(t *testing.T) {
	got := Blank("a(\"b\") /*\n*/ c", workspace.LanguageGo, KindString, KindComment)
	if want := "a(   )   \n   c"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestToken_StringValue(t *testing.T) {
	for text, want := range map[string]string{`"a#"`: "a#", `r#"a"b"#`: `a"b`, `""`: "", `"""a"""`: "a", `"a`: "a"} {
		t.Run(text, func(t *testing.T) {
			if got := (Token{Text: text}).StringValue(); got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		})
	}
}

func FuzzTokens(f *testing.F) {
	f.Add("r#\"a\"# 'b /* c", uint8(workspace.LanguageRust))
	f.Add("x = /a\\", uint8(workspace.LanguageJavaScript))
	f.Fuzz(func(t *testing.T, text string, language uint8) {
		end := 0
		for _, token := range slices.Collect(Tokens(text, workspace.Language(language))) {
			if token.Start < end || token.End <= token.Start || token.Of(text) != token.Text {
				t.Fatalf("token %+v after offset %d", token, end)
			}
			end = token.End
			token.StringValue()
		}
	})
}
