// Package cli gives a command its process environment: standard streams, diagnostics, report files
// and exit codes. Results go to stdout, and everything else to stderr.
package cli

import (
	"context"
	"fmt"
	"os"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/config"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/hint"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
	"github.com/tracegate/tracegate/corpus"
)

// An App is the process environment of one command invocation.
type App struct {
	// Ctx is cancelled by SIGINT or SIGTERM.
	Ctx                   context.Context
	Stdin, Stdout, Stderr *os.File

	Version  string
	Args     []string      // the command line, without the program name
	Settings config.Result // what config files and environment variables added to the flags
}

// Logf prints one escaped line on stderr.
func (a *App) Logf(format string, args ...any) {
	fmt.Fprintln(a.Stderr, render.Escape(fmt.Sprintf(format, args...)))
}

// Warnf prints a warning on stderr.
func (a *App) Warnf(format string, args ...any) {
	a.Logf("tracegate: warning: %s", fmt.Sprintf(format, args...))
}

// PrintHint prints the next step for the preceding error or warning, unless text is empty.
func (a *App) PrintHint(text string) {
	if text != "" {
		a.Logf("  hint: %s", text)
	}
}

// PrintError prints err on stderr, followed by its hint if it has one.
func (a *App) PrintError(err error) {
	a.Logf("tracegate: %s", err.Error())
	a.PrintHint(hint.Find(err))
}

// PrintInputError reports that the input file at path could not be read.
func (a *App) PrintInputError(path string, err error) {
	a.PrintError(hint.Wrap(fmt.Errorf("%s: %w", path, err), hint.FindForInput(err)))
}

// NewFileProgress returns a progress bar that counts the files in selection.
func (a *App) NewFileProgress(description string, selection corpus.Selection) *render.Progress {
	return render.NewProgress(a.Stderr, description, func() int64 {
		var fileCount int64
		for range selection.Inputs() {
			fileCount++
		}
		return fileCount
	})
}
