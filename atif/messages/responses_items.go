package messages

import (
	"cmp"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// addResponsesItem decodes v, a Responses API item whose type, kind, is not a message.
func (m *Message) addResponsesItem(v rawjson.Value, kind string) {
	m.Speaker, m.Fragment = atif.Agent, true
	id := v.First("call_id", "id").Str()
	switch kind {
	case "reasoning":
		for _, field := range [...]string{"summary", "content"} {
			for _, part := range v.Get(field).Items() {
				m.addReasoning(part.Get("text").Str())
			}
		}
	case "function_call":
		m.addCall(v, id, qualifyToolName(v.Get("namespace").Str(), v.Get("name").Str()), v.Get("arguments"))
	case "custom_tool_call":
		m.addFreeTextCall(v, id, qualifyToolName(v.Get("namespace").Str(), v.Get("name").Str()), v.Get("input"))
	case "mcp_call", "mcp_approval_request":
		m.addCall(v, id, formatMCPName(v.Get("server_label").Str(), v.Get("name").Str()), v.Get("arguments")).Upstream = kind == "mcp_call"
		m.addInlineResult(v, id)
	case "tool_search_output":
		m.Speaker, m.Tools = atif.Harness, listToolNames(v.Get("tools"))
		m.addResult(v, id, v.Get("tools"))
	case "agent_message":
		// From one of Codex's agents to another.
		m.Speaker = atif.Delegator
		if strings.HasPrefix(v.Get("author").Str(), v.Get("recipient").Str()+"/") {
			m.Speaker = atif.Harness
		}
		m.AddContent(v.Get("content"))
	case "compaction", "compaction_summary":
		m.Speaker = atif.Summary
	case "compaction_trigger", "item_reference", "mcp_list_tools", "mcp_approval_response":
		m.Speaker = atif.Harness
	default:
		m.addBuiltInToolItem(v, kind, id)
	}
}

// addBuiltInToolItem decodes the call or the output of a tool that the Responses API defines.
func (m *Message) addBuiltInToolItem(v rawjson.Value, kind, id string) {
	tool, isCall := strings.CutSuffix(kind, "_call")
	switch {
	case isCall:
		args := v.First("arguments", "action", "operation")
		if !args.Exists() {
			args = v
		}
		switch tool {
		case "apply_patch":
			m.addCall(v, id, tool, convertToPatch(args))
		case "web_search", "file_search", "code_interpreter", "image_generation":
			m.addCall(v, id, tool, args).Upstream = true
		default:
			m.addCall(v, id, tool, args).Upstream = v.Get("execution").Str() == "server"
		}
		m.addInlineResult(v, id)
	case strings.HasSuffix(kind, "_output"):
		m.Speaker = atif.Harness
		m.addResult(v, id, v.Get("output"))
	default:
		m.Speaker = atif.Harness
		m.addUnrecognized(v)
	}
}

// convertToPatch converts an operation of the built-in patch tool to the input of apply_patch.
func convertToPatch(operation rawjson.Value) rawjson.Value {
	verb := "Update"
	switch operation.Get("type").Str() {
	case "create_file":
		verb = "Add"
	case "delete_file":
		verb = "Delete"
	case "":
		return operation
	}
	diff := strings.TrimSuffix(operation.Get("diff").Str(), "\n")
	return rawjson.StringObject("input", "*** Begin Patch\n*** "+verb+" File: "+operation.Get("path").Str()+"\n"+diff+"\n*** End Patch\n")
}

// addInlineResult adds the output that an upstream tool stores in its call item v, if any.
func (m *Message) addInlineResult(v rawjson.Value, id string) {
	if output := v.First("output", "outputs", "results", "error"); output.Exists() {
		m.addResult(v, id, output)
	}
}

// qualifyToolName prefixes name with an MCP namespace, so that it cannot be mistaken for a built-in
// tool. Other namespaces only group the harness's own tools, and are dropped.
func qualifyToolName(namespace, name string) string {
	if !strings.HasPrefix(namespace, "mcp__") {
		return name
	}
	return formatMCPName(strings.TrimSuffix(namespace[len("mcp__"):], "__"), cmp.Or(strings.TrimLeft(name, "_"), name))
}
