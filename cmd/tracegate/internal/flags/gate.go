package flags

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/hint"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/state"
	"github.com/tracegate/tracegate/replay/gate"
	"github.com/tracegate/tracegate/replay/journal"
)

// Gate configures the gate of a command that decides on live calls.
type Gate struct {
	Policy        Policy   `embed:""`
	LogOnly       bool     `group:"Policy" help:"Compute and journal verdicts, but stop no call."`
	Journal       Journal  `embed:"" group:"Journal"`
	NoJournal     bool     `group:"Journal" help:"Disable the journal."`
	JournalAll    bool     `group:"Journal" help:"Also journal the calls that are allowed with no finding."`
	JournalRetain Duration `group:"Journal" default:"90d" placeholder:"AGE" help:"Delete entries older than this, such as 12h or 30d; 0 keeps all (default: 90d)."`
}

// Open returns the live gate, with the user's mask key, allowances and journal. proxyAddress is
// the host:port of the proxy that serves the gate, or "". If it is set, the gate also protects
// that address and this process from the agent.
func (f *Gate) Open(app *cli.App, proxyAddress string) (*gate.Gate, error) {
	masker, err := state.LoadMasker()
	if err != nil {
		return nil, err
	}
	gateConfig, err := f.Policy.BuildConfig(app, masker)
	if err != nil {
		return nil, err
	}
	gateConfig.LogOnly, gateConfig.JournalAll = f.LogOnly, f.JournalAll
	gateConfig.Dir, _ = os.Getwd()        // if unknown, paths stay relative
	gateConfig.Home, _ = os.UserHomeDir() // if unknown, ~ is not expanded
	gateConfig.Policy.GatePaths = f.listProtectedPaths(app)
	if proxyAddress != "" {
		gateConfig.Policy.GateAddress, gateConfig.Policy.GatePID = proxyAddress, os.Getpid()
	}
	if gateConfig.Allowances, err = state.OpenAllowances(); err != nil {
		return nil, err
	}
	if gateConfig.Journal, err = f.prepareJournal(); err != nil {
		return nil, err
	}
	return gate.New(gateConfig)
}

// prepareJournal returns the journal, ready for writing, or nil with --no-journal.
func (f *Gate) prepareJournal() (*journal.Journal, error) {
	if f.NoJournal {
		return nil, nil
	}
	log, err := f.Journal.Open()
	if err != nil {
		return nil, err
	}
	log.Retention = time.Duration(f.JournalRetain)
	if err := log.EnsureWritable(); err != nil {
		return nil, hint.Wrap(err, "choose another file with --journal, or disable it with --no-journal")
	}
	return log, nil
}

// listProtectedPaths returns the absolute paths that an agent could modify to disable the gate.
func (f *Gate) listProtectedPaths(app *cli.App) []string {
	stateDir, _ := state.Dir()       // empty if unknown
	executable, _ := os.Executable() // empty if unknown
	candidates := slices.Concat([]string{stateDir, executable, f.Journal.Path}, f.Policy.Rules.Files, app.Settings.Files, app.Settings.ProjectRules)
	var paths []string
	for _, path := range candidates {
		if absolute, err := filepath.Abs(path); path != "" && err == nil {
			paths = append(paths, filepath.ToSlash(absolute))
		}
	}
	return paths
}
