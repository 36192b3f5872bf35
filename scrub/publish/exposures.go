package publish

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/corpus/parallel"
	"github.com/tracegate/tracegate/scrub"
)

// An Exposure is a file that was published with values that only this run masks. The Hub's history
// keeps those values, so they must be rotated.
type Exposure struct {
	Path  string   `json:"path"` // of the new copy
	Kinds []string `json:"kinds"`
	// Renamed is set if a value was in the path itself, so the new copy does not replace the old one.
	Renamed bool `json:"renamed,omitzero"`

	oldPath string
}

// findExposures sets p.Exposed. It scans the published copies that this run replaces, because a log
// that has only grown may have new masks although its old copy contained no secret.
func (p *Plan) findExposures(ctx context.Context) error {
	publishedByLowerPath := map[string]string{}
	for name := range p.published {
		publishedByLowerPath[strings.ToLower(name)] = name
	}
	var replaced []Exposure
	for _, c := range p.Copies {
		if len(c.Redactions) > 0 && c.upload.PreviousHash != "" && !c.IsUnchanged() {
			replaced = append(replaced, Exposure{Path: c.RepoPath(), oldPath: c.RepoPath()})
		} else if old := p.findUnmaskedPath(c, publishedByLowerPath); old != "" {
			p.Exposures = append(p.Exposures, Exposure{c.RepoPath(), slices.Sorted(maps.Keys(c.Redactions)), true, old})
		}
	}
	const maxDownloads = 8
	var files []scrub.File
	err := parallel.Map(ctx, slices.Values(replaced), maxDownloads, func(ctx context.Context, e Exposure) scrub.File {
		local, err := p.downloadFile(ctx, e.oldPath)
		return scrub.File{Path: local, Name: "old", Err: err}
	}, func(file scrub.File) error {
		files = append(files, file)
		return file.Err
	})
	if err != nil {
		return err
	}
	report, err := scrub.Run(ctx, files, p.buildRescanOptions())
	if err != nil {
		return err
	}
	for i, result := range report.Files {
		replaced[i].Kinds = slices.Sorted(maps.Keys(result.Kinds))
		if result.Redactions > 0 || result.Err != nil {
			p.Exposures = append(p.Exposures, replaced[i])
		}
	}
	return nil
}

// findUnmaskedPath returns the published path that equals the path of c with all masks, or one
// mask, replaced by the values. It returns "" if there is none.
func (p *Plan) findUnmaskedPath(c *Copy, publishedByLowerPath map[string]string) string {
	if !strings.Contains(c.stagedName, "[") || c.stagedName == c.unmaskedName || len(publishedByLowerPath) == 0 {
		return ""
	}
	names := []string{path.Join(p.options.RepoDir, c.unmaskedName)}
	for _, value := range p.Report.Values {
		if strings.Contains(c.stagedName, value.Mask) {
			names = append(names, strings.ReplaceAll(c.RepoPath(), value.Mask, value.Reveal()))
		}
	}
	for _, name := range names {
		if old := publishedByLowerPath[strings.ToLower(name)]; old != "" {
			return old
		}
	}
	return ""
}
