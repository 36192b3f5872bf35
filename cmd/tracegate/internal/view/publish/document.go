package publishview

import (
	"cmp"
	"maps"
	"slices"

	scrubview "github.com/tracegate/tracegate/cmd/tracegate/internal/view/scrub"
	"github.com/tracegate/tracegate/scrub/publish"
)

// A Document is the JSON report of the publish command.
type Document struct {
	SchemaVersion int                `json:"schema_version"`
	Repo          string             `json:"repo"`
	Public        bool               `json:"public"`
	DryRun        bool               `json:"dry_run"`
	Error         string             `json:"error,omitzero"`
	Outcome       *publish.Outcome   `json:",inline"`
	Projects      []projectTotals    `json:"projects"`
	Files         []fileRecord       `json:"files"`
	Exposed       []publish.Exposure `json:"exposed"`
	Scrub         scrubview.Document `json:"scrub"`
}

type fileRecord struct {
	Path      string `json:"path"`
	Size      int64  `json:"size"`
	Format    string `json:"format,omitzero"`
	Unchanged bool   `json:"unchanged"`
}

type projectTotals struct {
	Name       string `json:"name"`
	Files      int    `json:"files"`
	Traces     int    `json:"traces"`
	Size       int64  `json:"size"`
	Redactions int    `json:"redactions"`
}

// NewDocument returns the JSON report. publishErr is the error that ended the command, or nil.
func (v *View) NewDocument(publishErr error) Document {
	document := Document{
		SchemaVersion: 1, Repo: v.RepoID, Public: v.Plan.IsPublic, DryRun: v.DryRun, Outcome: v.Outcome,
		Projects: v.sumByProject(), Exposed: v.Plan.Exposures, Scrub: v.Scrub.NewDocument(v.Plan.Report, ""),
	}
	if publishErr != nil {
		document.Error = publishErr.Error()
	}
	for _, file := range v.Plan.Copies {
		document.Files = append(document.Files, fileRecord{file.RepoPath(), file.Size, file.Format, file.IsUnchanged()})
	}
	return document
}

// sumByProject returns the totals of each project, by descending number of traces.
func (v *View) sumByProject() []projectTotals {
	byName := map[string]projectTotals{}
	for _, file := range v.Plan.Copies {
		totals := byName[file.Project]
		totals.Name = file.Project
		totals.Files++
		totals.Traces += file.Traces
		totals.Size += file.Size
		for _, count := range file.Redactions {
			totals.Redactions += count
		}
		byName[file.Project] = totals
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b projectTotals) int {
		return cmp.Or(b.Traces-a.Traces, cmp.Compare(a.Name, b.Name))
	})
}
