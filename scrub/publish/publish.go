// Package publish puts scrubbed copies of traces on the Hugging Face Hub as a dataset.
//
// Prepare does everything that needs no write to the Hub, and leaves verified copies in a private
// staging directory. Send uploads those copies and nothing else.
//
//	plan, err := publish.Prepare(ctx, files, options)
//	defer plan.Close()
//	outcome, err := plan.Send(ctx)
package publish

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/sync/errgroup"

	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/corpus/archive"
	"github.com/tracegate/tracegate/corpus/scratch"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/hub"
	"github.com/tracegate/tracegate/scrub"
)

// Options configure what to publish, and where. Repo, FingerprintDir and Scrub.Masker are required.
type Options struct {
	Client      *hub.Client // nil for a dry run, which plans as if the dataset were new
	Repo        hub.Repo
	Branch      string // or refs/pr/N; empty for main
	RepoDir     string // the directory in the dataset; empty for its root
	Public      bool   // create a new dataset as public, and accept an existing public one
	PullRequest bool

	Include  []string // globs for files to publish although they are not traces
	Exclude  []string // the globs that the files were listed with, which also apply inside archives
	ToATIF   bool
	NoEvents bool // omit the events table

	// Engine, if set, omits the traces that have a finding of at least FlaggedSeverity.
	Engine          *detectors.Engine
	FlaggedSeverity detectors.Severity

	Scrub          scrub.Options // Out, Fingerprints and Progress are ignored
	FingerprintDir string        // stores the fingerprints of each dataset's learned values
	Version        string        // of the tool, for the card and the manifest

	// OnProgress may be nil. Calls do not overlap.
	OnProgress func(stage Stage, done, total int64)
}

// A Stage is a step of a publication that reports progress.
type Stage string

// The stages. Uploading counts bytes, and the others count files.
const (
	Selecting Stage = "Selecting"
	Scrubbing Stage = "Scrubbing"
	Reading   Stage = "Reading"
	Checking  Stage = "Checking"
	Uploading Stage = "Uploading"
)

// Errors that stop a publication.
var (
	ErrNoToken       = errors.New("no Hugging Face token was found")
	ErrPublic        = errors.New("the dataset is public")
	ErrSecretRemains = errors.New("a second scan found an unmasked value")
	ErrKeyChanged    = errors.New("the values learned for this dataset were stored under another mask key")
)

// Errors that Prepare returns for invalid Options.
var (
	ErrInvalidRepoDir = errors.New("invalid directory in the dataset")
	ErrInvalidInclude = errors.New("invalid include glob")
)

// A Plan is a publication that is ready to be sent. Close it to remove the copies.
type Plan struct {
	Report        *scrub.Report // has a result for every input, whether or not it is published
	Copies        []*Copy       // empty if there is no trace to publish
	Exposures     []Exposure
	Exists        bool // the dataset already exists
	IsPublic      bool // the dataset is, or will be, public
	HasCustomCard bool // the dataset has a README that publish must not replace

	options         Options
	stagingDir      *scratch.Dir
	headCommit      string              // the commit that published describes
	published       map[string]hub.File // by path
	manifests       map[string]manifest // by directory
	metadataUploads []hub.Upload        // the events table, the manifest and the card, in that order
	cardText        string              // empty if the card is not uploaded
}

// A Copy is one scrubbed file.
type Copy struct {
	Entry
	Project      string // the agent's working directory, or else the top directory of the input
	upload       hub.Upload
	stagedName   string   // slash-separated, in the staging directory
	unmaskedName string   // stagedName before masking
	rowFiles     []string // the local files that hold its rows of the events table
}

// RepoPath returns the path of the copy in the dataset.
func (c *Copy) RepoPath() string { return c.upload.Path }

// IsUnchanged reports whether the dataset already has this copy.
func (c *Copy) IsUnchanged() bool { return isUnchanged(c.upload) }

func isUnchanged(u hub.Upload) bool { return u.MatchesHash(u.PreviousHash) }

// Prepare selects among files, scrubs and verifies them, and determines which ones the dataset
// lacks. A file that cannot be read is a failure in the report, and does not stop the others.
func Prepare(ctx context.Context, files []scrub.File, options Options) (*Plan, error) {
	if err := options.normalizeAndValidate(); err != nil {
		return nil, err
	}
	staging, err := scratch.NewDir(os.TempDir())
	if err != nil {
		return nil, err
	}
	p := &Plan{options: options, stagingDir: staging, IsPublic: options.Public, published: map[string]hub.File{}, manifests: map[string]manifest{}}
	if err := p.runStages(ctx, files); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

func (p *Plan) runStages(ctx context.Context, files []scrub.File) error {
	if err := p.readRepo(ctx); err != nil {
		return err
	}
	selected, err := p.selectFiles(ctx, files)
	if err != nil {
		return err
	}
	if err := p.stageCopies(ctx, selected); err != nil || len(p.Copies) == 0 {
		return err
	}
	for _, step := range []func(context.Context) error{p.assignRepoPaths, p.inspectCopies, p.findExposures} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	publishedEntries, untouched := p.readPublishedEntries()
	updates := p.assignShards(publishedEntries, untouched)
	// Compressing the table uses one core, so the second scan runs on the others.
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() error { return p.writeMetadataFiles(groupCtx, updates, untouched) })
	group.Go(func() error { return p.verifyCopies(groupCtx) })
	return group.Wait()
}

// Close removes the staging directory.
func (p *Plan) Close() error { return p.stagingDir.Close() }

// normalizeAndValidate cleans the dataset directory in place, and checks it and the Include globs.
func (o *Options) normalizeAndValidate() error {
	o.RepoDir = strings.Trim(path.Clean(filepath.ToSlash(o.RepoDir)), "/")
	if o.RepoDir == "." {
		o.RepoDir = ""
	}
	if err := hub.ValidatePath(o.RepoDir); o.RepoDir != "" && err != nil {
		return fmt.Errorf("%w: %w", ErrInvalidRepoDir, err)
	}
	for _, pattern := range o.Include {
		if !doublestar.ValidatePattern(filepath.ToSlash(pattern)) {
			return fmt.Errorf("%w %q: %w", ErrInvalidInclude, pattern, doublestar.ErrBadPattern)
		}
	}
	return nil
}

// The subdirectories of the staging directory. Only the first two contain files that are uploaded.
const (
	copiesDir    = "copies"
	metadataDir  = "metadata"
	convertedDir = "converted"
	rowsDir      = "rows"
	downloadsDir = "downloads"
)

// buildStagingPath returns the local path of the slash-separated name in a subdirectory of the
// staging directory.
func (p *Plan) buildStagingPath(dir, name string) string {
	return filepath.Join(p.stagingDir.Path, dir, filepath.FromSlash(name))
}

func (p *Plan) reportProgress(stage Stage, done, total int) {
	if p.options.OnProgress != nil {
		p.options.OnProgress(stage, int64(done), int64(total))
	}
}

// buildReadOptions returns the options for reading paths as traces.
func (p *Plan) buildReadOptions(paths ...string) corpus.Options {
	s := p.options.Scrub
	return corpus.Options{Paths: paths, Limits: s.Limits, MaxUnpacked: s.MaxUnpacked, Jobs: s.Jobs}
}

// findByPathOrArchive returns the entry for path or, for an archive member, for the archive that
// contains it. It returns nil if there is none.
func findByPathOrArchive[T any](byPath map[string]*T, path string) *T {
	for byPath[path] == nil {
		i := strings.LastIndex(path, archive.MemberSeparator+string(filepath.Separator))
		if i < 0 {
			return nil
		}
		path = path[:i]
	}
	return byPath[path]
}
