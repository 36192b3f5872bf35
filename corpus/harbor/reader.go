// Package harbor reads the metadata that the Harbor evaluation framework writes around traces: the
// config.json and result.json of jobs and trials, rewards and artifacts.
//
// A job directory contains one directory for each trial, named TASK__SUFFIX. A run directory is one
// that contains agent/ and verifier/: the trial directory itself, or steps/NAME in a multi-step
// trial. Any metadata file may be missing or malformed, and is then treated as absent.
package harbor

import (
	"io/fs"
	"os"
	"path"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/corpus/fsutil"
)

// MaxFileBytes is the size above which a metadata file or an artifact is treated as absent.
const MaxFileBytes = 64 << 20

// A Reader reads Harbor's metadata files. The zero value reads them from disk.
type Reader struct {
	// ResolveDir, if set, returns the file system of dir, given the one that dir has on disk. It lets
	// the files come from an archive, or be decompressed.
	ResolveDir func(dir string, onDisk fs.FS) fs.FS
}

func (r Reader) openDir(dir string, onDisk fs.FS) fs.FS {
	if r.ResolveDir == nil {
		return onDisk
	}
	return r.ResolveDir(dir, onDisk)
}

// ReadArtifact returns the file name that Harbor collected into the artifacts/ of trialDir. It does
// not follow a symbolic link out of trialDir.
func (r Reader) ReadArtifact(trialDir, name string) (content string, ok bool) {
	raw, ok := readSmallFile(r.openDir(trialDir, fsutil.ConfinedFS(trialDir)), path.Join("artifacts", name))
	return string(raw), ok
}

// readJSON parses the file name in dir. It returns the zero Value if the file is missing or malformed.
func (r Reader) readJSON(dir, name string) rawjson.Value {
	raw, ok := readSmallFile(r.openDir(dir, os.DirFS(dir)), name)
	if !ok {
		return rawjson.Value{}
	}
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	value, _ := rawjson.Parse(string(text))
	return value
}

// readSmallFile returns the content of a regular file of at most MaxFileBytes.
func readSmallFile(fsys fs.FS, name string) (content []byte, ok bool) {
	info, err := fs.Stat(fsys, name)
	if err != nil || !info.Mode().IsRegular() || info.Size() > MaxFileBytes {
		return nil, false
	}
	content, err = fs.ReadFile(fsys, name)
	return content, err == nil
}
