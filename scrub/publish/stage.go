package publish

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/tracegate/tracegate/scrub"
)

// stageCopies writes the scrubbed copies, and sets p.Report and p.Copies.
func (p *Plan) stageCopies(ctx context.Context, selected []*candidate) (err error) {
	options := p.options.Scrub
	if options.Fingerprints, err = p.openFingerprintStore().readFingerprints(); err != nil {
		return err
	}
	options.Out = p.buildStagingPath(copiesDir, "")
	options.Progress = func(done, total int) { p.reportProgress(Scrubbing, done/2, total/2) }
	files := make([]scrub.File, len(selected))
	for i, c := range selected {
		// The staging directory is new, so it may be inside an input directory such as /tmp.
		files[i], files[i].InputDir = c.File, ""
	}
	if p.Report, err = scrub.Run(ctx, files, options); err != nil {
		return err
	}
	for i, result := range p.Report.Files {
		if result.Name != "" {
			entry := Entry{Format: selected[i].format, Redactions: result.Kinds}
			p.Copies = append(p.Copies, &Copy{Entry: entry, stagedName: result.Name, unmaskedName: selected[i].Name})
		}
	}
	if !slices.ContainsFunc(p.Copies, func(c *Copy) bool { return c.Format != "" }) {
		p.Copies = nil
	}
	return nil
}

// buildRescanOptions returns options that find every learned value by its fingerprint. That search
// is independent of the one that inserted the masks.
func (p *Plan) buildRescanOptions() scrub.Options {
	options := p.options.Scrub
	options.Fingerprints, options.RecordOccurrences, options.DropMedia = p.Report.Fingerprints, false, false
	return options
}

// verifyCopies scans everything that will be uploaded: the name and bytes of each copy, and its
// text as the trace readers decode it for the events table.
func (p *Plan) verifyCopies(ctx context.Context) error {
	var files []scrub.File
	for _, c := range p.Copies {
		if !c.IsUnchanged() {
			files = append(files, scrub.File{Path: c.upload.SourcePath, Name: c.stagedName})
		}
		for _, rows := range c.rowFiles {
			files = append(files, scrub.File{Path: rows, Name: c.stagedName})
		}
	}
	options := p.buildRescanOptions()
	options.Progress = func(done, total int) { p.reportProgress(Checking, done/2, total/2) }
	report, err := scrub.Run(ctx, files, options)
	if err != nil {
		return err
	}
	for i, result := range report.Files {
		name := p.options.Scrub.Masker.Mask(files[i].Name)
		switch {
		case result.Err != nil:
			return fmt.Errorf("verifying the copy of %s: %w", name, result.Err)
		case result.Status != scrub.Clean:
			return fmt.Errorf("%s: %w %v", name, ErrSecretRemains, slices.Sorted(maps.Keys(result.Kinds)))
		}
	}
	return nil
}
