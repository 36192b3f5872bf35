package corpus

import (
	"path/filepath"
	"strings"
)

// MirrorDirPrefix starts the name of a directory of the Hub cache. The path of a file below that
// directory is the file's address without "hf://".
const MirrorDirPrefix = "hub-mirror."

// DisplayPath returns the hf:// address of a path in the Hub cache, and any other path unchanged.
func DisplayPath(path string) string {
	_, mirrorPath, isInCache := strings.Cut(path, separator+MirrorDirPrefix)
	if _, address, isInMirror := strings.Cut(mirrorPath, separator); isInCache && isInMirror {
		return "hf://" + filepath.ToSlash(address)
	}
	return path
}

func (in Input) withDisplayPaths() Input {
	in.Path, in.Root = DisplayPath(in.Path), DisplayPath(in.Root)
	return in
}

// EmitWithDisplayPaths returns a function that applies [DisplayPath] to the paths of each file and then
// calls emit. It returns emit itself unless selection.UseHubAddresses is set.
func EmitWithDisplayPaths[T any](selection Selection, emit func(File[T]) error) func(File[T]) error {
	if !selection.UseHubAddresses {
		return emit
	}
	return func(file File[T]) error {
		file.Input, file.CoveredBy = file.withDisplayPaths(), DisplayPath(file.CoveredBy)
		return emit(file)
	}
}
