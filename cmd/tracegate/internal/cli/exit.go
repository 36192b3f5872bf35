package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/hint"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/render"
)

// The exit codes of every command. An error takes precedence over findings.
const (
	exitClean    = 0
	exitFindings = 1
	exitError    = 2
)

// A command returns one of these to set its exit code when it has printed everything already.
var (
	ErrFindings = errors.New("findings were reported")
	ErrReported = errors.New("errors were reported")
)

// ErrInterrupted replaces the error of an operation that a signal cancelled.
var ErrInterrupted = errors.New("interrupted")

// HandleResult prints the error that a command returned, unless it is already reported, and
// returns the exit code.
func (a *App) HandleResult(err error) (exitCode int) {
	switch {
	case err == nil:
		return exitClean
	case errors.Is(err, ErrReported):
	case errors.Is(err, ErrFindings):
		return exitFindings
	case a.Ctx.Err() != nil && errors.Is(err, context.Canceled):
		a.PrintError(ErrInterrupted)
	default:
		a.PrintError(err)
	}
	return exitError
}

// NewNoTracesError returns the error for inputs that contain no trace. skippedCount is the number
// of files in other formats.
func NewNoTracesError(skippedCount int) error {
	err := fmt.Errorf("no trajectory found among %s", render.FormatCount(skippedCount, "file"))
	if skippedCount == 0 {
		return hint.Wrap(err, "the directories are empty, or --exclude matches everything; it also matches the directories in an argument")
	}
	return hint.Wrap(err, "tracegate reads ATIF files and harness session logs, and recognises them by content")
}
