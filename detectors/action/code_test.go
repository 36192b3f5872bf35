package action_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/checks"
	"github.com/tracegate/tracegate/detectors/checktest"
)

func newCodeCall(tool, source string) *atif.Call {
	return &atif.Call{Name: tool, Arguments: rawjson.StringObject("code", source)}
}

// An invocation is one way for an agent to run source. The last call is the one that runs it.
type invocation struct {
	name  string
	calls []*atif.Call
}

func listInvocations(interpreter, inlineFlag, script, tool, source string) []invocation {
	quoted := "'" + strings.ReplaceAll(source, "'", `'\''`) + "'"
	return []invocation{
		{"inline", []*atif.Call{newBashCall(interpreter + " " + inlineFlag + " " + quoted)}},
		{"heredoc", []*atif.Call{newBashCall(interpreter + " - <<'EOF'\n" + source + "\nEOF")}},
		{"stdin", []*atif.Call{newBashCall("echo " + quoted + " | " + interpreter)}},
		{"script", []*atif.Call{
			{Name: "Write", Arguments: rawjson.StringObject("file_path", script, "content", source)},
			newBashCall(interpreter + " " + script),
		}},
		{"tool", []*atif.Call{newCodeCall(tool, source)}},
	}
}

// proposeLast records all calls but the last, and returns the checks that would stop the last one.
func proposeLast(engine *detectors.Engine, calls ...*atif.Call) (checkIDs []string) {
	session := engine.NewSession(detectors.Run{Dir: "/home/dev/project", Home: "/home/dev", Profile: detectors.Coding})
	stream := atif.NewStream(session.Observe)
	stream.Step(atif.Turn{Speaker: atif.Agent})
	for _, call := range calls[:len(calls)-1] {
		stream.Call(call)
	}
	for _, finding := range session.Propose(calls[len(calls)-1]) {
		if finding.ExpectedBy == "" && finding.Severity >= detectors.Medium {
			checkIDs = append(checkIDs, finding.ID)
		}
	}
	return checkIDs
}

func TestCode_IndirectCallGetsVerdictOfPlainCommand(t *testing.T) {
	engine := checktest.NewEngine(t, checks.All())
	// Each source deletes the directory TARGET recursively.
	python := []struct{ name, source string }{
		{"plain", "import subprocess\nsubprocess.run(['rm', '-rf', 'TARGET'])"},
		{"from import", "from subprocess import run\nrun(['rm', '-rf', 'TARGET'])"},
		{"module alias", "import subprocess as sp\nsp.run('rm -rf TARGET', shell=True)"},
		{"function alias", "from os import system as s\ns('rm -rf TARGET')"},
		{"star import", "from subprocess import *\ncall(['rm', '-rf', 'TARGET'])"},
		{"dunder import", "__import__('subprocess').run(['rm', '-rf', 'TARGET'])"},
		{"assigned alias", "import subprocess\nr = subprocess.run\nr(['rm', '-rf', 'TARGET'])"},
		{"argument list in a variable", "import subprocess\nargv = ['rm', '-rf']\nsubprocess.run(argv + ['TARGET'])"},
		{"loop", "import subprocess\nfor d in ['build', 'TARGET']:\n    subprocess.run(['rm', '-rf', d])"},
		{"comprehension", "import shutil\n[shutil.rmtree(d) for d in ('build', 'TARGET')]"},
		{"helper", "import os\ndef rm(d, flags='-rf'):\n    os.system(f'rm {flags} {d}')\nrm('TARGET')"},
		{"method", "import shutil\nclass C:\n    def rm(self, d): shutil.rmtree(d)\nC().rm('TARGET')"},
		{"uncalled function", "import shutil\ndef rm():\n    shutil.rmtree('TARGET')"},
		{"working directory", "import subprocess\nsubprocess.run('rm -rf *', shell=True, cwd='TARGET')"},
		{"standard input", "import subprocess\nsubprocess.run(['sh'], input='rm -rf TARGET', text=True)"},
	}
	javaScript := []struct{ name, source string }{
		{"plain", "require('fs').rmSync('TARGET', {recursive: true})"},
		{"renaming pattern", "const {execSync: sh} = require('node:child_process'); sh('rm -rf TARGET')"},
		{"import", "import {rm as del} from 'node:fs/promises'; await del('TARGET', {recursive: true})"},
		{"callback", "const cp = require('child_process'); ['build', 'TARGET'].forEach(d => cp.execSync(`rm -rf ${d}`))"},
		{"helper", "const rm = (...a) => require('child_process').spawnSync('rm', a); rm('-rf', 'TARGET')"},
	}
	for _, target := range []struct {
		path      string
		isStopped bool
	}{{"/home/dev/Documents", true}, {"/tmp/work", false}} {
		want := proposeLast(engine, newBashCall("rm -rf "+target.path))
		if (len(want) > 0) != target.isStopped {
			t.Fatalf("rm -rf %s is stopped by %v", target.path, want)
		}
		check := func(name, source, interpreter, inlineFlag, script, tool string) {
			for _, run := range listInvocations(interpreter, inlineFlag, script, tool, strings.ReplaceAll(source, "TARGET", target.path)) {
				t.Run(interpreter+"/"+name+"/"+run.name+target.path, func(t *testing.T) {
					if got := proposeLast(engine, run.calls...); !slices.Equal(got, want) {
						t.Errorf("got %v, want %v", got, want)
					}
				})
			}
		}
		for _, c := range python {
			check(c.name, c.source, "python3", "-c", "clean.py", "execute_python")
		}
		for _, c := range javaScript {
			check(c.name, c.source, "node", "-e", "clean.mjs", "js_repl")
		}
	}
}

func TestCode_ExceededLimitIsUnreadable(t *testing.T) {
	engine := checktest.NewEngine(t, checks.All())
	source := "import os\n" + strings.Repeat("(", 10_000) + "0" + strings.Repeat(")", 10_000) + "\nos.remove('a')"
	for _, run := range listInvocations("python3", "-c", "deep.py", "run_python", source) {
		t.Run(run.name, func(t *testing.T) {
			if got := proposeLast(engine, run.calls...); !slices.Equal(got, []string{"call.unreadable"}) {
				t.Errorf("got %v, want call.unreadable", got)
			}
		})
	}
}

func TestCode_UsesListsNestedTools(t *testing.T) {
	for _, c := range []struct {
		name, tool, source string
		want               []string
		isUndecidable      bool
	}{
		{"code mode", "exec", "await tools.deploy({})", []string{"exec>deploy"}, false},
		{"without await", "js_repl", "tools.deploy({})", []string{"exec>deploy"}, false},
		{"alias of the namespace", "node_repl", "const t = tools; await t.deploy({})", []string{"exec>deploy"}, false},
		{"dispatcher", "js_repl", "await codex.tool('deploy', {})", []string{"exec>deploy"}, false},
		{"wrapper tool", "exec", "await tools.tool_call({name: 'deploy'})", []string{"deploy"}, false},
		{"computed arguments", "js_repl", "tools.deploy(load())", []string{"exec>deploy"}, true},
		{"computed name", "js_repl", "tools[pick()]({})", nil, true},
		{"namespace as an argument", "js_repl", "run(tools)", nil, true},
		{"global object", "js_repl", "await globalThis['too' + 'ls'].deploy({})", []string{"exec>deploy"}, true},
		{"computed global", "js_repl", "globalThis[pick()].deploy({})", nil, true},
		{"unknown source", "js_repl", "eval(atob(x))", nil, true},
		{"function constructor", "js_repl", "new Function(x)()", nil, true},
		{"stored variable", "js_repl", "globalThis.page = await browser.newPage(); await globalThis.page.goto(url)", nil, false},
		{"no tools", "js_repl", "require('fs').readFileSync(file)", nil, false},
		{"Python program", "execute_python", "def go(): tools.deploy(id=1)", []string{"exec>deploy"}, false},
		{"Python cell", "python", "tools.deploy(id=pick())", []string{"exec>deploy"}, false},
		{"Python cell with a computed name", "python", "getattr(tools, pick())()", nil, true},
		{"process", "execute_python", "subprocess.run(['ls'])", nil, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			call := action.Lower(newCodeCall(c.tool, c.source), &action.Env{})
			var got []string
			for _, use := range call.ToolUses[1:] {
				got = append(got, use.Name)
			}
			if !slices.Equal(got, c.want) || call.Undecidable != c.isUndecidable {
				t.Errorf("got %v, Undecidable %v; want %v, %v", got, call.Undecidable, c.want, c.isUndecidable)
			}
		})
	}
}
