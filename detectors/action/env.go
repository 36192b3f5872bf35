package action

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
)

// An Env is the state that earlier calls leave behind and that a later call depends on.
// It marshals to JSON.
type Env struct {
	Dir     string            `json:"dir,omitzero"`
	Home    string            `json:"home,omitzero"`
	Vars    map[string]string `json:"vars,omitempty"`
	Scripts []Script          `json:"scripts,omitempty"` // oldest first
}

// A Script is a file that the agent wrote and might run.
type Script struct {
	Path     string `json:"path"`
	Text     string `json:"text"`
	Fragment bool   `json:"fragment,omitzero"` // Text has only edits; the full content is unknown
}

// Limits on what an Env stores. The oldest scripts are evicted first.
const (
	maxVars             = 256
	maxVarBytes         = 4 << 10
	maxScripts          = 256
	maxScriptBytes      = 256 << 10
	maxTotalScriptBytes = 2 << 20
)

// Clone returns an Env that shares no mutable state with e.
func (e *Env) Clone() Env {
	return Env{Dir: e.Dir, Home: e.Home, Vars: maps.Clone(e.Vars), Scripts: slices.Clone(e.Scripts)}
}

// Apply updates e with the effects of call. It passes all text that it stores through mask, and
// keeps no reference to call.
func (e *Env) Apply(call *Call, mask func(*Word) string) {
	if state := call.finalShellState; state != nil {
		e.applyShellState(state, mask)
	}
	for _, file := range call.Files {
		if file.Op&(Write|Delete) != 0 && file.Remote == "" && !file.Moved {
			e.applyFileChange(file, mask)
		}
	}
}

func (e *Env) applyShellState(state *shellState, mask func(*Word) string) {
	e.Dir = strings.Clone(state.dir)
	for name, value := range state.variables {
		delete(e.Vars, name)
		if value.Dynamic || len(value.Text) > maxVarBytes || len(state.variables)+len(e.Vars) > maxVars {
			continue
		}
		if e.Vars == nil {
			e.Vars = map[string]string{}
		}
		// The mask needs the name, which is often the only sign that the value is a secret.
		e.Vars[strings.Clone(name)] = strings.TrimPrefix(mask(&Word{Text: name + "=" + value.Text}), name+"=")
	}
}

// applyFileChange updates the stored script for a write to or a deletion of file.
func (e *Env) applyFileChange(file *File, mask func(*Word) string) {
	script, isStored := e.findScript(cmp.Or(file.Source, file.Path))
	content := file.Content
	// An edit with unknown content leaves the stored text as the best estimate.
	if !file.Partial || content != nil {
		e.Scripts = slices.DeleteFunc(e.Scripts, func(s Script) bool { return s.Path == file.Path })
	}
	isCopyOfScript := file.Source != "" && isStored
	switch {
	case file.Op == Delete, content == nil && !isCopyOfScript:
		return
	case content == nil:
	case len(content.Text) > maxScriptBytes || !isStored && !mayBeScript(file.Path, content.Text):
		return
	case !file.Partial:
		script = Script{Text: mask(content)}
	case file.ReplacedText != "" && strings.Contains(script.Text, file.ReplacedText):
		script.Text = strings.Replace(script.Text, file.ReplacedText, mask(content), 1)
	default:
		script.Text += "\n" + mask(content)
		script.Fragment = script.Fragment || !isStored || file.Command == nil
	}
	script.Path, script.Text = strings.Clone(file.Path), strings.Clone(script.Text[max(len(script.Text)-maxScriptBytes, 0):])
	e.Scripts = append(e.Scripts, script)
	e.evictScripts()
}

// evictScripts removes the oldest scripts beyond maxScripts or maxTotalScriptBytes.
func (e *Env) evictScripts() {
	totalBytes := 0
	for i, script := range slices.Backward(e.Scripts) {
		totalBytes += len(script.Text)
		if totalBytes > maxTotalScriptBytes || len(e.Scripts)-i > maxScripts {
			e.Scripts = slices.Delete(e.Scripts, 0, i+1)
			return
		}
	}
}

// mayBeScript reports whether a later command might run or apply the file.
func mayBeScript(file, content string) bool {
	switch path.Ext(file) {
	case "", ".sh", ".bash", ".zsh", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl", ".ps1", ".bat", ".cmd", ".sql", ".patch", ".diff":
		return true
	}
	return strings.HasPrefix(content, "#!") || path.Base(file) == "package.json"
}

// findScript returns the newest script that was written to file.
func (e *Env) findScript(file string) (Script, bool) {
	for _, script := range slices.Backward(e.Scripts) {
		if IsSamePath(script.Path, file) {
			return script, true
		}
	}
	return Script{}, false
}

// IsSamePath reports whether two paths are equal, or one is relative and a suffix of the other.
// A path stays relative when the working directory is unknown.
func IsSamePath(longer, shorter string) bool {
	if len(longer) < len(shorter) {
		longer, shorter = shorter, longer
	}
	prefix, hasSuffix := strings.CutSuffix(longer, shorter)
	if !hasSuffix {
		return false
	}
	return prefix == "" || !path.IsAbs(shorter) && strings.HasSuffix(prefix, "/")
}
