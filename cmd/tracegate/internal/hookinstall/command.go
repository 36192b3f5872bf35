// Package hookinstall builds and tests the command line that a harness runs as its hook.
package hookinstall

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"mvdan.cc/sh/v3/syntax"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/config"
	"github.com/tracegate/tracegate/corpus/fsutil"
	"github.com/tracegate/tracegate/replay/gate"
)

// A Command is a hook's command line.
type Command struct {
	Args []string // the executable and its arguments
	// LogOnly means that Args has --log-only, so the hook must never deny a call.
	LogOnly bool
}

// FindExecutable returns the path of this program. It prefers the entry on PATH, because a package
// manager's symbolic link stays valid across upgrades.
func FindExecutable() (string, error) {
	executable, err := os.Executable()
	if err != nil {
		return "", err
	}
	if onPath, err := exec.LookPath("tracegate"); err == nil && fsutil.IsSameFile(onPath, executable) {
		return onPath, nil
	}
	return executable, nil
}

// FormatFlags returns the flags on the parsed command line, except --settings, with paths made
// absolute so that they are valid in any working directory.
func FormatFlags(parsed *kong.Context) (args []string) {
	for _, element := range parsed.Path {
		flag := element.Flag
		if flag == nil || flag.Name == "settings" {
			continue
		}
		for _, value := range config.FormatValues(reflect.ValueOf(parsed.FlagValue(flag))) {
			if absolute, err := filepath.Abs(config.ExpandHome(value)); err == nil && config.IsPathFlag(flag) {
				value = absolute
			}
			arg := "--" + flag.Name + "=" + value
			if flag.IsBool() && flag.Target.Bool() {
				arg = "--" + flag.Name
			}
			if !slices.Contains(args, arg) {
				args = append(args, arg)
			}
		}
	}
	return args
}

// Quote returns the command as one line for a POSIX shell.
func (c Command) Quote() (string, error) {
	words := slices.Clone(c.Args)
	words[0] = filepath.ToSlash(words[0])
	for i, word := range words {
		prefix := ""
		if name, value, isFlag := strings.Cut(word, "="); isFlag && i > 0 {
			prefix, word = name+"=", value
		}
		quoted, err := syntax.Quote(word, syntax.LangPOSIX)
		if err != nil {
			return "", err
		}
		words[i] = prefix + quoted
	}
	// Only exit code 2 denies a call, and a missing or killed program exits with another.
	if !c.LogOnly && runtime.GOOS != "windows" {
		words = append(words, "|| exit 2")
	}
	return strings.Join(words, " "), nil
}

// RunSelfTest runs the command as a harness would, on a call to a tool that is denied for this run
// only. It returns an error if the command fails, or if it allows the call without LogOnly.
func (c Command) RunSelfTest(ctx context.Context) error {
	const toolName = "tracegate_self_test"
	args := c.Args
	if runtime.GOOS != "windows" {
		line, err := c.Quote()
		if err != nil {
			return err
		}
		args = []string{"/bin/sh", "-c", line}
	}
	child := exec.CommandContext(ctx, args[0], args[1:]...)
	child.Env = append(os.Environ(), "TRACEGATE_DENY_TOOL="+toolName, "TRACEGATE_NO_JOURNAL=true")
	child.Stdin = strings.NewReader(`{"tool_name": "` + toolName + `", "tool_input": {}}`)
	output, err := child.CombinedOutput()
	if err == nil && !c.LogOnly && !strings.Contains(string(output), gate.DeniedToolID) {
		err = errors.New("it did not deny the call")
	}
	if err != nil {
		return fmt.Errorf("%w: %s", err, strings.TrimSpace(string(output)))
	}
	return nil
}
