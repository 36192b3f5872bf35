// Package runner runs a harness as a child process whose model requests go through a proxy.
package runner

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/hint"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/state"
	"github.com/tracegate/tracegate/replay/harness/launch"
)

// NewCommand returns the launch command for args, with this process's environment minus
// tracegate's own variables. The caller must remove its temporary directory.
func NewCommand(args []string) (*launch.Command, error) {
	if _, err := exec.LookPath(args[0]); err != nil {
		return nil, hint.Wrap(err, "install the harness, or pass its full path")
	}
	home, _ := os.UserHomeDir() // with no home, the harness has no settings either
	tempDir, err := os.MkdirTemp("", "tracegate-run-")
	return &launch.Command{Args: args, Env: slices.DeleteFunc(os.Environ(), isPrivateVariable), Home: home, TempDir: tempDir}, err
}

// inheritedVariables are passed to the harness: a hook inside it needs the state directory and the
// config file, and an agent needs its own signing key.
var inheritedVariables = []string{"TRACEGATE_HOME", "TRACEGATE_CONFIG", state.SenderKeyVariable}

// isPrivateVariable reports whether the environment entry may contain a key of tracegate's.
func isPrivateVariable(entry string) bool {
	name, _, _ := strings.Cut(strings.ToUpper(entry), "=")
	return strings.HasPrefix(name, "TRACEGATE_") && !slices.Contains(inheritedVariables, name) || name == "TYPESAFE_API_KEY"
}

// Run runs command on the standard streams of app until it exits, and forwards signals to it.
func Run(app *cli.App, command *launch.Command) error {
	child := exec.Command(command.Args[0], command.Args[1:]...)
	child.Env, child.Stdin, child.Stdout, child.Stderr = command.Env, app.Stdin, app.Stdout, app.Stderr
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)
	if err := child.Start(); err != nil {
		return err
	}
	exited := make(chan error, 1)
	go func() { exited <- child.Wait() }()
	for {
		select {
		case err := <-exited:
			if err != nil {
				return fmt.Errorf("%s: %w", command.Args[0], err)
			}
			return nil
		case received := <-signals:
			// A terminal sends Ctrl-C to the whole process group, so the child has it already.
			if received != os.Interrupt || !render.IsTerminal(app.Stderr) {
				_ = child.Process.Signal(received) // it may have exited
			}
		}
	}
}
