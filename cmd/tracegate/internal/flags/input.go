package flags

import (
	"fmt"
	"strings"

	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/hubclient"
	"github.com/tracegate/tracegate/corpus"
)

// Input selects the traces that a command reads.
type Input struct {
	Paths       []string `arg:"" name:"path" help:"Files, directories, archives, hf:// addresses, or globs such as 'traces/**/*.json' (quote them). - is stdin."`
	Exclude     []string `placeholder:"GLOB" sep:"none" help:"Exclude the files and directories that match. Repeatable."`
	Jobs        uint     `short:"j" placeholder:"N" help:"Number of files to process in parallel (default: one for each CPU)."`
	MaxSize     ByteSize `placeholder:"SIZE" group:"Limits" help:"Maximum size of a JSON document or line (default: 1GiB)."`
	MaxDepth    uint16   `placeholder:"N" group:"Limits" help:"Maximum nesting depth of JSON (default: 1000)."`
	MaxUnpacked ByteSize `placeholder:"SIZE" group:"Limits" help:"Maximum unpacked size of one archive (default: 16GiB)."`
}

// BuildOptions validates the flags and downloads the inputs that are on the Hub. It warns if the
// shell seems to have expanded ** only one level deep; command is the name for that warning.
func (f *Input) BuildOptions(app *cli.App, command string) (corpus.Options, error) {
	const maxJobs = 1024
	options := corpus.Options{
		Paths: f.Paths, Exclude: f.Exclude, Stdin: app.Stdin,
		Limits:      rawjson.Limits{Bytes: int64(f.MaxSize), Depth: int(f.MaxDepth)},
		MaxUnpacked: int64(f.MaxUnpacked),
		Jobs:        int(min(f.Jobs, maxJobs)),
	}
	if err := options.Validate(); err != nil {
		return options, err
	}
	if pattern, missed := options.DetectUnexpandedGlobstar(app.Ctx); missed {
		app.Warnf("there are deeper trajectories that these arguments miss; the shell may have expanded ** one level deep")
		app.PrintHint(fmt.Sprintf("quote the pattern: tracegate %s '%s'", command, strings.ReplaceAll(pattern, "'", `'\''`)))
	}
	var err error
	options.Selection, err = hubclient.Fetch(app, options.Selection)
	return options, err
}
