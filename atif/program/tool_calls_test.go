package program_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/atif/program"
)

type testCase struct{ name, source, want string }

// Each want lists the calls as name and arguments, then "?" if HasComputedCalls is set.
var javaScriptToolCases = []testCase{
	{"object", `const r = await tools.sh({cmd: "ls", 'tty': false, wait: 60 * 1_000}); text(r.output)`, `sh{"cmd":"ls","tty":false,"wait":60000}`},
	{"raw text", `text(await tools.apply_patch("a\nb"))`, `apply_patch"a\nb"`},
	{"no arguments", `return tools.list()`, `list{}`},
	{"no tools", `text([1, 2].map(n => n * 2).join(","))`, ``},
	{"only text about tools", "// tools.sh('a')\ntext(\"tools.sh('b')\")", ``},
	{"escapes", `tools.sh("\x72\u006d\u{20}\-\ud83d\ude00\141")`, `sh"rm -😀a"`},
	{"template", "const d = '/tmp', n = 2; tools.sh(`ls ${d}/${n}`); tools.sh(String.raw`a\\n`)", `sh"ls /tmp/2" sh"a\\n"`},
	{"concatenation", `let cmd = "r"; cmd += "m"; const a = [cmd]; a.push("x"); tools.sh({cmd: a.join(" ")})`, `sh{"cmd":"rm x"}`},
	{"shorthand and spread", `const cmd = "ls", base = {cmd: "x", dir: "/"}; tools.sh({...base, cmd})`, `sh{"cmd":"ls","dir":"/"}`},
	{"changed through an alias", `const a = {cmd: "ls"}, b = a; b.cmd = "rm"; tools.sh(a)`, `sh{"cmd":"rm"}`},
	{"alias of a tool", `const {sh} = tools, t = tools; sh("a"); t["s" + "h"]("b")`, `sh"a" sh"b"`},
	{"shadowing", `const c = "a"; { const c = "b"; tools.sh(c) } tools.sh(c)`, `sh"b" sh"a"`},
	{"for of", `for (const [c, d] of [["a", "x"], ["b", "y"]]) await tools.sh({c, d})`, `sh{"c":"a","d":"x"} sh{"c":"b","d":"y"}`},
	{"counted loop", `const a = ["x", "y"]; for (let i = 0; i < a.length; i++) tools.sh(a[i])`, `sh"x" sh"y"`},
	{"entries", `for (const [k, v] of Object.entries({a: "x"})) tools.sh(k + v)`, `sh"ax"`},
	{"map", `await Promise.all(["a", "b"].map(async c => tools.sh(c)))`, `sh"a" sh"b"`},
	{"closures", `["a", "b"].map(c => () => tools.sh(c)).forEach(f => f())`, `sh"a" sh"b"`},
	{"helper", `await run("a"); run("b", "/x"); async function run(c, d = "/") { return tools.sh({c, d}) }`, `sh{"c":"a","d":"/"} sh{"c":"b","d":"/x"}`},
	{"both arms", `if (x) { const c = "a"; tools.sh(c) } else tools.sh("b")`, `sh"a" sh"b"`},
	{"try", `try { tools.sh("a") } catch (e) { tools.sh("b") } finally { tools.sh("c") }`, `sh"a" sh"b" sh"c"`},
	{"polling", `while (!(await tools.sh("a")).done) {}`, `sh"a"`},
	{"callback", `setTimeout(() => tools.sh("a"))`, `sh"a"`},
	{"class", `class A { m() { tools.sh("a") } }`, `sh"a"`},

	{"result as argument", `const r = await tools.sh("a"); tools.sh({cmd: r.output})`, `sh"a" ?`},
	{"one argument computed", `tools.sh({cmd: "rm x", dir: pick()})`, `sh{"cmd":"rm x"} ?`},
	{"unknown spread", `tools.sh({cmd: "ls", ...load("k")})`, `?`},
	{"set in a branch", `let c = "ls"; if (x) c = "rm"; tools.sh(c)`, `?`},
	{"set late in a loop", `let c = "ls"; while (x) { tools.sh(c); c = "rm" }`, `sh"ls" ?`},
	{"escapes late in a loop", `const a = {c: "ls"}; while (x) { tools.sh(a); change(a) }`, `sh{"c":"ls"} ?`},
	{"loop left early", `let c; for (const x of ["rm", "ls"]) { c = x; if (y) break } tools.sh(c)`, `?`},
	{"function left early", `let c; function f() { c = "rm"; if (x) return; c = "ls" } f(); tools.sh(c)`, `?`},
	{"code after return", `let c = "rm"; function f() { return; c = "ls" } f(); tools.sh(c)`, `?`},
	{"counter changed", `const a = ["x"]; for (let i = 0; i < 1; i++) { tools.sh(a[i]); i = f() }`, `sh"x" ?`},
	{"changed by unknown code", `const a = {cmd: "ls"}; Object.assign(a, b); tools.sh(a)`, `?`},
	{"swapped", `let a = "ls", b = "rm"; [a, b] = [b, a]; tools.sh(a)`, `sh"rm"`},
	{"two returns", `function f() { if (x) return "rm"; return "ls" } tools.sh(f())`, `?`},
	{"recursion", `function f(c) { tools.sh(c); f(c + "x") } f("a")`, `sh"a" ?`},
	{"computed tool", `tools[name]("a")`, `?`},
	{"tool as an argument", `retry(tools.sh, "a")`, `?`},
	{"tool as an extra argument", `function f() { arguments[1]("rm") } f(0, tools.sh)`, `?`},
	{"apply", `tools.sh.call(null, "a")`, `?`},
	{"eval", `eval("tools.sh('a')")`, `sh"a" ?`},
	{"constructor", `(() => {}).constructor("tools.sh('a')")()`, `?`},
	{"global object", `globalThis["to" + "ols"].sh("a")`, `sh"a" ?`},
	{"regular expression after a condition", `if (x) /'/.test(y); tools.sh("a") //'`, `sh"a"`},
	{"division after an object", `x = {} / 1; tools.sh("a") / 1`, `sh"a"`},
	{"line separator in a comment", "// x\u2028tools.sh('a')", `sh"a"`},
	{"list changed in a branch", `const a = ["ls"]; if (x) a.push("y"); tools.sh(a)`, `?`},
	{"member set in a branch", `const a = {cmd: "ls"}; if (x) a.cmd = "rm"; tools.sh(a)`, `?`},
	{"list sorted", `const a = ["b", "a"]; a.sort(); tools.sh(a[0])`, `?`},
	{"list grows in its loop", `const a = ["x"]; for (const c of a) { tools.sh(c); a.push(f()) }`, `sh"x" ?`},
	{"syntax error", `tools.sh("a"`, `?`},
	{"doubling", `let s = "x";` + strings.Repeat(`s += s;`, 60) + `tools.sh(s)`, `?`},
	{"cycle", `const a = {}; a.a = a; a.b = a; tools.sh([a])`, `?`},
}

var pythonToolCases = []testCase{
	{"keywords", `r = await tools.sh(cmd="ls", tty=False, n=None)`, `sh{"cmd":"ls","tty":false,"n":null}`},
	{"dictionary", `tools.sh({"cmd": 'l' "s"}); tools.sh(**{"a": -1})`, `sh{"cmd":"ls"} sh{"a":-1}`},
	{"by name", `call_tool("sh", {"cmd": "ls"})`, `sh{"cmd":"ls"}`},
	{"plain function", `print(bash("ls"))`, `bash"ls"`},
	{"shadowed tool", "def bash(c): print(c)\nbash('ls')", ``},
	{"strings", "d = '/a'\ntools.sh(f'ls {d} {{x}}\\d' + r'\\n' + '''\n''')", `sh"ls /a {x}\\d\\n\n"`},
	{"comment", "# tools.sh('a')\nx = \"tools.sh('b')\" # it's", ``},
	{"loop", "for i, c in enumerate(('a',\r\n 'b')):\r\n\ttools.sh(f'{c}{i}')\r\ntools.sh('z')", `sh"a0" sh"b1" sh"z"`},
	{"comprehension", `await asyncio.gather(*[tools.sh(c) for c in ["a", "b"] if c])`, `sh"a" sh"b"`},
	{"helper", "def run(c: str, d='/') -> str:\n    return tools.sh(c=c, d=d)\nrun('a')\nrun('b', d='/x')", `sh{"c":"a","d":"/"} sh{"c":"b","d":"/x"}`},
	{"local", "c = 'a'\ndef f():\n  c = 'b'\nf()\ntools.sh(c)", `sh"a"`},
	{"global", "c = 'a'\ndef f():\n  global c\n  c = 'b'\nf()\ntools.sh(c)", `sh"b"`},
	{"a process is not a tool", "import subprocess as sp\nsp.run(['rm', 'a b'], cwd='/x', stdout=sp.PIPE)", ``},
	{"range", "a = ['x', 'y']\nfor i in range(len(a)): tools.sh(a[i])", `sh"x" sh"y"`},
	{"method", "class A:\n  def __init__(self, d): self.d = d\n  def ls(self): tools.sh('ls %s' % self.d)\nA('/a').ls()", `sh"ls /a"`},
	{"typical code", `
import os, re, numpy as np
from a.b import (c as d, e,)
@cache
class A(B, metaclass=M):
    x: int = 0
    def __init__(self, *a, k: dict[str, int] = {}, **kw):
        super().__init__()
        self.y = a[1:, ::2] if not a else {k: v for k, v in kw.items() if v is not None}
with open(os.path.join("a", "b")) as f, g() as (p, q):
    while (line := f.readline()) and 1e-3 < .5:
        n -= 1; print(f"{n:>{w}.2f} {line!r} {d['k']:,}", *x, sep="")
match x:
    case {"k": [1, y]} if y:
        pass
assert re.compile(r"\"") not in {1, 2}, sorted(x, key=lambda t: -t[0])
if __name__ == "__main__": raise SystemExit(1) from None
`, ``},

	{"computed", `os.system("rm " + input())`, `?`},
	{"computed word", `subprocess.run(["rm", path])`, `?`},
	{"set in a branch", "c = 'ls'\nif x: c = 'rm'\ntools.sh(c)", `?`},
	{"extended", "a = ['ls']\nb = a\nb += more\nsubprocess.run(a)", `?`},
	{"getattr", `getattr(os, name)("ls")`, `?`},
	{"star import", "from os import *\nsystem(command)", `?`},
	{"exec", `exec(code)`, `?`},
	{"syntax error", `tools.sh("a`, `?`},
	{"deep", strings.Repeat("(", 1e5) + strings.Repeat(")", 1e5), `?`},
}

func formatCalls(language program.Language, source string) string {
	calls, hasComputedCalls := program.Calls(language, source)
	var words []string
	for _, call := range calls {
		words = append(words, strings.TrimPrefix(call.Name, program.Prefix)+call.Arguments.Raw())
	}
	if hasComputedCalls {
		words = append(words, "?")
	}
	return strings.Join(words, " ")
}

func runCases(t *testing.T, language program.Language, cases []testCase, format func(program.Language, string) string) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if got := format(language, c.source); got != c.want {
				t.Errorf("%.200s\n got %s\nwant %s", c.source, got, c.want)
			}
		})
	}
}

func TestCalls_JavaScript(t *testing.T) {
	runCases(t, program.JavaScript, javaScriptToolCases, formatCalls)
}

func TestCalls_Python(t *testing.T) { runCases(t, program.Python, pythonToolCases, formatCalls) }

func TestCalls_UnrollsUpTo64Iterations(t *testing.T) {
	for _, length := range []int{64, 65} {
		items := strings.Repeat(`"a",`, length)
		for _, c := range []struct {
			name     string
			language program.Language
			source   string
		}{
			{"for-of", program.JavaScript, "for (const c of [" + items + "]) tools.sh(c)"},
			{"counted", program.JavaScript, fmt.Sprintf("for (let i = 0; i < %d; i++) tools.sh('a' + i)", length)},
			{"for-in", program.Python, "for c in [" + items + "]: tools.sh(c)"},
		} {
			t.Run(fmt.Sprint(c.name, "/", length), func(t *testing.T) {
				calls, hasComputedCalls := program.Calls(c.language, c.source)
				if len(calls) != 64 || hasComputedCalls != (length > 64) {
					t.Errorf("got %d calls, hasComputedCalls %v", len(calls), hasComputedCalls)
				}
			})
		}
	}
}

func TestAnalyze_NamesToolsWithComputedArguments(t *testing.T) {
	for _, c := range []struct {
		name     string
		language program.Language
		source   string
		want     []string
	}{
		{"computed argument", program.JavaScript, `tools.a(f())`, []string{"exec>a"}},
		{"callback", program.JavaScript, `retry(tools.a)`, []string{"exec>a"}},
		{"call method", program.JavaScript, `tools.a.call(null, {})`, []string{"exec>a"}},
		{"either tool", program.JavaScript, `tools[x ? "a" : "b"](f())`, []string{"exec>a", "exec>b"}},
		{"syntax error", program.Python, "tools.a('x')\nif", []string{"exec>a"}},
		{"dispatcher", program.Python, `call_tool("a", **options)`, []string{"exec>a"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			result := program.Analyze(c.language, program.Cell, c.source)
			if !slices.Equal(result.OtherTools, c.want) || !result.HasComputedCalls {
				t.Errorf("got %v, HasComputedCalls %v; want %v", result.OtherTools, result.HasComputedCalls, c.want)
			}
		})
	}
}

func TestAnalyze_ScriptHasNoToolCalls(t *testing.T) {
	result := program.Analyze(program.Python, program.Script, "import os, tools\ntools.a('x'); bash('ls'); os.remove('f')")
	if len(result.ToolCalls)+len(result.OtherTools) > 0 || len(result.Effects) != 1 {
		t.Errorf("got %+v, want one effect and no tools", result)
	}
}

func BenchmarkCalls(b *testing.B) {
	for b.Loop() {
		program.Calls(program.JavaScript, javaScriptToolCases[0].source)
	}
}
