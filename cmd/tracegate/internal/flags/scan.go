package flags

import (
	"fmt"
	"os"
	"slices"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/hint"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/state"
	"github.com/tracegate/tracegate/corpus/scan"
	"github.com/tracegate/tracegate/detectors/checks"
)

// Scan selects the checks and the inputs of scan and show.
type Scan struct {
	Profile   string   `enum:"auto,eval,coding" default:"auto" help:"The severity profile: eval for benchmark runs, or coding for development. auto is eval for ATIF and Harbor jobs."`
	Task      string   `placeholder:"NAME" help:"The task that the traces attempt (default: from each Harbor trial)."`
	Packs     []string `default:"auto" placeholder:"NAME" help:"Task packs: auto (the default, by each job's dataset), none, or some of ale, deepswe, tb21, tb4, tblite."`
	Reference string   `placeholder:"DIR" help:"A directory of Harbor task sources, to find hidden tests and solutions in the traces."`
	Rules     Rules    `embed:""`
	Input     Input    `embed:""`
}

// NewScanner returns a scanner for the selected inputs. command is the name used in warnings.
func (f *Scan) NewScanner(app *cli.App, command string) (*scan.Scanner, error) {
	engine, err := f.Rules.NewEngine(state.NewEphemeralMasker())
	if err != nil {
		return nil, err
	}
	packs, err := f.loadPacks()
	if err != nil {
		return nil, err
	}
	inputs, err := f.Input.BuildOptions(app, command)
	return &scan.Scanner{Engine: engine, Task: f.Task, Profile: ParseProfile(f.Profile), Packs: packs, Inputs: inputs}, err
}

func (f *Scan) loadPacks() (*scan.Packs, error) {
	packs := &scan.Packs{Auto: slices.Contains(f.Packs, "auto")}
	for _, name := range f.Packs {
		if name == "auto" || name == "none" {
			continue
		}
		pack, err := checks.LookupPack(name)
		if err != nil {
			return nil, hint.Wrap(err, "--packs also takes auto and none")
		}
		packs.Always = append(packs.Always, pack)
	}
	if f.Reference == "" {
		return packs, nil
	}
	if info, err := os.Stat(f.Reference); err != nil || !info.IsDir() {
		return nil, hint.Wrap(fmt.Errorf("--reference %s: not a directory", f.Reference), "name the directory that has a subdirectory for each task")
	}
	packs.Always = append(packs.Always, checks.NewReferencePack(os.DirFS(f.Reference)))
	return packs, nil
}
