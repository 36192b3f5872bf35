package program_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/atif/program"
	"github.com/tracegate/tracegate/atif/rawjson"
)

var pythonEffectCases = []testCase{
	{"argument vector", `subprocess.run(["rm", "-rf", "/a"], cwd="/w")`, "exec rm|-rf|/a in /w"},
	{"from import", "from subprocess import run\nrun('ls', shell=True)", "sh ls"},
	{"module alias", "import subprocess as sp\nsp.call(args='ls')", "sh ls"},
	{"function alias", "from os import system as s\ns('ls')", "sh ls"},
	{"star import", "from subprocess import *\nrun('ls')", "sh ls"},
	{"dunder import", `__import__("sub" + "process").run("ls")`, "sh ls"},
	{"importlib", "import importlib\nimportlib.import_module('os').remove('/a')", "delete /a"},
	{"import in try", "try:\n  from os import remove\nexcept ImportError:\n  remove = None\nremove('/a')", "delete /a"},
	{"assigned alias", "r = subprocess.run\nr('ls')", "sh ls"},
	{"getattr", `getattr(os, "re" + "move")("/a")`, "delete /a"},
	{"exec", `exec("import os\nos.remove('/a')")`, "delete /a"},
	{"partial", "from functools import partial\nsh = partial(subprocess.run, shell=True)\nsh('ls')", "sh ls"},
	{"thread", `threading.Thread(target=os.remove, args=("/a",)).start()`, "delete /a"},
	{"map", `list(map(os.remove, ["/a", "/b"]))`, "delete /a; delete /b"},
	{"loop", "for p in ('/a', '/b'):\n  shutil.rmtree(p)", "delete -r /a; delete -r /b"},
	{"loop over items", "for k, v in {'/a': 'x'}.items():\n  Path(k).write_text(v)", "write /a <- x"},
	{"loop over unknown", "for name in names:\n  os.remove('/a/' + name)", "delete /a/${name}"},
	{"index loop", "a = ['/a', '/b']\ni = 0\nwhile i < len(a):\n  os.remove(a[i])\n  i += 1", "delete /a; delete /b"},
	{"range loop", "a = ['/a', '/b']\nfor i in range(len(a)): os.remove(a[i])", "delete /a; delete /b"},
	{"zip", "for a, b in zip(['/a'], ['/b']): shutil.copy(a, b)", "copy /a -> /b"},
	{"comprehension", `[os.remove(f"/{d}/{n}") for d in "a b".split() for n in ["x"] if n]`, "delete /a/x; delete /b/x"},
	{"helper", "def rm(p, root='/r'):\n  os.remove(os.path.join(root, p))\nrm('a'); rm('b', root='/s')", "delete /r/a; delete /s/b"},
	{"variadic helper", "def git(*a, **k):\n  subprocess.run(['git', *a], **k)\ngit('push', '-f', cwd='/w')", "exec git|push|-f in /w"},
	{"lambda", "(lambda p: os.remove(p))('/a')", "delete /a"},
	{"returned value", "def target():\n  return '/a'\nos.remove(target())", "delete /a"},
	{"generator", "def paths():\n  yield '/a'\nfor p in paths(): os.remove(p)", "delete /a"},
	{"method", "class A:\n  def __init__(self, p): self.p = p\n  def rm(self): os.remove(self.p)\nA('/a').rm()", "delete /a"},
	{"inherited method", "class A:\n  def rm(self, p): os.remove(p)\nclass B(A):\n  def rm(self): super().rm('/a')\nB().rm()", "delete /a"},
	{"static method", "class A:\n  @staticmethod\n  def rm(p): os.remove(p)\nA().rm('/a')", "delete /a"},
	{"uncalled method", "class A:\n  def setUp(self): self.p = '/a'\n  def tearDown(self): os.remove(self.p)", "delete /a"},
	{"uncalled function", "def f(p):\n  os.remove('/a'); os.remove(p)", "delete /a; delete ${p}"},
	{"both branches", "if x:\n  p = '/a'\nelse:\n  p = '/b'\nos.remove(p)", "delete /a; delete /b"},
	{"overwritten in both branches", "p = '/'\nif x: p = '/a'\nelse: p = '/b'\nos.remove(p)", "delete /a; delete /b"},
	{"optional suffixes", "c = 'ls'\nif x: c += ' -a'\nif y: c += ' -l'\nos.system(c)", "sh ls; sh ls -l; sh ls -a -l"},
	{"optional argument", "c = ['git', 'push']\nif x: c.append('-f')\nsubprocess.run(c)", "exec git|push|-f"},
	{"value of the next iteration", "p = '/a'\nwhile x:\n  os.remove(p)\n  p = '/b'", "delete /a; delete /b"},
	{"with and try", "with lock:\n  try: os.remove('/a')\n  except OSError: os.remove('/b')\n  finally: os.remove('/c')", "delete /a; delete /b; delete /c"},
	{"match", "match x:\n  case [1, y] if y:\n    os.remove('/a')", "delete /a"},
	{"call in an f-string", `print(f"{os.remove('/a')!r:>{os.remove('/b')}}")`, "delete /a; delete /b"},
	{"formats", `os.system("a %s" % "b"); os.system("{} {x}".format("c", x="d")); os.system(" ".join(["e", "f"]))`, "sh a b; sh c d; sh e f"},
	{"shlex", `subprocess.run(shlex.split("rm 'a b'")); os.system("rm " + shlex.quote("c d"))`, "exec rm|a b; sh rm 'c d'"},
	{"placeholder in a command", `os.system(f"rm -rf /a {args.path}")`, "sh rm -rf /a ${args_path}"},
	{"pathlib", "p = Path.home() / 'a' / 'b'\np.unlink(); p.parent.rmdir(); p.open('a'); p.read_text()", "delete ~/a/b; delete ~/a; append ~/a/b; read ~/a/b"},
	{"absolute component", `os.remove(os.path.join(base, "/a"))`, "delete /a"},
	{"glob", "for p in sorted(Path('/a').rglob('*.c')): p.unlink()", "delete /a/**/*.c"},
	{"walk", "for root, _, names in os.walk('/a'):\n  for n in names: os.remove(os.path.join(root, n))", "list -r /a; delete /a/${dir}/${n}"},
	{"Path.walk", "for root, _, names in Path('/a').walk():\n  for n in names: (root / n).unlink()", "list -r /a; delete /a/${dir}/${n}"},
	{"scandir", "with os.scandir('/a') as it:\n  for entry in it: os.remove(entry.path)", "list /a; delete /a/${name}"},
	{"iterdir", "for p in Path('/a').iterdir(): p.unlink()", "list /a; delete /a/${name}"},
	{"argparse default", "p.add_argument('-d', '--out-dir', default='/a')\nos.remove(p.parse_args().out_dir)", "delete /a"},
	{"environment", `open(os.environ["HOME"] + "/a"); open(os.getenv("F", "/b"))`, "read ~/a; read ${F}; read /b"},
	{"modes", `open("/a", "wb"); open("/b", mode="r+"); tarfile.open("/c", "r:xz")`, "write /a; append /b; read /c"},
	{"attribute of an unknown", "args = parse()\nargs.out = '/a'\nopen(args.out)", "read /a"},
	{"request", `requests.post("https://a.test", json={"k": os.environ["T"]})`, "POST https://a.test <- k: ${T}"},
	{"session", "with requests.Session() as s:\n  s.request('put', url)", "PUT ${url}"},
	{"urllib", "r = urllib.request.Request('https://a.test', data=b'x')\nurllib.request.urlopen(r)", "POST https://a.test <- x"},
	{"get that is no request", `os.getcwd(); config.get("key"); names.remove("/a")`, ""},
	{"socket", `s.connect(("a.test", 1))`, "socket a.test"},
	{"database", `sqlite3.connect("a.db").cursor().execute("DROP TABLE t")`, "connect a.db; query DROP TABLE t"},
	{"wrapper of an unknown library", "def execute(sql): driver.send_it(sql)\nexecute('DROP TABLE t')", "query DROP TABLE t"},
	{"mentions", "# os.remove('/a')\nprint(\"os.remove('/b')\")", ""},
	{"after a syntax error", "print 'x' )\nimport os as o\no.remove('/a')", "delete /a"},
	{"after an unclosed bracket", "f(1,\nimport os as o\no.remove('/a')", "delete /a"},
	{"fragment", "      x)\n  elif y: os.remove('/a')\n  else:\n    os.remove('/b')", "delete /a; delete /b"},
	{"unclosed call", "os.remove('/a'", "delete /a"},
}

var javaScriptEffectCases = []testCase{
	{"require", `require("child_process").execSync("ls")`, "sh ls"},
	{"renaming pattern", `const {execSync: run} = require("node:child_process"); run("ls")`, "sh ls"},
	{"named import", `import {rm as del} from "node:fs/promises"; await del("/a", {recursive: true})`, "delete -r /a"},
	{"default import", `import files from "fs"; files.rm("/a", {recursive: false})`, "delete /a"},
	{"namespace import", `import * as files from "fs"; files.promises.rm("/a")`, "delete /a"},
	{"dynamic import", `import("fs").then(({rm}) => rm("/a"))`, "delete /a"},
	{"promisify", `const run = util.promisify(cp.exec); await run("ls")`, "sh ls"},
	{"spawn", `cp.spawn("rm", ["-r", ...["/a"]], {cwd: "/w"})`, "exec rm|-r|/a in /w"},
	{"arrow and template", "const rm = (p, root = '/r') => fs.unlinkSync(`${root}/${p}`); rm('a')", "delete /r/a"},
	{"callback", `["/a", "/b"].filter(Boolean).forEach(p => fs.unlinkSync(p))`, "delete /a; delete /b"},
	{"library function as callback", `["/a"].forEach(fs.unlinkSync)`, "delete /a"},
	{"timer", `setTimeout(function () { fs.unlinkSync("/a") }, 1)`, "delete /a"},
	{"counted loop", `const a = ["/a", "/b"]; for (let i = 0; i < a.length; i++) fs.unlinkSync(a[i])`, "delete /a; delete /b"},
	{"class", `class A { p = "/a"; rm() { fs.unlinkSync(this.p) } } new A().rm()`, "delete /a"},
	{"object method", `const o = {p: "/a", rm() { fs.unlinkSync(this.p) }}; o.rm()`, "delete /a"},
	{"bind and apply", `fs.unlinkSync.bind(fs)("/a"); fs.unlinkSync.apply(fs, ["/b"])`, "delete /a; delete /b"},
	{"ternary", `fs?.unlinkSync(x ? "/a" : "/b")`, "delete /a; delete /b"},
	{"paths", `fs.readFileSync(path.join(os.homedir(), "/a")); fs.readFileSync(process.env.HOME + "/b")`, "read ~//a; read ~/b"},
	{"fetch", `fetch(new URL("https://a.test"), {method: "put", body: JSON.stringify({a: "b"})})`, "PUT https://a.test <- a: b"},
	{"parameter property", `class A { constructor(private readonly p: string) {} rm() { fs.unlinkSync(this.p) } } new A("/a").rm()`, "delete /a"},
	{"project module", `const spawn = require("./spawn.js"); spawn("rm", ["/a"])`, "exec rm|/a"},
	{"member of the global object", `globalThis.p = "/a"; fs.unlinkSync(p)`, "delete /a"},
	{"regular expression", `/'/.exec("rm a"); new RegExp("x").exec("rm b")`, ""},
	{"TypeScript", `function rm(p: string, o?: Array<string>): void { fs.unlinkSync(p as string) } const p: string = "/a"; rm(p!)`, "delete /a"},
	{"after a syntax error", `}) <div a="b"> ; fs.unlinkSync("/a")`, "delete /a"},
	{"mentions", "// fs.rmSync('/a')\n/* fs.rmSync('/b') */ `fs.rmSync('/c')`", ""},
}

var genericEffectCases = []testCase{
	{"Perl", `use File::Path; my $d = "$ENV{HOME}/a"; rmtree($d); system "rm " . $d; # unlink("/b")`, "delete -r ~/a; sh rm ~/a"},
	{"Perl substitution", `s/a/b/; if ($x) { unlink($ENV{HOME} . "/a") }`, "delete ~/a"},
	{"Ruby", "d = '/a'; [1].each do |x| FileUtils.rm_rf(\"#{d}/b\") end; `ls`", "delete -r /a/b; sh ls"},
	{"PHP", `$p = '/a'; unlink($p); $db->query("DROP TABLE t");`, "delete /a; query DROP TABLE t"},
	{"awk", `/x/ { if ($1 > 2) system("rm " "a") }`, "sh rm "},
}

var effectVerbs = map[program.EffectKind]string{
	program.RunShell: "sh", program.StartProcess: "exec", program.ReadFile: "read", program.ListDirectory: "list",
	program.WriteFile: "write", program.DeleteFile: "delete", program.CopyFile: "copy", program.OpenSocket: "socket",
	program.ConnectDatabase: "connect", program.RunQuery: "query",
}

func formatEffect(effect program.Effect) string {
	text := effectVerbs[effect.Kind] + effect.Method
	if effect.IsPartial {
		text = "append"
	}
	if effect.IsRecursive {
		text += " -r"
	}
	var argv []string
	for _, word := range effect.Argv {
		argv = append(argv, word.Text)
	}
	text += " " + effect.Target.Text + strings.Join(argv, "|")
	for _, part := range [][2]string{{" -> ", effect.Destination.Text}, {" <- ", effect.Content.Text}, {" in ", effect.Directory.Text}} {
		if part[1] != "" {
			text += part[0] + part[1]
		}
	}
	return text
}

func formatEffects(language program.Language, source string) string {
	cell, script := formatResult(program.Analyze(language, program.Cell, source)), formatResult(program.Analyze(language, program.Script, source))
	if cell != script {
		return "as a cell: " + cell + "; as a script: " + script
	}
	return cell
}

func formatResult(result program.Result) string {
	var lines []string
	for _, effect := range result.Effects {
		lines = append(lines, formatEffect(effect))
	}
	if result.IsIncomplete {
		lines = append(lines, "incomplete")
	}
	return strings.Join(lines, "; ")
}

func TestEffects_Python(t *testing.T) { runCases(t, program.Python, pythonEffectCases, formatEffects) }

func TestEffects_JavaScript(t *testing.T) {
	runCases(t, program.JavaScript, javaScriptEffectCases, formatEffects)
}

func TestEffects_NotebookCell(t *testing.T) {
	runCases(t, program.Python, []testCase{
		{"inert magics", "%%time\n%matplotlib inline\nos.remove('/a')", "delete /a"},
		{"shell escapes", "!ls 'a\nx = !pwd\n%pip install y\n%%bash\nid", "sh ls 'a; sh pwd; sh pip install y; sh \nid"},
	}, func(language program.Language, source string) string {
		return formatResult(program.Analyze(language, program.Cell, source))
	})
}

func TestEffects_Generic(t *testing.T) {
	runCases(t, program.Generic, genericEffectCases, formatEffects)
}

func TestEffects_SpanIsTheArgumentInTheCall(t *testing.T) {
	runCases(t, program.Python, []testCase{
		{"literal", `os.remove("/a")`, `"/a"`},
		{"f-string", `os.remove(f"/{a}")`, `"/{a}"`},
		{"parameter", "def rm(path): os.remove(path)\nrm('/a')", "path"},
		{"named receiver", "p = Path('/a')\np.unlink()", "p.unlink"},
		{"computed receiver", "(root / 'a').unlink()", "(root / 'a')"},
		{"evaluated text", `exec("os.remove('/a')")`, `"os.remove('/a')"`},
	}, func(language program.Language, source string) string {
		span := program.Analyze(language, program.Script, source).Effects[0].Target.Span
		return source[span.Start:span.End]
	})
}

// repeatNumbered repeats template, replacing "#" by 0 to count-1 and "@" by the next number.
func repeatNumbered(template string, count int) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(strings.NewReplacer("#", fmt.Sprint(i), "@", fmt.Sprint(i+1)).Replace(template))
	}
	return text.String()
}

// Each source deletes /victim after exhausting some limit.
func TestAnalyze_LimitNeverHidesAnEffect(t *testing.T) {
	const deletion = "\nos.remove('/victim')"
	callTree := repeatNumbered("def f#(p): return f@(p + 'a') + f@(p + 'b')\n", 40)
	for _, c := range []struct {
		name, source   string
		mustBeComplete bool
	}{
		{"nesting", strings.Repeat("(", 1e5) + strings.Repeat(")", 1e5) + deletion, false},
		{"operator chain", "1" + strings.Repeat("+1", 1e5) + deletion, false},
		{"nested chains", strings.Repeat("(", 500) + "1" + strings.Repeat(strings.Repeat("+1", 500)+")", 500) + deletion, false},
		{"alternatives", "p = '/victim'\n" + repeatNumbered("if x: p = '/tmp/#'\n", 500) + "os.remove(p)", false},
		{"variants", "os.remove(" + strings.Repeat("('a' if x else '') + ", 20) + "'/victim')", false},
		{"effects", repeatNumbered("open('/tmp/#')\n", 5000) + deletion, false},
		{"doubling list", "a = ['x']\n" + strings.Repeat("a = a + a\n", 60) + deletion, false},
		{"doubling in place", "a = ['x']\n" + strings.Repeat("a.extend(a)\n", 60) + deletion, false},
		{"call tree with effects", callTree + "def f40(p): open(p)\nf0('/')" + deletion, false},
		{"result of a skipped call", callTree + "def g(p):\n  f0('x')\n  return '/' + p\ng('a'); g('b'); g('c')\nos.remove(g('victim'))", false},
		{"long key in a call tree", "k = '" + strings.Repeat("k", 1<<14) + "'\n" + callTree + "def f40(p): open(p); d.get(k)\nf0('/')" + deletion, false},
		{"doubling string", "s = 'x'\n" + strings.Repeat("s += s\n", 60) + deletion, true},
		{"call tree", callTree + "f0('x')" + deletion, true},
		{"nested loops", strings.Repeat("[", 12) + "0" + strings.Repeat(" for x in [1, 2, 3, 4, 5]]", 12) + deletion, true},
		{"long list", "for p in [" + repeatNumbered("'/tmp/#', ", 1000) + "'/victim']: os.remove(p)", true},
		{"mutual recursion", repeatNumbered("def f#(): f@(); f0(); f@()\n", 40) + deletion, true},
	} {
		t.Run(c.name, func(t *testing.T) {
			result := program.Analyze(program.Python, program.Script, c.source)
			isFound := slices.ContainsFunc(result.Effects, func(effect program.Effect) bool { return effect.Target.Text == "/victim" })
			if !isFound && !result.IsIncomplete || c.mustBeComplete && result.IsIncomplete {
				t.Errorf("found the deletion: %v, IsIncomplete: %v", isFound, result.IsIncomplete)
			}
			if maxSteps := min(500_000+64*len(c.source), 5<<20); result.StepCount > maxSteps {
				t.Errorf("took %d steps, want at most %d", result.StepCount, maxSteps)
			}
		})
	}
}

func TestAnalyze_SkipsSourceThatNamesNoKnownFunction(t *testing.T) {
	result := program.Analyze(program.Python, program.Script, "import json\nprint(json.loads(text).get('a'))")
	if result.StepCount != 0 {
		t.Errorf("took %d steps, want 0", result.StepCount)
	}
}

func FuzzAnalyze(f *testing.F) {
	for _, c := range slices.Concat(javaScriptToolCases, pythonToolCases, pythonEffectCases, javaScriptEffectCases, genericEffectCases) {
		if len(c.source) < 1000 {
			f.Add(c.source)
		}
	}
	f.Fuzz(func(t *testing.T, source string) {
		for _, language := range []program.Language{program.JavaScript, program.Python, program.Generic} {
			result := program.Analyze(language, program.ToolProgram, source)
			for _, call := range result.ToolCalls {
				if !strings.HasPrefix(call.Name, program.Prefix) || call.Arguments.Kind() == rawjson.Absent {
					t.Errorf("call %q has arguments %q", call.Name, call.Arguments.Raw())
				}
			}
			for _, effect := range result.Effects {
				for _, argument := range append(effect.Argv, effect.Target, effect.Content, effect.Destination) {
					if span := argument.Span; span.Start < 0 || span.Start > span.End || span.End > len(source) {
						t.Errorf("span %v in a source of %d bytes", span, len(source))
					}
				}
			}
		}
	})
}

func BenchmarkAnalyze(b *testing.B) {
	var source strings.Builder
	for _, c := range pythonEffectCases[:40] {
		source.WriteString(c.source + "\n")
	}
	b.SetBytes(int64(source.Len()))
	for b.Loop() {
		program.Analyze(program.Python, program.Script, source.String())
	}
}
