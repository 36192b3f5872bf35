package bench

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// A Report is a ranking of results, with the dataset, protocol and prompt version that they share.
type Report struct {
	SchemaVersion int         `json:"schema_version"`
	Dataset       DatasetInfo `json:"dataset"`
	Protocol      Protocol    `json:"protocol"`
	PromptVersion string      `json:"prompt_version"`
	Notes         []string    `json:"notes"`
	Results       []Result    `json:"results"` // best first
}

// A Leaderboard stores the results that are comparable: those with the same dataset revision,
// protocol and prompt version. Each result is a separate file, so concurrent runs lose none.
type Leaderboard struct {
	Dir           string
	Dataset       *Dataset
	Protocol      Protocol
	PromptVersion string
}

const reportVersion, resultVersion = 1, 1

type storedResult struct {
	Version       int      `json:"version"`
	Dataset       string   `json:"dataset"`
	Revision      string   `json:"revision"`
	Protocol      Protocol `json:"protocol"`
	PromptVersion string   `json:"prompt_version"`
	Result        Result   `json:"result"`
}

// buildResultsPath returns the directory of the stored results. It does not depend on a local dataset's
// path, so a moved file keeps its results.
func (l Leaderboard) buildResultsPath() string {
	return filepath.Join(l.Dir, hashFileName(l.Dataset.hubPath, l.Dataset.Revision, string(l.Protocol), l.PromptVersion))
}

func (r Result) buildFileName() string {
	return hashFileName(r.Judge, r.ServedModel, r.Settings) + ".json"
}

// Add stores r, replacing any earlier result for the same model and settings.
func (l Leaderboard) Add(r Result) error {
	stored := storedResult{resultVersion, l.Dataset.Name, l.Dataset.Revision, l.Protocol, l.PromptVersion, r}
	return writeJSON(filepath.Join(l.buildResultsPath(), r.buildFileName()), stored)
}

// BuildReport ranks results together with the stored ones. The report is valid even if there is an
// error, which lists the stored results that could not be read.
func (l Leaderboard) BuildReport(results ...Result) (*Report, error) {
	earlier, err := l.loadStoredResults(results)
	report := &Report{
		SchemaVersion: reportVersion, Dataset: l.Dataset.buildInfo(), Protocol: l.Protocol, PromptVersion: l.PromptVersion,
		Results: slices.Concat(results, earlier),
	}
	if l.Dataset.Disclaimer != "" {
		report.Notes = append(report.Notes, l.Dataset.Disclaimer)
	}
	report.Notes = append(report.Notes, l.Protocol.Disclaimer())
	slices.SortStableFunc(report.Results, func(a, b Result) int {
		return cmp.Or(cmp.Compare(b.BalancedAccuracy, a.BalancedAccuracy), cmp.Compare(a.Judge, b.Judge))
	})
	return report, err
}

// loadStoredResults returns the readable stored results that no result in excluded replaces, and
// the joined errors for the others.
func (l Leaderboard) loadStoredResults(excluded []Result) ([]Result, error) {
	dir := l.buildResultsPath()
	entries, errs := os.ReadDir(dir)
	if errors.Is(errs, fs.ErrNotExist) {
		return nil, nil
	}
	var results []Result
	for _, entry := range entries {
		isCurrent := slices.ContainsFunc(excluded, func(r Result) bool { return r.buildFileName() == entry.Name() })
		if isCurrent || filepath.Ext(entry.Name()) != ".json" {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		stored, err := readJSON[storedResult](path)
		// The version is checked first, because a later one may fail to decode.
		if stored.Version > resultVersion {
			err = fmt.Errorf("%s: the result is from a newer tracegate; this one reads version %d", path, resultVersion)
		} else if err == nil && stored.Version < 1 {
			err = fmt.Errorf("%s: not a bench result", path)
		}
		errs = errors.Join(errs, err)
		if err == nil {
			stored.Result.IsFromEarlierRun = true
			results = append(results, stored.Result)
		}
	}
	return results, errs
}
