package main

import (
	"fmt"
	"os"
	"time"

	"github.com/alecthomas/kong"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/hint"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/hookinstall"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/replay/harness/hook"
)

// installHook adds the hook to the harness's settings, but only after it has passed a self-test.
func (c *hookCommand) installHook(app *cli.App, format *hook.Format, parsed *kong.Context) error {
	// The harness's timeout must be longer than --deadline.
	const timeoutMargin = 15 * time.Second
	if _, err := c.Gate.Open(app, ""); err != nil {
		return err
	}
	settingsPath, executable, err := c.resolvePaths(format)
	if err != nil {
		return err
	}
	command := hookinstall.Command{
		Args:    append([]string{executable, "hook", format.Name}, hookinstall.FormatFlags(parsed)...),
		LogOnly: c.Gate.LogOnly,
	}
	commandLine, err := command.Quote()
	if err != nil {
		return err
	}
	entry := format.EncodeEntry(commandLine, c.Deadline+timeoutMargin)
	settings, err := format.ReadSettings(settingsPath, executable)
	if err != nil {
		return hint.Wrap(err, "nothing was changed; repair the file, or add this hook by hand: "+entry)
	}
	if settings.HooksDisabled() {
		return hint.Wrap(fmt.Errorf("%s disables all hooks", settingsPath), "enable them, then install")
	}
	if err := command.RunSelfTest(app.Ctx); err != nil {
		return hint.Wrap(fmt.Errorf("the hook failed its test: %w", err), "nothing was changed")
	}
	if err := settings.Install(entry); err != nil {
		return err
	}
	testResult := "it denied a test call"
	if c.Gate.LogOnly {
		testResult = "it runs, and with --log-only stops nothing"
	}
	_, err = fmt.Fprintf(app.Stdout, "Installed the hook for %s in %s:\n  %s\nTested: %s.\n%s\n",
		format.Title, render.Escape(settingsPath), render.Escape(commandLine), testResult, format.PostInstallNote)
	return err
}

func (c *hookCommand) uninstallHook(app *cli.App, format *hook.Format) error {
	settingsPath, executable, err := c.resolvePaths(format)
	if err != nil {
		return err
	}
	settings, err := format.ReadSettings(settingsPath, executable)
	if err != nil {
		return hint.Wrap(err, "nothing was changed; repair the file, or remove the hook by hand")
	}
	found, err := settings.Uninstall()
	if err != nil {
		return err
	}
	message := "There is no hook of tracegate's in %s.\n"
	if found {
		message = "Removed the hook from %s.\n"
	}
	_, err = fmt.Fprintf(app.Stdout, message, render.Escape(settingsPath))
	return err
}

// resolvePaths returns the paths of the harness's settings file and of this program.
func (c *hookCommand) resolvePaths(format *hook.Format) (settingsPath, executable string, err error) {
	executable, err = hookinstall.FindExecutable()
	if err != nil || c.Settings != "" {
		return c.Settings, executable, err
	}
	home, err := os.UserHomeDir()
	return format.ResolveSettingsPath(home, os.Getenv), executable, err
}
