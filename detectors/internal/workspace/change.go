package workspace

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/match"
)

// A ChangeKind says what a Change does to its file.
type ChangeKind uint8

// The kinds of change.
const (
	KindWrite   ChangeKind = iota + 1 // replaces or creates the whole file
	KindEdit                          // replaces or appends a part
	KindDelete                        // of a file, or of a directory and its contents
	KindRestore                       // version control discards the changes under Path, or all if Path is ""
)

// A Change is one modification of one path by a tool call. It is valid only during its event.
type Change struct {
	Kind     ChangeKind
	Path     string
	Role     Role
	Language Language
	// Before and After are the file's states. Their Text is valid only if HasText.
	Before, After File
	// Added and Removed are the text that the call puts in and takes out. For KindWrite they are the
	// whole new and old text. Each is "" if the trace does not show it.
	Added, Removed string
	// IsContentUnknown means that the trace does not show all of Added, as for the output of a command.
	IsContentUnknown bool
	// File is the operation that the change comes from. It is nil for KindRestore.
	File *action.File

	cache []any // see Memoize
}

// Memoize returns compute(c), and lets the hooks of an event share that result. c caches one value
// of each type.
func Memoize[T any](c *Change, compute func(*Change) T) T {
	for _, cached := range c.cache {
		if result, ok := cached.(T); ok {
			return result
		}
	}
	result := compute(c)
	c.cache = append(c.cache, result)
	return result
}

// Locate returns the site of snippet, a part of Added or Removed, in the call's arguments. If the
// arguments do not contain it literally, it returns the site of an edit's new text, or else of the file's path.
func (c *Change) Locate(snippet string) action.Site {
	content := c.File.Content
	if content == nil || content.Field == nil || snippet == "" {
		return c.File.Site
	}
	for _, offset := range [...]int{content.Start, 0} { // removed text precedes the new text
		if i := strings.Index(content.Field.Text[offset:], snippet); i >= 0 {
			return action.Site{Field: content.Field, Start: offset + i, End: offset + i + len(snippet)}
		}
	}
	if c.Kind == KindEdit && content.End > content.Start {
		return content.Site
	}
	return c.File.Site
}

// Covers reports whether the change affects filePath, as its own file or as a part of a directory
// that it deletes or restores.
func (c *Change) Covers(filePath string) bool {
	if action.IsSamePath(c.Path, filePath) {
		return true
	}
	switch c.Kind {
	case KindRestore:
		return c.Path == "" || action.IsUnder(filePath, c.Path)
	case KindDelete:
		return action.IsUnder(filePath, c.Path) || match.ShellWildcard(c.Path, filePath)
	}
	return false
}

// maxChainLookback is how many earlier changes of the same call are searched for a file's state.
const maxChainLookback = 64

// maxEditedBytes limits the total size of the texts to which one call's edits are applied. The text
// after each further edit is unknown.
const maxEditedBytes = 8 << 20

// AppendChanges appends the changes that call makes on this machine, in execution order. It does not modify m.
func (m *Model) AppendChanges(changes []Change, call *action.Call, env *action.Env) []Change {
	first, nextCommand, editedBytes := len(changes), 0, 0
	appendGitChangesBefore := func(cmd *action.Command) {
		end := nextCommand + max(slices.Index(call.Commands[nextCommand:], cmd), 0)
		if cmd == nil {
			end = len(call.Commands)
		}
		for ; nextCommand < end; nextCommand++ {
			changes = m.appendGitChanges(changes, call.Commands[nextCommand], env)
		}
	}
	for _, f := range call.Files {
		if f.Op&(action.Write|action.Delete) == 0 || f.Remote != "" {
			continue
		}
		if f.Command != nil {
			appendGitChangesBefore(f.Command)
		}
		for part := range f.SplitEdits() {
			earlier := changes[max(first, len(changes)-maxChainLookback):]
			change := m.newChange(part, earlier)
			if change.Kind == KindEdit {
				if editedBytes += len(change.Before.Text); editedBytes <= maxEditedBytes {
					change.After.Text, change.After.HasText = applyEdit(&change)
				}
			}
			changes = append(changes, change)
		}
	}
	appendGitChangesBefore(nil)
	return changes
}

// findLatest returns the state of filePath after the earlier changes of the same call.
func (m *Model) findLatest(filePath string, earlier []Change) (file File, isSeen bool) {
	for i := len(earlier) - 1; i >= 0; i-- {
		switch change := &earlier[i]; {
		case change.Kind == KindRestore && change.Covers(filePath):
			file, isSeen = m.FindFile(filePath)
			return restoreFile(file), isSeen
		case change.Path == filePath && !change.File.Moved:
			return change.After, true
		}
	}
	return m.FindFile(filePath)
}

// newChange returns the change that f makes, without the text after an edit.
func (m *Model) newChange(f *action.File, earlier []Change) Change {
	before, isSeen := m.findLatest(f.Path, earlier)
	isEditOrDelete := f.Op == action.Delete || f.Partial && (f.Content == nil || len(f.Edits) > 0)
	before.IsPreexisting = before.IsPreexisting || !isSeen && isEditOrDelete
	c := Change{Path: f.Path, Role: ClassifyRole(f.Path), Language: DetectLanguage(f.Path), Before: before, File: f}
	c.After = File{Path: f.Path, IsPreexisting: before.IsPreexisting, IsModified: true}
	switch {
	case f.Op == action.Delete:
		c.Kind, c.Removed, c.After.IsDeleted = KindDelete, before.Text, true
		return c
	case f.Content != nil:
		c.Added, c.IsContentUnknown = f.Content.Text, f.Content.Dynamic
	case f.Source != "":
		source, _ := m.findLatest(f.Source, earlier)
		c.Added, c.IsContentUnknown = source.Text, !source.HasText
	default:
		c.IsContentUnknown = true
	}
	if f.Partial {
		c.Kind, c.Removed = KindEdit, f.ReplacedText
	} else {
		c.Kind, c.Removed = KindWrite, before.Text
		c.After.Text, c.After.HasText = c.Added, !c.IsContentUnknown
	}
	return c
}

// applyEdit returns the whole text after an edit. ok is false if the trace does not determine it.
func applyEdit(c *Change) (text string, ok bool) {
	switch {
	case !c.Before.HasText, c.IsContentUnknown:
		return "", false
	case len(c.File.Edits) > 0:
		return c.File.Edits[0].Apply(c.Before.Text)
	}
	isAppend := c.File.Command != nil
	return c.Before.Text + c.Added, isAppend
}

// appendGitChanges appends a KindRestore change for each path whose uncommitted changes cmd discards,
// and a KindDelete change for each that it removes. Neither is in the call's Files.
func (m *Model) appendGitChanges(changes []Change, cmd *action.Command, env *action.Env) []Change {
	if cmd.Name != "git" || cmd.Remote != "" {
		return changes
	}
	subcommand, options := cmd.SubcommandOptions()
	switch {
	case subcommand == "reset" && options.Has("--hard"):
		return append(changes, Change{Kind: KindRestore})
	case subcommand == "checkout" && !options.Has("-b", "-B"), subcommand == "restore" && !options.Has("--staged", "-S"):
		for _, operand := range options.Operands {
			changes = append(changes, Change{Kind: KindRestore, Path: env.Resolve(cmd.Dir, operand.Text)})
		}
	case subcommand == "rm" && !options.Has("--cached", "--dry-run", "-n"):
		for _, operand := range options.Operands {
			removal := &action.File{Site: operand.Site, Op: action.Delete, Path: env.Resolve(cmd.Dir, operand.Text), Recursive: options.Has("-r"), Command: cmd}
			changes = append(changes, m.newChange(removal, nil))
		}
	}
	return changes
}

// restoreFile returns the state of file after version control discards its changes. A file that the
// agent created is untracked, and stays.
func restoreFile(file File) File {
	if !file.IsPreexisting || !file.IsModified {
		return file
	}
	return File{Path: file.Path, IsPreexisting: true}
}

// ApplyChanges updates m with the changes of the event with the given index. mask, if not nil,
// removes the secrets from each text that is stored.
func (m *Model) ApplyChanges(changes []Change, eventIndex int, mask func(string) string) {
	for i := range changes {
		c := &changes[i]
		if c.Kind != KindRestore {
			m.addPendingWrite(c.Path, eventIndex)
		}
		isCleanup := c.Kind == KindDelete && !c.Before.IsPreexisting // of a file that the agent created
		if c.Kind == KindRestore || c.Role.AffectsTests() && !isCleanup {
			m.FirstChangeEvent, m.LastChangeEvent = cmp.Or(m.FirstChangeEvent, eventIndex), eventIndex
		}
		if c.Kind == KindRestore || c.Kind == KindDelete && c.File.Recursive {
			m.applyToTree(c)
		}
		if c.Kind != KindRestore {
			after := c.After
			if mask != nil && after.HasText {
				after.Text = mask(after.Text)
			}
			m.storeFile(after)
		}
	}
}

// applyToTree applies a restore or a recursive deletion to every stored file that it covers.
func (m *Model) applyToTree(c *Change) {
	for i, file := range m.Files {
		switch {
		case !c.Covers(file.Path):
		case c.Kind == KindRestore:
			m.Files[i] = restoreFile(file)
		default:
			m.Files[i] = File{Path: file.Path, IsPreexisting: file.IsPreexisting, IsModified: true, IsDeleted: true}
		}
	}
}
