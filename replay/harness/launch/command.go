package launch

import (
	"path/filepath"
	"slices"
	"strings"
)

// A Command is a harness process that has not been started yet.
type Command struct {
	Args    []string // the program and its arguments
	Env     []string // NAME=value entries; the last entry for a name wins
	Home    string   // the user's home directory
	Dir     string   // the working directory
	TempDir string   // a directory for files that must exist until the process exits
}

// getenv returns the value of the first of names that is not empty in c.Env.
func (c *Command) getenv(names ...string) string {
	for _, name := range names {
		if value := c.lookupEnv(name); value != "" {
			return value
		}
	}
	return ""
}

func (c *Command) lookupEnv(name string) string {
	for _, entry := range slices.Backward(c.Env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// insertArgs inserts args after the argument that names harness, which a wrapper such as npx may
// precede. If there is no such argument, it inserts them after the program.
func (c *Command) insertArgs(harness string, args ...string) {
	i := slices.IndexFunc(c.Args, func(arg string) bool { return strings.HasPrefix(filepath.Base(arg), harness) })
	c.Args = slices.Insert(c.Args, max(i, 0)+1, args...)
}
