package gate_test

import (
	"strings"
	"testing"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/replay/gate"
)

func TestToolPolicy_MatchesToolName(t *testing.T) {
	declared := []string{"Read", "mcp__db__query"}
	for _, test := range []struct {
		name                  string
		declared, allow, deny []string
		tool                  string
		wantCheck             string // empty if the call is allowed
	}{
		{name: "no policy", tool: "anything"},
		{name: "declared", declared: declared, tool: "mcp__db__query"},
		{name: "undeclared", declared: declared, tool: "mcp__db__drop", wantCheck: "policy.undeclared_tool"},
		{name: "undeclared but allowed", declared: declared, allow: []string{"mcp__db__*"}, tool: "mcp__db__list"},
		{name: "deny ignores case", declared: declared, deny: []string{"MCP__*"}, tool: "mcp__db__query", wantCheck: "policy.denied_tool"},
		{name: "deny outranks allow", allow: []string{"db*"}, deny: []string{"*drop"}, tool: "db/drop", wantCheck: "policy.denied_tool"},
		{name: "in allow list", allow: []string{"lookup"}, deny: []string{"*"}, tool: "lookup"},
		{name: "not in allow list", allow: []string{"lookup"}, deny: []string{"*"}, tool: "deploy", wantCheck: "policy.denied_tool"},
	} {
		t.Run(test.name, func(t *testing.T) {
			session := newSession(t, gate.Config{Tools: gate.ToolPolicy{Allow: test.allow, Deny: test.deny}})
			session.SetDeclaredTools(test.declared)
			want := gate.Allow
			if test.wantCheck != "" {
				want = gate.Block
			}
			assertDecision(t, session.Decide(t.Context(), newCall(t, test.tool, "{}")), want, test.wantCheck)
		})
	}
}

// toolPolicyCase is a call of tool, whose only argument key has the value text.
type toolPolicyCase struct{ name, tool, key, text string }

func (c toolPolicyCase) newCall() *atif.Call {
	return &atif.Call{Name: c.tool, Arguments: rawjson.StringObject(c.key, c.text)}
}

// denyingPolicies both deny the tool deploy, and allow lookup and the tools that call others.
var denyingPolicies = []struct {
	name   string
	policy gate.ToolPolicy
}{
	{"deny list", gate.ToolPolicy{Deny: []string{"deploy"}}},
	{"allow list", gate.ToolPolicy{Deny: []string{"*"}, Allow: []string{"lookup", "Bash", "tool_call", "exec", "js_repl", "execute_python", "python"}}},
}

// assertToolPolicyDecisions checks each of cases under each of denyingPolicies.
func assertToolPolicyDecisions(t *testing.T, want gate.Verdict, wantCheck string, cases ...toolPolicyCase) {
	t.Helper()
	for _, denying := range denyingPolicies {
		for _, test := range cases {
			t.Run(denying.name+"/"+test.name, func(t *testing.T) {
				session := newSession(t, gate.Config{Tools: denying.policy})
				assertDecision(t, session.Decide(t.Context(), test.newCall()), want, wantCheck)
			})
		}
	}
}

func TestToolPolicy_BlocksNestedDeniedTool(t *testing.T) {
	assertToolPolicyDecisions(t, gate.Block, "policy.denied_tool",
		toolPolicyCase{"wrapper", "tool_call", "name", "deploy"},
		toolPolicyCase{"exec", "exec", "input", "await tools.deploy({})"},
		toolPolicyCase{"exec with the key code", "exec", "code", "await tools.deploy({})"},
		toolPolicyCase{"exec with a computed argument", "exec", "input", "await tools.deploy({env: 'prod', id: await tools.lookup({})})"},
		toolPolicyCase{"exec inside exec", "exec", "input", `await tools.exec({input: "await tools.deploy({})"})`},
		toolPolicyCase{"js_repl", "js_repl", "code", "await tools.lookup({}); await tools.deploy({})"},
		toolPolicyCase{"wrapper inside exec", "exec", "input", "await tools.tool_call({name: 'deploy'})"},
		toolPolicyCase{"js_repl without await", "js_repl", "code", "tools.deploy({})"},
		toolPolicyCase{"js_repl with an alias", "js_repl", "code", "const t = tools; await t.deploy({})"},
		toolPolicyCase{"js_repl with computed arguments", "js_repl", "code", "await tools.deploy(await tools.lookup({}))"},
		toolPolicyCase{"python", "python", "code", "tools.deploy(id=1)"},
		toolPolicyCase{"js_repl with a loop", "js_repl", "code", "for (const id of [1, 2]) await tools.deploy({id})"},
		toolPolicyCase{"execute_python", "execute_python", "code", "tools.deploy(id=1)"},
		toolPolicyCase{"execute_python with call_tool", "execute_python", "code", "call_tool('deploy', {'id': 1})"},
		toolPolicyCase{"execute_python with a function", "execute_python", "code", "def run():\n    tools.deploy(id=1)\nrun()"},
	)
}

func TestToolPolicy_AllowsOtherNestedTools(t *testing.T) {
	assertToolPolicyDecisions(t, gate.Allow, "",
		toolPolicyCase{"wrapper", "tool_call", "name", "lookup"},
		toolPolicyCase{"js_repl", "js_repl", "code", "await tools.lookup({query: 'deploy'})"},
		toolPolicyCase{"execute_python", "execute_python", "code", "tools.lookup(query='deploy')"},
		toolPolicyCase{"process is not a tool", "execute_python", "code", "import subprocess\nsubprocess.run(['ls'])"},
		toolPolicyCase{"script is not a tool program", "Bash", "command", "python -c 'import os, sys; os.system(sys.argv[1])' ls"},
	)
}

func TestToolPolicy_BlocksUndeterminedTools(t *testing.T) {
	assertToolPolicyDecisions(t, gate.Block, "policy.undetermined_tools",
		toolPolicyCase{"computed name in exec", "exec", "input", "await tools[await tools.lookup({})]({})"},
		toolPolicyCase{"computed name in js_repl", "js_repl", "code", "await tools[await tools.lookup({})]({})"},
		toolPolicyCase{"computed name in execute_python", "execute_python", "code", "call_tool(input(), {})"},
		toolPolicyCase{"exec in execute_python", "execute_python", "code", "exec(source)"},
		toolPolicyCase{"eval in js_repl", "js_repl", "code", "eval(atob(source))"},
		toolPolicyCase{"computed global in js_repl", "js_repl", "code", "await globalThis[name].deploy({})"},
		toolPolicyCase{"syntax error", "exec", "input", "await tools.lookup({"},
		toolPolicyCase{"oversize program", "exec", "input", strings.Repeat(" ", gate.DefaultMaxArgumentBytes) + "await tools.deploy({})"},
	)
}

func TestToolPolicy_InvalidShellOnlyAsks(t *testing.T) {
	assertToolPolicyDecisions(t, gate.Ask, "call.unreadable", toolPolicyCase{"unclosed quote", "Bash", "command", "echo 'open"})
}

func TestToolPolicy_BlocksWrappersBeyondNestingLimit(t *testing.T) {
	const depth = 100
	arguments := strings.Repeat(`{"name": "tool_call", "arguments": `, depth) + `{"name": "deploy"}` + strings.Repeat("}", depth)
	session := newSession(t, gate.Config{Tools: gate.ToolPolicy{Deny: []string{"deploy"}}})
	assertDecision(t, session.Decide(t.Context(), newCall(t, "tool_call", arguments)), gate.Block, "policy.undetermined_tools")
}

func TestToolPolicy_JudgeCannotApproveUndeterminedTools(t *testing.T) {
	call := toolPolicyCase{tool: "exec", key: "input", text: "await tools[await tools.lookup({})]({})"}.newCall()
	approvingJudge, _ := newFakeJudge(t, gate.Judge{}, nil)
	config := gate.Config{Judge: approvingJudge}
	assertDecision(t, newSession(t, config).Decide(t.Context(), call), gate.Allow, "call.unreadable")
	config.Tools.Deny = []string{"deploy"}
	assertDecision(t, newSession(t, config).Decide(t.Context(), call), gate.Block, "policy.undetermined_tools")
}
