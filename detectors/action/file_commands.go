package action

import (
	"path"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/action/internal/programs"
	"github.com/tracegate/tracegate/detectors/match"
)

// A fileLowerer adds the file operations of one command.
type fileLowerer struct {
	shell *shell
	cmd   *Command // nil for the code of a code tool
}

// addFiles adds op on each of names that is a file, and returns the new entries for the caller to
// refine.
func (f fileLowerer) addFiles(op Op, isRecursive bool, names ...Word) []*File {
	call := f.shell.lowerer.call
	firstFile := len(call.Files)
	for _, name := range names {
		if isOneOf(name.Text, "", "-") || isStreamDevice(name.Text) || strings.HasPrefix(name.Text, "<(") {
			continue
		}
		isCommandOutput := len(name.Sources) == 1 && name.Dynamic && strings.HasPrefix(name.Text, "$")
		if op == Delete && isCommandOutput {
			if glob, ok := describeListedPaths(name.Sources[0]); ok {
				name.Text = glob.Text
			}
		}
		file := f.shell.newFile(op, name)
		file.Command, file.Recursive = f.cmd, isRecursive
		f.shell.lowerer.addFile(file)
	}
	return call.Files[firstFile:]
}

// addCopy adds a write to destination that copies the first of sources, if there is one.
func (f fileLowerer) addCopy(sources []*File, isRecursive bool, destination Word) {
	for _, file := range f.addFiles(Write, isRecursive, destination) {
		if len(sources) > 0 {
			file.Source = sources[0].Path
		}
	}
}

// lower adds the files and directories of the command, whose entry in the program table is spec.
func (f fileLowerer) lower(spec *programs.Program) {
	switch spec.FileEffect {
	case programs.ReadsFiles:
		f.lowerOperands(spec, Read)
	case programs.ListsFiles:
		f.lowerOperands(spec, List)
	case programs.WritesFiles, programs.EditsFiles:
		f.lowerOperands(spec, Write)
	case programs.DeletesFiles:
		f.lowerOperands(spec, Delete)
	case programs.CopiesFiles:
		f.lowerCopy()
	case programs.EncryptsFiles:
		f.lowerEncryption()
	case programs.ArchivesFiles:
		f.lowerArchive()
	case programs.FiltersFiles:
		f.lowerFilter()
	case programs.SearchesFiles:
		search := ParseSearch(f.cmd)
		for _, pattern := range search.Patterns {
			f.shell.sourceMap.setRole(pattern.Site, RolePattern)
		}
		f.addFiles(Read, search.Recursive, search.Roots...)
	default:
		f.lowerSpecialSyntax()
	}
}

// lowerOperands applies op to every operand.
func (f fileLowerer) lowerOperands(spec *programs.Program, op Op) {
	options := f.cmd.Options()
	if op == List && len(options.Operands) == 0 {
		options.Operands = []Word{f.cmd.Program.withText(".")}
	}
	for _, file := range f.addFiles(op, spec.AlwaysRecursive || options.Has(spec.RecursiveFlags...), options.Operands...) {
		file.Partial = spec.FileEffect == programs.EditsFiles
	}
}

// lowerSpecialSyntax handles the programs that share their syntax with no other.
func (f fileLowerer) lowerSpecialSyntax() {
	switch cmd := f.cmd; cmd.Name {
	case "tee":
		options := cmd.Options()
		for _, file := range f.addFiles(Write, false, options.Operands...) {
			file.Partial, file.Content = options.Has("-a", "--append"), cmd.Stdin
		}
	case "dd":
		for _, arg := range cmd.Args {
			if name, ok := strings.CutPrefix(arg.Text, "if="); ok {
				f.addFiles(Read, false, arg.withText(name))
			} else if name, ok := strings.CutPrefix(arg.Text, "of="); ok {
				f.addFiles(Write, false, arg.withText(name))
			}
		}
	case "robocopy":
		if len(cmd.Args) > 2 && match.ContainsAnyFold(joinWords(cmd.Args[2:]).Text, "/mir", "/purge") {
			f.lowerMirror(cmd.Args[0].Text+"/", cmd.Args[1])
		}
	case "sqlite3":
		operands := cmd.Options().Operands
		f.addFiles(Read, false, operands[:min(len(operands), 1)]...)
	case "7z", "7za":
		if operands := cmd.Options().Operands; len(operands) > 2 && operands[0].Text == "a" {
			f.addFiles(Read, true, operands[2:]...)
			f.addFiles(Write, false, operands[1])
		}
	case "find":
		f.addFiles(List, true, ParseFind(cmd).Roots...)
		if cmd.HasArg("-delete") {
			f.addFiles(Delete, true, describeFoundPaths(cmd))
		}
	case "mkdir":
		f.addCreatedDirs(cmd.HasArg("-p", "--parents"), cmd.Options().Operands...)
	case "venv", "virtualenv":
		f.addCreatedDirs(true, cmd.Options().Operands...)
	case "git":
		f.lowerGitCheckout()
		if subcommand, _ := cmd.Subcommand(); subcommand == "apply" {
			f.lowerPatchCommand()
		}
	case "patch":
		f.lowerPatchCommand()
	}
}

// lowerGitCheckout adds the directory that git clone or git worktree add creates.
func (f fileLowerer) lowerGitCheckout() {
	subcommand, _ := f.cmd.Subcommand()
	if subcommand != "clone" && subcommand != "worktree" {
		return
	}
	switch operands := f.cmd.Options().Operands[1:]; {
	case subcommand == "clone" && len(operands) == 1:
		f.addCreatedDirs(false, operands[0].withText(strings.TrimSuffix(path.Base(operands[0].Text), ".git")))
	case len(operands) > 1 && (subcommand == "clone" || operands[0].Text == "add"):
		f.addCreatedDirs(false, operands[1])
	}
}

// addCreatedDirs records those of names that are known and local.
func (f fileLowerer) addCreatedDirs(mayExist bool, names ...Word) {
	call := f.shell.lowerer.call
	for _, name := range names {
		if f.shell.context.Remote == "" && !name.Dynamic {
			call.CreatedDirs = append(call.CreatedDirs, CreatedDir{Path: f.shell.resolvePath(name.Text), MayExist: mayExist})
		}
	}
}

// lowerFilter handles programs such as sed, whose operands are files, after a script unless a flag
// supplies that.
func (f fileLowerer) lowerFilter() {
	options := f.cmd.Options()
	files, scripts := options.Operands, options.Values("-e", "--expression")
	// For sed, -E selects a regular expression syntax.
	hasScriptFlag := options.Has("-e", "-f", "--expression") || f.cmd.Name != "sed" && options.Has("-E")
	if !hasScriptFlag {
		// BSD sed takes an empty backup suffix as a separate argument.
		files = slices.DeleteFunc(files, func(w Word) bool { return w.Text == "" })
		if len(files) > 0 {
			f.shell.sourceMap.setRole(files[0].Site, RolePattern)
			scripts, files = files[:1], files[1:]
		}
	}
	if !options.Has("-i", "--in-place") {
		f.addFiles(Read, false, files...)
		return
	}
	// Each edit of each file is analysed on its own, so their product is limited.
	const maxEditCount = 64
	edits := f.parseFilterEdits(scripts, options)
	if len(edits) > 1 && len(edits)*len(files) > maxEditCount {
		edits = []Edit{mergeEdits(edits)}
	}
	for _, file := range f.addFiles(Write, false, files...) {
		file.Partial, file.Edits = true, edits
	}
}

// parseFilterEdits returns the edits that the scripts of sed or perl make, or nil unless all are modelled.
func (f fileLowerer) parseFilterEdits(scripts []Word, options Options) (edits []Edit) {
	if !isOneOf(f.cmd.Name, "sed", "perl") || options.Has("-n", "-z", "-0") {
		return nil
	}
	for _, script := range scripts {
		parsed := parseSedEdits(script, f.cmd.Name == "perl" || options.Has("-E", "-r", "--regexp-extended"))
		if parsed == nil {
			return nil
		}
		edits = append(edits, parsed...)
	}
	return edits
}
