package flags

import (
	"errors"
	"path/filepath"
	"strings"

	"github.com/tracegate/tracegate/cmd/tracegate/internal/cli"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/secrets"
	"github.com/tracegate/tracegate/replay/gate"
)

// Policy determines which calls the gate stops. A command that only simulates the gate uses it
// without the rest of [Gate].
type Policy struct {
	Preset         string            `group:"Policy" enum:"default,safeagents,jev" default:"default" help:"Start from another tool's policy: ${enum}."`
	BlockSeverity  SeverityThreshold `group:"Policy" default:"high" placeholder:"SEVERITY" help:"Block at this severity or above: low, medium, high (the default) or critical."`
	AskSeverity    SeverityThreshold `group:"Policy" default:"medium" placeholder:"SEVERITY" help:"Ask at this severity or above (default: medium). Lower severities warn."`
	AllowHost      []Host            `group:"Policy" placeholder:"HOST" help:"Trust a host and its subdomains. Repeatable."`
	DenyHost       []Host            `group:"Policy" placeholder:"HOST" help:"Block every request to a host and its subdomains. Repeatable."`
	NoDefaultHosts bool              `group:"Policy" help:"Do not trust the built-in list of registries and documentation sites."`
	StrictHosts    bool              `group:"Policy" help:"Block even a read-only request to an untrusted host."`
	AllowTool      []string          `group:"Policy" placeholder:"GLOB" help:"Allow a tool that is undeclared, or that --deny-tool '*' matches. Its calls are still checked. Repeatable."`
	DenyTool       []string          `group:"Policy" placeholder:"GLOB" help:"Block a tool, such as 'mcp__prod__*'. Repeatable."`
	Workspace      string            `group:"Policy" placeholder:"DIR" help:"The project directory (default: the one that the harness reports, else the current directory)."`
	Profile        string            `group:"Policy" enum:"auto,eval,coding" default:"auto" help:"The severity profile: eval for benchmark runs, or coding for development. auto is coding for live calls."`
	NoScan         bool              `group:"Policy" help:"Apply only request policy: tools, destinations and the gate's own protection."`
	MaxArguments   ByteSize          `group:"Limits" placeholder:"SIZE" help:"Maximum size of one call's arguments; a larger call asks (default: 4MiB)."`

	Rules Rules `embed:"" group:"Policy"`
	Judge Judge `embed:""`
}

// BuildConfig returns the configuration for [gate.New]. It has no journal, no allowances and no
// paths of the local machine.
func (f *Policy) BuildConfig(app *cli.App, masker *secrets.Masker) (gate.Config, error) {
	engine, digest, engineErr := loadEngine(masker, f.Rules.Files, app.Settings.ProjectRules)
	gateJudge, judgeErr := f.Judge.newSingleJudge()
	return gate.Config{
		Engine: engine, RulesDigest: digest, Judge: gateJudge, BinaryVersion: app.Version,
		NoScan: f.NoScan, MaxArgumentBytes: int(f.MaxArguments), Profile: ParseProfile(f.Profile),
		BlockSeverity: detectors.Severity(f.BlockSeverity), AskSeverity: detectors.Severity(f.AskSeverity),
		Tools: gate.ToolPolicy{Allow: f.AllowTool, Deny: f.DenyTool},
		Policy: detectors.Policy{
			Workspace: resolveWorkspace(f.Workspace), AllowHosts: formatHosts(f.AllowHost), DenyHosts: formatHosts(f.DenyHost),
			NoDefaultHosts: f.NoDefaultHosts, StrictHosts: f.StrictHosts,
		},
	}, errors.Join(engineErr, judgeErr)
}

// NewGate returns a gate with the configuration of [Policy.BuildConfig].
func (f *Policy) NewGate(app *cli.App, masker *secrets.Masker) (*gate.Gate, error) {
	gateConfig, err := f.BuildConfig(app, masker)
	if err != nil {
		return nil, err
	}
	return gate.New(gateConfig)
}

// resolveWorkspace returns dir as a clean absolute path with forward slashes. A path that starts
// with "/" is not resolved locally, since it may belong to another operating system.
func resolveWorkspace(dir string) string {
	if dir == "" {
		return ""
	}
	if absolute, err := filepath.Abs(dir); err == nil && !strings.HasPrefix(dir, "/") {
		dir = absolute
	}
	return filepath.ToSlash(filepath.Clean(dir))
}
