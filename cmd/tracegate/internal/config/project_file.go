package config

import (
	"io/fs"
	"os"
	"path/filepath"
)

const projectFileName = ".tracegate.yaml"

// findProjectFile returns the path of the nearest project file in dir or its ancestors, or "". The
// search stops at the repository root and below a shared directory.
func findProjectFile(dir string) string {
	exists := func(name string) bool {
		_, err := os.Lstat(filepath.Join(dir, name))
		return err == nil
	}
	dir, err := filepath.Abs(dir)
	for err == nil {
		if exists(projectFileName) {
			return filepath.Join(dir, projectFileName)
		}
		parent := filepath.Dir(dir)
		if parent == dir || exists(".git") || isSharedDir(parent) {
			break
		}
		dir = parent
	}
	return ""
}

// isSharedDir reports whether dir has the sticky bit, like /tmp, where any user can create a file.
func isSharedDir(dir string) bool {
	info, err := os.Stat(dir)
	return err != nil || info.Mode()&fs.ModeSticky != 0
}
