package scrub

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/corpus/fsutil"
	"github.com/tracegate/tracegate/corpus/remote"
)

// A File is one input of a run. A caller may filter a list of them, or change their names.
type File struct {
	Path string // on disk

	// Name is the slash-separated path of the copy in Options.Out. Run masks any secret in it, and numbers
	// names that would otherwise collide.
	Name string

	InputDir   string     // the directory argument that contained the file, if any
	OmitReason OmitReason // if set, the file is listed in the report but not copied
	ScanOnly   bool       // pass 1 reads the file although it has no copy, so its secrets are masked in the others
	Err        error      // if set, the file is reported as failed

	stdinContent []byte
	selection    *corpus.Selection // its exclusions also apply to archive members
}

// HasCopy reports whether the file is neither omitted nor failed.
func (f *File) HasCopy() bool { return f.Err == nil && f.OmitReason == "" }

// OmitReason explains why a file, or a member of an archive, has no copy. It is not an error.
type OmitReason string

// The reasons for which Run and List omit a file.
const (
	BinaryFile         OmitReason = "binary file"
	Database           OmitReason = "database"
	UnsupportedArchive OmitReason = "archive of a kind that cannot be opened"
	DroppedMedia       OmitReason = "image or audio"
	Excluded           OmitReason = "excluded"
	ExternalLink       OmitReason = "link that leads out of the input"
)

// List returns the files of selection, with names for their copies. The contents of a single directory keep
// their relative paths; with several directories, each goes under its own name. Files that are named
// explicitly keep as much of their paths as distinguishes them.
func List(selection corpus.Selection) ([]File, error) {
	if err := selection.Validate(); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(selection.Paths, remote.IsAddress) {
		return nil, errors.New("selection.Paths contains an hf:// address; download it first with remote.Cache.Fetch")
	}
	var files []File
	var inputs []corpus.Input
	links := externalLinkCache{}
	for input := range selection.Inputs() {
		file := File{Path: input.Path, Err: input.Err, selection: &selection}
		if input.Path == corpus.Stdin && selection.Stdin != nil {
			file.stdinContent, file.Err = bufferStdin(selection.Stdin)
			input.Path = "stdin"
		}
		if !input.IsExplicit {
			file.InputDir = input.Root
			if link := links.findExternalLink(input.Root, input.Path); link != "" {
				if len(files) > 0 && files[len(files)-1].Path == link {
					continue
				}
				input.Path, file = link, File{Path: link, InputDir: input.Root, OmitReason: ExternalLink}
			}
		}
		if !errors.Is(file.Err, corpus.ErrSymlinkLoop) { // the target of a loop is copied anyway
			files, inputs = append(files, file), append(inputs, input)
		}
	}
	for i, name := range deriveOutputNames(inputs) {
		files[i].Name = name
	}
	return files, nil
}

// bufferStdin reads stdin into memory for both passes, because a temporary file would put its secrets on disk.
func bufferStdin(stdin io.Reader) ([]byte, error) {
	const maxBytes = 64 << 20
	content, err := io.ReadAll(io.LimitReader(stdin, maxBytes+1))
	if len(content) > maxBytes {
		return nil, fmt.Errorf("stdin exceeds the %s that can be buffered for two passes; save it to a file first", fsutil.FormatSize(maxBytes))
	}
	return content, err
}
