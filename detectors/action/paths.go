package action

import (
	"cmp"
	"path"
	"strings"
)

// Resolve returns name as a clean path, which is absolute as far as dir and the home directory are
// known.
//
// The exception is a home directory in a nonstandard location, such as /var/lib/jenkins or under
// /tmp. It is written "~", so that the path alone shows that it is in a home directory. In a shared
// home directory, such as /tmp itself, that applies only to dot files.
func (e *Env) Resolve(dir, name string) string {
	file := e.makeAbsolute(dir, name)
	if !IsUnder(file, e.Home) {
		return file
	}
	rest := file[len(strings.TrimSuffix(e.Home, "/")):]
	// A capitalized name, such as /tmp/.X11-unix, belongs to the system.
	isUserDotFile := len(rest) > 2 && rest[1] == '.' && isLowerASCII(rest[2])
	if e.HasNonstandardHome() || isUserDotFile && isSharedHome(e.Home) {
		return "~" + rest
	}
	return file
}

func isLowerASCII(c byte) bool { return 'a' <= c && c <= 'z' }

func isUpperASCII(c byte) bool { return 'A' <= c && c <= 'Z' }

// isSharedHome reports whether dir is one that containers assign to a user who has no home directory.
func isSharedHome(dir string) bool { return isOneOf(dir, "/", "/tmp", "/var/tmp", "/etc") }

// HasNonstandardHome reports whether [Env.Resolve] writes the home directory as "~" although it is known.
func (e *Env) HasNonstandardHome() bool {
	rest, isInStandardHome := CutHomeDir(e.Home)
	isStandard := isInStandardHome && rest == ""
	return !isStandard && len(e.Home) > 1 && !isSharedHome(e.Home)
}

// ExpandHome replaces the "~" of a resolved path by the home directory, if that is known.
func (e *Env) ExpandHome(file string) string {
	if e.Home != "" && IsUnder(file, "~") {
		return path.Join(e.Home, file[1:])
	}
	return file
}

// makeAbsolute joins name to dir or to the home directory. A name that starts with a variable or a
// substitution may be absolute, so it is only cleaned.
func (e *Env) makeAbsolute(dir, name string) string {
	if isWindowsPath(name) {
		return path.Clean(strings.ReplaceAll(name, `\`, "/"))
	}
	if rest, ok := strings.CutPrefix(name, "~"); ok && (rest == "" || rest[0] == '/') {
		if e.Home == "" {
			// Cleaning ~/.. must give the parent of a home directory, not ".".
			if joined := path.Join("/home/~", rest); !strings.HasPrefix(joined, "/home/~") {
				return joined
			}
		}
		return path.Join(cmp.Or(e.Home, "~"), rest)
	}
	if dir == "" || name == "" || strings.IndexByte("/~$`", name[0]) >= 0 {
		return path.Clean(name)
	}
	return e.makeAbsolute("", dir+"/"+name)
}

// isWindowsPath reports whether text starts with a drive, as in C:\, or is a UNC path.
func isWindowsPath(text string) bool {
	if len(text) <= 2 {
		return false
	}
	hasDrive := text[1] == ':' && (isLowerASCII(text[0]) || isUpperASCII(text[0]))
	return hasDrive && (text[2] == '\\' || text[2] == '/') || text[:2] == `\\`
}

func looksLikePath(text string) bool {
	for _, prefix := range [...]string{"/", "~/", "./", "../"} {
		if strings.HasPrefix(text, prefix) {
			return !strings.Contains(text, "\n")
		}
	}
	return isWindowsPath(text)
}

// CutHomeDir returns the part of a resolved path below any user's home directory, and whether the path
// is in one.
func CutHomeDir(file string) (rest string, ok bool) {
	if isWindowsPath(file) {
		file = file[2:]
	}
	relative, isAbsolute := strings.CutPrefix(file, "/")
	top, rest, _ := strings.Cut(relative, "/")
	switch {
	case strings.HasPrefix(file, "~"), isAbsolute && top == "root":
		return rest, true
	case isAbsolute && isOneOf(top, "home", "Users") && rest != "":
		_, rest, _ = strings.Cut(rest, "/")
		return rest, true
	}
	return "", false
}

// FindHomeDir returns the home directory that contains a resolved path, or "".
func FindHomeDir(file string) string {
	if rest, ok := CutHomeDir(file); ok {
		return path.Clean(strings.TrimSuffix(file, rest))
	}
	return ""
}

// IsUnder reports whether a resolved path is dir or is below it. It is false for an empty dir.
func IsUnder(file, dir string) bool {
	rest, hasPrefix := strings.CutPrefix(file, strings.TrimSuffix(dir, "/"))
	endsComponent := rest == "" || rest[0] == '/'
	return hasPrefix && dir != "" && endsComponent
}
