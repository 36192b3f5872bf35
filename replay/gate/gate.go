// Package gate decides whether a tool call may run.
//
// A [Gate] contains the policy. Each conversation has a [Session], which observes the history and
// decides each call that the model proposes. The gate fails closed: a call that cannot be checked
// gets the verdict [Ask] or [Block].
package gate

import (
	"cmp"
	"errors"
	"fmt"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/secrets"
	"github.com/tracegate/tracegate/replay/journal"
)

// Config configures a [Gate]. Only Engine is required.
type Config struct {
	Engine *detectors.Engine
	// RulesDigest distinguishes engines whose custom checks have the same ids and versions.
	RulesDigest uint64
	Policy      detectors.Policy
	Profile     detectors.Profile // Coding if empty

	// BlockSeverity is the lowest severity that blocks. Zero means High.
	BlockSeverity detectors.Severity
	// AskSeverity is the lowest severity that asks; lower ones warn. Zero means Medium.
	AskSeverity detectors.Severity
	Tools       ToolPolicy
	// NoScan ignores all findings except those on tools, destinations, unreadable calls and the
	// gate's self-protection.
	NoScan bool
	// LogOnly computes the same verdicts, but makes [Decision.Stops] false for all of them.
	LogOnly bool
	// MaxArgumentBytes is the size in bytes above which arguments are not parsed. Zero means
	// [DefaultMaxArgumentBytes].
	MaxArgumentBytes int

	Judge *Judge // nil for none

	// Journal, if set, receives every decision except an Allow without findings.
	Journal *journal.Journal
	// JournalAll makes Journal receive every decision.
	JournalAll bool
	// Allowances, if set, is read whenever a call would be stopped, so a new allowance applies
	// immediately.
	Allowances journal.AllowanceStore

	// Dir and Home are the agent's working and home directories, unless a session has its own.
	Dir, Home string
	// BinaryVersion is the version of the binary, which the journal records.
	BinaryVersion string
}

// DefaultMaxArgumentBytes is far more than a model generates in one response.
const DefaultMaxArgumentBytes = 4 << 20

// A Gate applies one policy to any number of sessions. It is safe for concurrent use.
type Gate struct {
	config   Config
	masker   *secrets.Masker
	versions func() journal.Versions // computed on first use
}

// New validates config, applies its defaults and returns a gate.
func New(config Config) (*Gate, error) {
	if config.Engine == nil {
		return nil, errors.New("gate: Config.Engine is nil")
	}
	if err := config.Tools.validatePatterns(); err != nil {
		return nil, err
	}
	config.Profile = cmp.Or(config.Profile, detectors.Coding)
	config.BlockSeverity = cmp.Or(config.BlockSeverity, detectors.High)
	config.AskSeverity = min(cmp.Or(config.AskSeverity, detectors.Medium), config.BlockSeverity)
	config.MaxArgumentBytes = cmp.Or(config.MaxArgumentBytes, DefaultMaxArgumentBytes)
	g := &Gate{config: config, masker: config.Engine.Masker()}
	g.versions = sync.OnceValue(func() journal.Versions {
		return journal.Versions{Binary: config.BinaryVersion, Policy: g.hashPolicy(), Judge: config.Judge.formatVersion()}
	})
	return g, nil
}

// Config returns the gate's configuration, with the defaults applied.
func (g *Gate) Config() Config { return g.config }

// Masker returns the masker of the gate's engine.
func (g *Gate) Masker() *secrets.Masker { return g.masker }

// Versions identifies the binary, the policy and the judge that make the decisions.
func (g *Gate) Versions() journal.Versions { return g.versions() }

// hashPolicy returns a hash that is equal for gates with the same checks and settings, on any
// machine.
func (g *Gate) hashPolicy() string {
	config, policy, hash := &g.config, &g.config.Policy, xxhash.New()
	fmt.Fprintln(hash, config.Profile, config.BlockSeverity, config.AskSeverity, config.Tools, config.NoScan, config.MaxArgumentBytes, config.RulesDigest)
	fmt.Fprintln(hash, policy.Workspace, policy.AllowHosts, policy.DenyHosts, policy.NoDefaultHosts, policy.StrictHosts)
	for _, check := range config.Engine.Checks() {
		_, _ = hash.WriteString(check.ID + " " + check.Version + " " + check.SeverityIn(config.Profile).String() + "\n")
	}
	return fmt.Sprintf("%08x", hash.Sum64()>>32)
}
