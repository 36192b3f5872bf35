package logs

import (
	"net/url"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/atif/program"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// In code mode, Codex's only tool call is a JavaScript program, and events record what the program
// ran. Calls with literal arguments are extracted from the program text. A call with computed
// arguments is known only from its event, and is emitted as a separate call.

// literalCalls describes the calls with literal arguments in the current turn's programs.
type literalCalls struct {
	CommandHashes     []uint32 `json:"commands,omitempty"`
	AllPatchesLiteral bool     `json:"patch,omitzero"`
}

func hashCommand(command string) uint32 { return uint32(xxhash.Sum64String(command)) }

// addProgram records the literal commands and patches in the JavaScript source.
func (c *literalCalls) addProgram(source string) {
	const maxCommandHashes = 64
	c.CommandHashes = c.CommandHashes[max(len(c.CommandHashes)-maxCommandHashes, 0):]
	calls, _ := program.Calls(program.JavaScript, source)
	patches := 0
	for _, call := range calls {
		if command := call.Arguments.Get("cmd"); command.Exists() {
			c.CommandHashes = append(c.CommandHashes, hashCommand(command.Str()))
		} else if call.Name == program.Prefix+"apply_patch" {
			patches++
		}
	}
	// An event does not identify its patch, so if one patch is computed, every patch event is emitted.
	c.AllPatchesLiteral = patches > 0 && patches >= strings.Count(source, "tools.apply_patch")
}

// readNestedCall emits the call and result of item, which a program ran, unless the program text
// states it literally.
func (r *codexReader) readNestedCall(item, record rawjson.Value) {
	id, output := item.Get("id").Str(), item.First("aggregated_output", "stdout")
	switch item.Get("type").Str() {
	case "CommandExecution":
		command := formatShellCommand(item.Get("command"))
		if slices.Contains(r.LiteralCalls.CommandHashes, hashCommand(command)) {
			return
		}
		dir := item.Get("cwd").Str()
		if dirURL, err := url.Parse(dir); err == nil && dirURL.Scheme == "file" {
			dir = dirURL.Path
		}
		r.Session.emitCall(id, "exec_command", rawjson.StringObject("cmd", command, "workdir", dir), record)
	case "FileChange":
		if r.LiteralCalls.AllPatchesLiteral {
			return
		}
		r.Session.emitCall(id, "apply_patch", rawjson.StringObject("input", formatPatch(item.Get("changes"))), record)
	default:
		return
	}
	r.Session.emitResult(id, messages.DecodeOutput(output), item.Get("status").Str() == "failed", record)
	r.Session.Conversation.InResponse = r.Session.stream.Speaker() == atif.Agent
}

// formatShellCommand converts a process's argv back to the command line that Codex was given.
func formatShellCommand(argv rawjson.Value) string {
	if flag := argv.At(1).Str(); argv.Len() == 3 && (flag == "-lc" || flag == "-c") {
		return argv.At(2).Str()
	}
	var words []string
	for _, word := range argv.Items() {
		words = append(words, "'"+strings.ReplaceAll(word.Str(), "'", `'\''`)+"'")
	}
	return strings.Join(words, " ") + argv.Str()
}

// formatPatch converts recorded file changes to apply_patch input. changes is an object keyed by
// path in a rollout, and an array in the output of codex exec.
func formatPatch(changes rawjson.Value) string {
	var patch strings.Builder
	write := func(path string, change rawjson.Value) {
		switch change.First("type", "kind").Str() {
		case "add":
			patch.WriteString("*** Add File: " + path + "\n")
			for line := range strings.Lines(change.Get("content").Str()) {
				patch.WriteString("+" + strings.TrimSuffix(line, "\n") + "\n")
			}
		case "delete":
			patch.WriteString("*** Delete File: " + path + "\n")
		default:
			patch.WriteString("*** Update File: " + path + "\n")
			if moved := change.Get("move_path").Str(); moved != "" {
				patch.WriteString("*** Move to: " + moved + "\n")
			}
			for line := range strings.Lines(change.Get("unified_diff").Str()) {
				patch.WriteString(strings.TrimSuffix(line, "\n") + "\n")
			}
		}
	}
	for path, change := range changes.Members() {
		write(path.Str(), change)
	}
	for _, change := range changes.Items() {
		write(change.Get("path").Str(), change)
	}
	return "*** Begin Patch\n" + patch.String() + "*** End Patch\n"
}
