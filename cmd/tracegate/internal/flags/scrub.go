package flags

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/hint"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/state"
	scrubview "github.com/tracegate/tracegate/cmd/tracegate/internal/view/scrub"
	"github.com/tracegate/tracegate/scrub"
)

// Scrub selects what scrub and publish mask, and how they list it.
type Scrub struct {
	Show       bool     `help:"List each distinct value once: its mask, its number of occurrences, and a hint."`
	ShowAll    bool     `help:"List every redaction in its context, credentials first."`
	Reveal     bool     `help:"Print the unmasked values in the list. The output then contains secrets."`
	Redact     []string `placeholder:"VALUE" sep:"none" help:"Also mask this value, case-insensitively. Repeatable."`
	RedactFile []string `placeholder:"FILE" sep:"none" help:"Also mask each line of this file, which keeps values out of the shell's history."`
	Allow      []string `placeholder:"VALUE" sep:"none" help:"Do not mask this value. Repeatable."`
	NoEnv      bool     `help:"Do not search for the values of this process's secret environment variables."`
	NoPII      bool     `name:"no-pii" help:"Do not mask emails, user names, addresses, phone and card numbers."`
	Input      Input    `embed:""`
}

// Prepare returns the files to scrub, of which there is at least one, and the options for
// [scrub.Run]. command is the name used in warnings.
func (f *Scrub) Prepare(app *cli.App, command string) ([]scrub.File, scrub.Options, error) {
	inputs, err := f.Input.BuildOptions(app, command)
	if err != nil {
		return nil, scrub.Options{}, err
	}
	options := scrub.Options{
		Redact: f.Redact, Allow: f.Allow, NoPII: f.NoPII, RecordOccurrences: f.ShowAll,
		Jobs: inputs.Jobs, Limits: inputs.Limits, MaxUnpacked: inputs.MaxUnpacked,
	}
	if !f.NoEnv {
		options.Environ = os.Environ()
	}
	for _, path := range f.RedactFile {
		values, err := readNonBlankLines(path)
		if err != nil {
			return nil, options, fmt.Errorf("--redact-file: %w", err)
		}
		options.Redact = append(options.Redact, values...)
	}
	if options.Masker, err = state.LoadMasker(); err != nil {
		return nil, options, err
	}
	files, err := scrub.List(inputs.Selection)
	if err == nil && len(files) == 0 {
		err = hint.Wrap(errors.New("no file to scrub"), "the directories are empty, or --exclude matches everything")
	}
	return files, options, err
}

// NewView returns the view that lists what --show, --show-all and --reveal request.
func (f *Scrub) NewView() scrubview.View {
	return scrubview.View{ListValues: f.Show || f.Reveal, ListOccurrences: f.ShowAll, Reveal: f.Reveal}
}

// readNonBlankLines returns the trimmed lines of the file at path. A byte order mark selects the
// encoding.
func readNonBlankLines(path string) (lines []string, err error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(content))
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if trimmed := strings.TrimSpace(line); trimmed != "" {
			lines = append(lines, trimmed)
		}
	}
	return lines, err
}
