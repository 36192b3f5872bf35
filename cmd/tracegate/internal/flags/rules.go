package flags

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/tracegate/tracegate/atif/logs"
	"github.com/tracegate/tracegate/cmd/tracegate/internal/hint"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks"
	"github.com/tracegate/tracegate/detectors/secrets"
)

// Rules names the user's rules files, for every command that runs checks.
type Rules struct {
	Files []string `name:"rules" placeholder:"FILE" sep:"none" help:"A JSON file of custom rules, allowances and checks. Repeatable."`
}

// NewEngine returns an engine with the built-in checks and those of the rules files.
func (f *Rules) NewEngine(masker *secrets.Masker) (*detectors.Engine, error) {
	engine, _, err := loadEngine(masker, f.Files, nil)
	return engine, err
}

const rulesHint = "the format is described in docs/rules.md"

// loadEngine returns an engine with the built-in checks and the rules files at the given paths,
// and a digest of those files. An untrusted file can only add findings: its allowances and its
// catalog are ignored.
func loadEngine(masker *secrets.Masker, trusted, untrusted []string) (*detectors.Engine, uint64, error) {
	paths, digest := slices.Concat(trusted, untrusted), xxhash.New()
	var files []*checks.RulesFile
	for i, path := range paths {
		file, err := readRulesFile(path, digest)
		if err != nil {
			return nil, 0, err
		}
		if i >= len(trusted) {
			file = file.ChecksOnly()
		}
		files = append(files, file)
	}
	engine, err := detectors.NewEngine(checks.All(files...), masker)
	if err != nil {
		return nil, 0, hint.Wrap(fmt.Errorf("%s: %w", strings.Join(paths, ", "), err), cmp.Or(hint.Find(err), rulesHint))
	}
	return engine, digest.Sum64(), nil
}

// readRulesFile parses the file at path, and copies its decoded text to digest.
func readRulesFile(path string, digest io.Writer) (*checks.RulesFile, error) {
	source, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("--rules: %w", err)
	}
	defer source.Close()
	file, err := checks.ReadRules(io.TeeReader(logs.NewUTF8Reader(source), digest))
	if err != nil {
		return nil, hint.Wrap(fmt.Errorf("%s: %w", path, err), rulesHint)
	}
	return file, nil
}
