package hook

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tracegate/tracegate/atif/logs"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/corpus/atomicfile"
)

// A settingsLocation says where a harness stores the user's hook settings.
type settingsLocation struct {
	homePath     string // relative to the home directory
	overrideEnv  string // the environment variable that names another base directory
	overridePath string // relative to that base directory
}

// ResolveSettingsPath returns the path of the harness's user-level settings file.
func (f *Format) ResolveSettingsPath(home string, getenv func(string) string) string {
	if baseDir := getenv(f.settings.overrideEnv); baseDir != "" {
		return filepath.Join(baseDir, f.settings.overridePath)
	}
	return filepath.Join(home, f.settings.homePath)
}

// EncodeEntry returns the JSON settings entry that makes the harness run command before every tool call.
func (f *Format) EncodeEntry(command string, timeout time.Duration) string {
	return fmt.Sprintf(`{"matcher": ".*", "hooks": [{"type": "command", "command": %s, "timeout": %d}]}`,
		rawjson.Quote(command), timeout/f.timeoutUnit)
}

// Settings is a harness's parsed settings file. Its methods change only tracegate's own hook.
type Settings struct {
	format      *Format
	path        string
	programPath string
	root        rawjson.Value
}

// ReadSettings parses the settings file at path, and treats a missing file as empty. programPath is
// tracegate's executable, whose base name identifies an installed hook.
func (f *Format) ReadSettings(path, programPath string) (*Settings, error) {
	// The file is often a symbolic link into a dotfiles repository, which a write must not replace.
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	content, err := os.ReadFile(path)
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		content, err = io.ReadAll(logs.NewUTF8Reader(bytes.NewReader(content)))
	}
	if err != nil {
		return nil, err
	}
	root, err := rawjson.Parse(cmp.Or(strings.TrimRight(string(content), " \t\r\n"), "{}"))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	hooks := root.Get("hooks")
	hasValidHooks := isAbsentOrKind(hooks, rawjson.Object) && isAbsentOrKind(hooks.Get(f.eventName), rawjson.Array)
	if root.Kind() != rawjson.Object || !hasValidHooks {
		return nil, fmt.Errorf("%s: expected an object in which hooks.%s is an array", path, f.eventName)
	}
	return &Settings{format: f, path: path, programPath: programPath, root: root}, nil
}

func isAbsentOrKind(v rawjson.Value, kind rawjson.Kind) bool { return !v.Exists() || v.Kind() == kind }

// HooksDisabled reports whether a setting disables all hooks.
func (s *Settings) HooksDisabled() bool {
	return s.root.Get("disableAllHooks").Bool() || s.root.Get("hooksConfig").Get("enabled").Raw() == "false"
}

// Install writes the file with entry, a result of [Format.EncodeEntry], replacing any tracegate hook.
func (s *Settings) Install(entry string) error {
	entries, _ := s.removeOwnHooks()
	return s.writeEntries(append(entries, entry))
}

// Uninstall removes tracegate's hook and reports whether there was one. If not, it writes nothing.
func (s *Settings) Uninstall() (found bool, err error) {
	entries, found := s.removeOwnHooks()
	if !found {
		return false, nil
	}
	return true, s.writeEntries(entries)
}

// removeOwnHooks returns the JSON text of the event's entries without tracegate's handlers, and
// whether it removed any. It drops an entry whose handlers were all removed, and does not modify s.
func (s *Settings) removeOwnHooks() (entries []string, removed bool) {
	for _, entry := range s.root.Get("hooks").Get(s.format.eventName).Items() {
		var otherHandlers []string
		hasOwnHandler := false
		for _, handler := range entry.Get("hooks").Items() {
			if s.isOwnCommand(handler.Get("command").Str()) {
				hasOwnHandler = true
			} else {
				otherHandlers = append(otherHandlers, handler.Raw())
			}
		}
		removed = removed || hasOwnHandler
		if !hasOwnHandler {
			entries = append(entries, entry.Raw())
		} else if len(otherHandlers) > 0 {
			entries = append(entries, setJSONMember(entry, "hooks", joinJSONArray(otherHandlers)))
		}
	}
	return entries, removed
}

// isOwnCommand reports whether the shell command runs `tracegate hook` for this format.
func (s *Settings) isOwnCommand(command string) bool {
	program, _, runsHook := strings.Cut(command, " hook "+s.format.Name)
	baseName := filepath.Base(strings.Trim(program, `'"`))
	return runsHook && (strings.HasPrefix(baseName, "tracegate") || baseName == filepath.Base(s.programPath))
}

// writeEntries atomically rewrites the file with entries as the event's hooks, preserving its
// permissions. It removes the keys that become empty.
func (s *Settings) writeEntries(entries []string) error {
	hooks := setJSONMember(s.root.Get("hooks"), s.format.eventName, joinJSONArray(entries))
	if hooks == "{}" {
		hooks = ""
	}
	content := jsontext.Value(setJSONMember(s.root, "hooks", hooks))
	if err := content.Indent(jsontext.WithIndent("  ")); err != nil {
		return fmt.Errorf("%s: %w", s.path, err)
	}
	perm := fs.FileMode(0o600)
	if info, err := os.Stat(s.path); err == nil {
		perm = info.Mode().Perm()
	}
	return atomicfile.WriteBytes(s.path, perm, append(content, '\n'))
}
