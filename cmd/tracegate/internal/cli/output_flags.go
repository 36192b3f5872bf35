package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/tracegate/tracegate/atif/logs"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/config"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/hint"
	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/corpus/fsutil"
	"github.com/tracegate/tracegate/corpus/harbor"
)

// outputFlagNames are the flags that name a report file.
var outputFlagNames = []string{"output", "predictions"}

// formatAliases maps the file extensions that differ from their format's name.
var formatAliases = map[string]string{"md": "markdown", "htm": "html", "ndjson": "jsonl"}

// InferFormat sets --format from the extension of --output, as in -o report.html, unless --format
// is on the command line.
func InferFormat(parsed *kong.Context) {
	format := config.FindFlag(parsed, "format")
	if format == nil || slices.ContainsFunc(parsed.Path, func(element *kong.Path) bool { return element.Flag == format }) {
		return
	}
	extension := strings.TrimPrefix(strings.ToLower(filepath.Ext(config.FlagString(parsed, "output"))), ".")
	if name := cmp.Or(formatAliases[extension], extension); format.EnumMap()[name] {
		format.Target.SetString(name)
	}
}

// ValidateOutputs returns an error if a report would overwrite an input, a trace or another
// report. It runs before the command does any work.
func (a *App) ValidateOutputs(parsed *kong.Context) error {
	const outputHint = "name another file"
	output, predictions := config.FlagString(parsed, "output"), config.FlagString(parsed, "predictions")
	if a.findStream(predictions) == nil && filepath.Clean(predictions) == filepath.Clean(output) {
		return hint.Wrap(fmt.Errorf("--predictions %s: same file as --output", predictions), outputHint)
	}
	for _, name := range outputFlagNames {
		path := config.FlagString(parsed, name)
		if err := a.validateOutputPath(parsed, path); err != nil {
			return hint.Wrap(fmt.Errorf("--%s %s: %w", name, path, err), outputHint)
		}
	}
	return nil
}

func (a *App) validateOutputPath(parsed *kong.Context, path string) error {
	info, statErr := os.Stat(path)
	isOutput := func(input string) bool { return fsutil.IsSameFile(path, input) }
	switch exists := statErr == nil && path != "-"; {
	case !exists:
	case info.IsDir():
		return errors.New("is a directory")
	case !info.Mode().IsRegular():
	case slices.ContainsFunc(slices.Concat(listInputPaths(parsed), a.Settings.Files), isOutput), harbor.IsMetadataFile(path):
		return errors.New("the report would replace an input")
	case containsTrace(a.Ctx, path): // as in "-o *.json", where the report's name was forgotten
		return errors.New("the report would replace a trace")
	}
	return nil
}

// listInputPaths returns the command's arguments and the values of its path flags. It omits
// --baseline, because a new report may replace its baseline.
func listInputPaths(parsed *kong.Context) (paths []string) {
	for _, argument := range parsed.Selected().Positional {
		paths = append(paths, config.FormatValues(argument.Target)...)
	}
	for _, flag := range parsed.Flags() {
		if config.IsPathFlag(flag) && flag.Name != "baseline" && !slices.Contains(outputFlagNames, flag.Name) {
			paths = append(paths, config.FormatValues(flag.Target)...)
		}
	}
	return paths
}

// containsTrace reports whether the file at path is a trace, or an archive with one.
func containsTrace(ctx context.Context, path string) (found bool) {
	options := corpus.Options{Paths: []string{path}}
	detectFormat := func(_ corpus.Input, source logs.Source) (string, error) { return logs.DetectFormat(source) }
	// The only possible error is cancellation, which also stops the command.
	_ = corpus.ReadSources(ctx, options, detectFormat, func(file corpus.File[string]) error {
		found = found || file.Err == nil && !file.Skipped
		return nil
	})
	return found
}
