package config

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/alecthomas/kong"
)

// IsPathFlag reports whether flag names a local file or directory.
func IsPathFlag(flag *kong.Flag) bool {
	return flag.PlaceHolder == "FILE" || flag.PlaceHolder == "DIR" && flag.Name != "path-in-repo"
}

func isGlobFlag(flag *kong.Flag) bool { return flag.Name == "exclude" || flag.Name == "include" }

// ExpandHome replaces a leading ~ in path with the home directory.
func ExpandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/")) {
		return filepath.Join(home, path[1:])
	}
	return path
}

// ExpandHomeInArgs applies [ExpandHome] to the paths on the command line. A shell does not expand ~
// in a quoted glob or after --flag=.
func ExpandHomeInArgs(parsed *kong.Context) {
	for _, step := range parsed.Path {
		switch {
		case step.Flag != nil && (IsPathFlag(step.Flag) || isGlobFlag(step.Flag)):
			expandHomeIn(step.Flag.Target)
		case step.Positional != nil && (step.Positional.Name == "path" || step.Positional.Name == "report"):
			expandHomeIn(step.Positional.Target)
		}
	}
}

func expandHomeIn(value reflect.Value) {
	if value.Kind() != reflect.Slice {
		value.SetString(ExpandHome(value.String()))
		return
	}
	for _, item := range value.Seq2() {
		expandHomeIn(item)
	}
}

// resolveValues returns the setting's values, with relative paths resolved against the config
// file's directory.
func (s setting) resolveValues(flag *kong.Flag) (values []string) {
	for _, text := range s.values {
		if IsPathFlag(flag) || isGlobFlag(flag) {
			text = ExpandHome(text)
		}
		isLocalPath := text != "" && text != "-" && !strings.Contains(text, "://")
		isRelative := s.baseDir != "" && isLocalPath && !filepath.IsAbs(text)
		switch {
		case isRelative && IsPathFlag(flag):
			text = filepath.Join(s.baseDir, text)
		case isRelative && flag.Name == "exclude":
			// The relative pattern is kept too, so it still matches at any depth.
			if dir, err := filepath.Abs(s.baseDir); err == nil {
				values = append(values, filepath.Join(EscapeGlob(dir), text))
			}
		}
		values = append(values, text)
	}
	return values
}

// EscapeGlob returns the glob pattern that matches only path.
func EscapeGlob(path string) string { return globEscaper.Replace(path) }

var globEscaper = strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]", "{", "[{]", "}", "[}]")
