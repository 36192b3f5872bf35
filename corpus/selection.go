package corpus

import (
	"errors"
	"hash/maphash"
	"io"
	"iter"
	"os"
)

// Stdin is the path that selects standard input.
const Stdin = "-"

// A Selection specifies the files that a command reads.
type Selection struct {
	Paths   []string  // files, directories and globs with ** and {a,b}
	Exclude []string  // globs that match names at any depth, or paths on disk
	Stdin   io.Reader // what the path "-" reads; if nil, "-" is an ordinary file name

	// OutputDirs lists absolute directories that the command writes to. A walk or a glob does not
	// enter one unless it starts inside it.
	OutputDirs []string

	// UseHubAddresses makes results report each cached file by its hf:// address. remote.Cache.Fetch
	// sets it. A caller that needs the paths on disk clears it, and reports them through [DisplayPath].
	UseHubAddresses bool
}

// The errors that [Input.Err] reports for an argument or a directory.
var (
	ErrNotFound    = errors.New("no such file or directory")
	ErrNoMatch     = errors.New("the pattern matches no file")
	ErrSymlinkLoop = errors.New("symbolic link loop: the link points to a directory that contains it")
)

// Inputs yields each selected file once: in the order of Paths, and within a directory its files
// before its subdirectories. It does not open archives.
func (s Selection) Inputs() iter.Seq[Input] {
	return func(yield func(Input) bool) {
		w := walker{selection: s, yield: yield, seed: maphash.MakeSeed(), seenPathHashes: map[uint64]bool{}}
		for _, arg := range s.Paths {
			w.walkArgument(arg)
		}
	}
}

// IsSingleDir reports whether Paths is exactly one directory.
func (s Selection) IsSingleDir() bool {
	if len(s.Paths) != 1 {
		return false
	}
	info, err := os.Stat(s.Paths[0])
	return err == nil && info.IsDir()
}
