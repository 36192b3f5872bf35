package publish

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/tracegate/tracegate/atif/logs"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/hub"
	"github.com/tracegate/tracegate/scrub"
)

// The reasons for which a file is not published, in addition to those of package scrub.
const (
	NotATrace    scrub.OmitReason = "not a trace"
	MixedArchive scrub.OmitReason = "archive that holds more than traces"
	InvalidPath  scrub.OmitReason = "path that the Hub refuses"
	ReservedName scrub.OmitReason = "name that the dataset's own files use"
	Flagged      scrub.OmitReason = "flagged"
	Converted    scrub.OmitReason = "converted to ATIF"
)

// A candidate is an input file and its detected content.
type candidate struct {
	scrub.File
	format             string // empty if it contains no trace
	hasNonTraceContent bool   // it is, or contains, a file that is neither a trace nor a companion file
}

// omitFile omits the file from the upload. Pass 1 still scans it, so a secret in a .env is masked
// in the traces.
func (c *candidate) omitFile(reason scrub.OmitReason) { c.OmitReason, c.ScanOnly = reason, true }

// markFailed is omitFile for a file that cannot be read as a trace.
func (c *candidate) markFailed(err error) { c.Err, c.ScanOnly = err, true }

type candidateSet struct {
	all    []*candidate
	byPath map[string]*candidate
}

// filterPaths returns the paths of the candidates that have a copy and satisfy predicate.
func (candidates candidateSet) filterPaths(predicate func(*candidate) bool) (paths []string) {
	for _, c := range candidates.all {
		if c.HasCopy() && predicate(c) {
			paths = append(paths, c.Path)
		}
	}
	return paths
}

func (candidates candidateSet) listTracePaths() []string {
	return candidates.filterPaths(func(c *candidate) bool { return c.format != "" })
}

// selectFiles decides by content which files are published. It returns a candidate for every input,
// followed by any converted traces.
func (p *Plan) selectFiles(ctx context.Context, files []scrub.File) ([]*candidate, error) {
	candidates := candidateSet{byPath: map[string]*candidate{}}
	for _, file := range files {
		// A mistyped argument must not publish only some of the intended files.
		isMissingArgument := errors.Is(file.Err, corpus.ErrNotFound) && file.InputDir == ""
		if isMissingArgument || errors.Is(file.Err, corpus.ErrNoMatch) {
			return nil, fmt.Errorf("%s: %w", p.options.Scrub.Masker.Mask(file.Path), file.Err)
		}
		file.Path = filepath.Clean(file.Path)
		c := &candidate{File: file}
		if c.HasCopy() && hub.ValidatePath(c.Name) != nil {
			c.omitFile(InvalidPath)
		}
		candidates.all, candidates.byPath[c.Path] = append(candidates.all, c), c
	}
	if err := p.detectFormats(ctx, candidates); err != nil {
		return nil, err
	}
	if !p.options.Scrub.DropMedia && !p.options.ToATIF { // a converted trace refers to no media
		includeReferencedMedia(candidates)
	}
	for _, c := range candidates.all {
		if reason := p.findOmitReason(c); c.HasCopy() && reason != "" {
			c.omitFile(reason)
		}
	}
	if err := p.omitFlagged(ctx, candidates); err != nil || !p.options.ToATIF {
		return candidates.all, err
	}
	converted, err := p.convertToATIF(ctx, candidates)
	return append(candidates.all, converted...), err
}

// findOmitReason returns why c must not be published, or "".
func (p *Plan) findOmitReason(c *candidate) scrub.OmitReason {
	switch {
	case p.isReservedName(c.Name):
		return ReservedName
	case !c.hasNonTraceContent, p.matchesInclude(c), p.options.ToATIF && c.format != "":
		return ""
	case c.format != "":
		return MixedArchive
	case hasMediaExtension(c.Name) && p.options.Scrub.DropMedia:
		return scrub.DroppedMedia
	}
	return NotATrace
}

// isReservedName reports whether a file with this name would collide with the card, a manifest or
// the events table.
func (p *Plan) isReservedName(name string) bool {
	_, hasCard := p.published[cardPath]
	replacesCard := hasCard && path.Join(p.options.RepoDir, name) == cardPath
	return replacesCard || path.Base(name) == manifestName || path.Base(path.Dir(name)) == eventsDirName
}

// detectFormats reads every candidate and every archive member, and sets the candidates' format and
// hasNonTraceContent.
func (p *Plan) detectFormats(ctx context.Context, candidates candidateSet) error {
	paths, done := candidates.filterPaths(func(*candidate) bool { return true }), 0
	return corpus.ReadSources(ctx, p.buildReadOptions(paths...), detectFormat, func(file corpus.File[string]) error {
		done++
		p.reportProgress(Selecting, done, len(paths))
		c := findByPathOrArchive(candidates.byPath, file.Path)
		switch {
		case c == nil:
			return fmt.Errorf("%s was created while the inputs were being read", p.options.Scrub.Masker.Mask(file.Path))
		case corpus.Selection{Exclude: p.options.Exclude}.Excludes(file.Path):
			c.hasNonTraceContent = true
		case len(file.Results) > 0:
			c.format = cmp.Or(c.format, file.Results[0])
		case isCompanionFile(file.Path):
		case file.Err == nil || errors.Is(file.Err, logs.ErrEmpty) || p.matchesInclude(c):
			c.hasNonTraceContent = true
		default:
			c.markFailed(file.Err)
		}
		return nil
	})
}

// detectFormat returns the trace format of src. It returns "" and no error for the result of a
// Harbor trial or job.
func detectFormat(in corpus.Input, src logs.Source) (string, error) {
	if filepath.Base(in.Path) != "result.json" {
		return logs.DetectFormat(src)
	}
	var head bytes.Buffer
	record, _ := rawjson.NewReader(logs.NewUTF8Reader(io.TeeReader(src.Text, &head)), src.Size, src.Limits).Next()
	if record.Value.First("trial_name", "task_name", "n_total_trials").Exists() {
		return "", nil
	}
	src.Text = io.MultiReader(&head, src.Text)
	return logs.DetectFormat(src)
}

// isCompanionFile reports whether file is, by its name, a Harbor reward or part of an ATIF v2
// trace.
func isCompanionFile(file string) bool {
	const pattern = "**/{verifier/reward.txt,verifier/reward.json,atif-e.jsonl,blobs/sha256/??/*}"
	return doublestar.MatchUnvalidated(pattern, normalizePath(file))
}

func normalizePath(name string) string {
	return strings.Trim(filepath.ToSlash(filepath.Clean(name)), "/")
}

// matchesInclude reports whether a glob in Options.Include matches c. A hidden file matches only a
// glob that contains its leading dot, and a glob never matches by a directory above the input.
func (p *Plan) matchesInclude(c *candidate) bool {
	return slices.ContainsFunc(p.options.Include, func(pattern string) bool {
		matches := corpus.MatchesAtAnyDepth(pattern, c.Name) || corpus.MatchesOnDisk(pattern, c.Path)
		return matches && (!isHidden(c.Name) || isHidden(path.Clean("/"+normalizePath(pattern))))
	})
}

func isHidden(name string) bool { return strings.Contains("/"+name, "/.") }
