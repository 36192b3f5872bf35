package publish

import (
	"context"
	"path"
	"path/filepath"
	"strings"

	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/corpus/archive"
	"github.com/tracegate/tracegate/corpus/convert"
)

// convertToATIF omits the selected traces and returns their ATIF conversions, which are not yet
// scrubbed.
func (p *Plan) convertToATIF(ctx context.Context, candidates candidateSet) (converted []*candidate, err error) {
	options := p.buildReadOptions(candidates.listTracePaths()...)
	options.Exclude = p.options.Exclude
	err = convert.Run(ctx, options, p.buildStagingPath(convertedDir, ""), "", func(file corpus.File[convert.Output]) error {
		source := findByPathOrArchive(candidates.byPath, file.Path)
		if file.Err != nil {
			source.markFailed(file.Err)
		}
		dir := path.Dir(source.Name)
		if member, isMember := strings.CutPrefix(file.Path, source.Path+archive.MemberSeparator); isMember {
			archiveStem, _, _ := strings.Cut(path.Base(source.Name), ".")
			dir = path.Join(dir, archiveStem, path.Dir(filepath.ToSlash(member)))
		}
		for _, conversion := range file.Results {
			name := path.Join(dir, filepath.Base(conversion.Path))
			converted = append(converted, &candidate{Path: conversion.Path, Name: name, format: "atif"})
		}
		return nil
	})
	for _, c := range candidates.all {
		isTracePart := c.format != "" || isCompanionFile(c.Path) && filepath.Base(filepath.Dir(c.Path)) != "verifier"
		if c.HasCopy() && isTracePart {
			c.omitFile(Converted)
		}
	}
	return converted, err
}
