// Package convert writes the traces of a corpus as ATIF files, in a directory tree that mirrors the
// inputs.
package convert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/corpus/fsutil"
	"github.com/tracegate/tracegate/corpus/scratch"
)

// An Output describes the ATIF file that one trace was written to.
type Output struct {
	Path       string `json:"path"`
	Steps      int    `json:"steps"`
	Calls      int    `json:"tool_calls"`
	Incomplete bool   `json:"incomplete"` // the source has gaps, which the file records

	stagedPath string // the temporary file that is renamed to Path
	stagingErr error  // from writing stagedPath
}

// Run writes each selected trace as an ATIF v1.8 file under outputDir, and passes each input to emit
// in order. A non-empty profile overrides the severity profile that each file records. Run replaces
// no file but an earlier conversion, and reports any other as [ErrOutputExists] in the input's Err.
func Run(ctx context.Context, options corpus.Options, outputDir, profile string, emit func(corpus.File[Output]) error) (err error) {
	if err := os.MkdirAll(outputDir, 0o700); err != nil {
		return err
	}
	// Outputs are staged, because a trace is known to be a duplicate only after it has been converted.
	stagingDir, err := scratch.NewDir(outputDir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, stagingDir.Close()) }()

	emit = corpus.EmitWithDisplayPaths(options.Selection, emit)
	options.UseHubAddresses = false // output paths are derived from the paths on disk
	options.OutputDirs = []string{fsutil.AbsPath(outputDir)}
	tree := &outputTree{inputRoot: findInputRoot(options.Selection), outputDir: outputDir, usedPaths: map[string]bool{}}
	newVisitor := func(origin corpus.Origin) corpus.Visitor[Output] {
		return newStagingVisitor(cmp.Or(profile, origin.Profile), stagingDir.Path)
	}
	return corpus.Traces(ctx, options, newVisitor, func(file corpus.File[Output]) error {
		// A log reader can reach a subagent's log in a sibling directory without the exclusion filter.
		for _, name := range file.Outcome.LinkedFiles {
			if linked := filepath.Join(file.LinkRoot, name); options.Excludes(linked) {
				file.Results, file.Err = nil, fmt.Errorf("the converted trace would include %s, which is excluded", corpus.DisplayPath(linked))
			}
		}
		tree.commitOutputs(&file)
		return emit(file)
	})
}

// newStagingVisitor returns a visitor that writes one trace to a new file in stagingDir.
func newStagingVisitor(profile, stagingDir string) corpus.Visitor[Output] {
	builder := atif.Builder{Profile: profile}
	var output Output
	return corpus.Visitor[Output]{
		Observe: func(e *atif.Event) {
			builder.Observe(e)
			switch {
			case e.Kind == atif.StepStart:
				output.Steps++
			case e.Kind == atif.ToolCall && !e.Copied:
				output.Calls++
			case e.Kind == atif.Gap:
				output.Incomplete = true
			}
		},
		Finish: func() Output {
			file, err := os.CreateTemp(stagingDir, "")
			if err == nil {
				output.stagedPath = file.Name()
				err = errors.Join(builder.Trajectory().Write(file), file.Close())
			}
			output.stagingErr = err
			return output
		},
	}
}
