package publish

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/corpus/parallel"
)

// inspectCopies reads the copies as traces, for the summary, the manifest and the events table.
func (p *Plan) inspectCopies(ctx context.Context) error {
	byPath := map[string]*Copy{}
	for _, c := range p.Copies {
		byPath[c.upload.SourcePath] = c
	}
	if err := os.Mkdir(p.buildStagingPath(rowsDir, ""), 0o700); err != nil {
		return err
	}
	newVisitor := func(origin corpus.Origin) corpus.Visitor[*rowWriter] {
		writer := &rowWriter{row: eventRow{Trace: origin.Index}}
		if !p.options.NoEvents {
			writer.file = p.newRowFile()
		}
		return corpus.Visitor[*rowWriter]{Observe: writer.observeEvent, Finish: writer.finishTrace}
	}
	done := 0
	err := corpus.Traces(ctx, p.buildReadOptions(p.buildStagingPath(copiesDir, "")), newVisitor, func(file corpus.File[*rowWriter]) error {
		done++
		p.reportProgress(Reading, done, len(p.Copies))
		c := findByPathOrArchive(byPath, file.Path)
		if parent := findByPathOrArchive(byPath, file.CoveredBy); parent != nil {
			c.Project = parent.Project
		}
		for _, writer := range file.Results {
			c.Traces++
			c.Project = cmp.Or(c.Project, writer.workingDir)
			if err := c.addRows(writer.file); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return parallel.Map(ctx, slices.Values(p.Copies), p.options.Scrub.Jobs, p.completeEntry, func(err error) error { return err })
}

// addRows adds the rows of one trace to the copy's part of the events table. rows may be nil.
func (c *Copy) addRows(rows *rowFile) error {
	if rows == nil {
		return nil
	}
	if rows.size > 0 {
		c.rowFiles, c.Events.Size = append(c.rowFiles, rows.path), c.Events.Size+rows.size
		c.Events.Hash = fmt.Sprintf("%.8x", sha256.Sum256(rows.checksum.Sum([]byte(c.Events.Hash))))
	}
	return rows.err
}

// completeEntry sets the default Project and the Viewer status of c.
func (p *Plan) completeEntry(_ context.Context, c *Copy) (err error) {
	topDir, _, _ := strings.Cut(path.Dir(c.stagedName), "/")
	c.Project = cmp.Or(c.Project, topDir+"/")
	if slices.Contains([]string{"claude-code", "codex", "pi"}, c.Format) && path.Ext(c.stagedName) == ".jsonl" && c.Traces <= 1 {
		c.Viewer, err = classifyForViewer(c.upload, p.options.Scrub.Limits)
	}
	return err
}
