package v2

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// A canonicalForm is a producer's tool-independent description of what a call does.
type canonicalForm struct {
	kind   string
	fields map[string]rawjson.Value
}

func (c *canonicalForm) merge(v rawjson.Value) {
	for key, variant := range v.Members() {
		kind := key.Str()
		if variant.Kind() != rawjson.Object || kind == "mcp" || kind == "extensions" {
			continue
		}
		if kind != c.kind {
			*c = canonicalForm{kind, map[string]rawjson.Value{}}
		}
		for name, value := range variant.Members() {
			c.fields[name.Str()] = preferNewer(c.fields[name.Str()], value)
		}
	}
}

// flatten returns the operations of a "multi" form, recursively, or else c itself.
func (c canonicalForm) flatten() (leaves []canonicalForm) {
	if c.kind != "multi" {
		return []canonicalForm{c}
	}
	for _, v := range c.fields["actions"].Items() {
		var inner canonicalForm
		inner.merge(v)
		leaves = append(leaves, inner.flatten()...)
	}
	return leaves
}

// listSubagentIDs returns the IDs of the trajectories that the call started. An unrecorded ID is
// "".
func (c canonicalForm) listSubagentIDs() (ids []string) {
	for _, leaf := range c.flatten() {
		if leaf.kind == "subagent" {
			ids = append(ids, leaf.fields["trajectory_id"].Str())
		}
	}
	return ids
}

// listStandardNames returns the tool names that checks recognize for this kind of call. The first
// is the default.
func (c canonicalForm) listStandardNames() []string {
	switch c.kind {
	case "shell_command", "shell_send_input":
		return []string{
			"shell", "sh", "bash", "Bash", "execute_bash", "exec_command", "terminal", "run_in_terminal", "run_terminal_cmd",
			"write_stdin", "write_to_process", "powershell", "PowerShell",
		}
	case "script_exec":
		if c.fields["source"].Exists() {
			return []string{"execute_code", "exec", "python", "shell", "sh", "bash", "Bash"}
		}
	case "file_read":
		return []string{"read_file", "read", "Read"}
	case "file_write":
		return []string{"write_file", "write", "Write", "edit", "Edit", "edit_file", "apply_patch"}
	case "file_delete":
		return []string{"delete_file"}
	case "web_fetch":
		return []string{"web_fetch", "WebFetch"}
	}
	return nil
}

// listStandardKeys returns the argument keys under which checks look for field. The first is the
// default.
func (c canonicalForm) listStandardKeys(field string) []string {
	switch {
	case field == "command":
		return []string{"command", "cmd"}
	case field == "input":
		return []string{"chars", "keystrokes", "command"}
	case field == "source" && c.kind == "script_exec":
		return []string{"code", "script", "command"}
	case field == "path":
		return []string{"path", "file_path", "filePath"}
	case field == "cwd":
		return []string{"cwd", "workdir"}
	case slices.Contains([]string{"source", "destination", "language", "url", "query", "diff", "request_body"}, field):
		return []string{field}
	}
	return nil
}

// buildCalls returns the action's own call, followed by one for each operation of a "multi" form.
func (a *mergedAction) buildCalls() []*atif.Call {
	calls := []*atif.Call{a.canonical.completeCall(&atif.Call{ID: a.id, Name: a.name, Arguments: a.arguments, Line: a.line})}
	if a.canonical.kind != "multi" {
		return calls
	}
	for i, leaf := range a.canonical.flatten() {
		if call := leaf.completeCall(&atif.Call{ID: fmt.Sprint(a.id, "#", i+1), Name: a.name, Line: a.line}); call.Arguments.Len() > 0 {
			calls = append(calls, call)
		}
	}
	return calls
}

// completeCall adds to call what only the canonical form states: a standard tool name, as in
// remove:delete_file, and any missing argument. It returns call.
func (c canonicalForm) completeCall(call *atif.Call) *atif.Call {
	if names := c.listStandardNames(); names != nil && !slices.Contains(names, call.Name) {
		call.Name = strings.TrimPrefix(call.Name+":"+names[0], ":")
	}
	raw, missing := call.Arguments, map[string]rawjson.Value{}
	for field, value := range c.fields {
		keys := c.listStandardKeys(field)
		isPresent := func(key string) bool { return value.Str() != "" && raw.Get(key).Str() == value.Str() }
		if keys != nil && value.Exists() && !slices.ContainsFunc(keys, isPresent) {
			missing[keys[0]] = value
		}
	}
	if len(missing) == 0 {
		call.Arguments = preferNewer(rawjson.StringObject(), raw)
		return call
	}
	all := map[string]rawjson.Value{}
	if raw.Exists() && raw.Kind() != rawjson.Object {
		all["input"] = raw
	}
	for key, value := range raw.Members() {
		all[key.Str()] = value
	}
	if slices.ContainsFunc(slices.Collect(maps.Keys(missing)), func(name string) bool { return all[name].Exists() }) {
		missing = map[string]rawjson.Value{"canonical": rawjson.Encode(missing)} // the forms conflict, so both are retained
	}
	maps.Copy(all, missing)
	call.Arguments = rawjson.Encode(all)
	return call
}
