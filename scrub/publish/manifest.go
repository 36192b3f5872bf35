package publish

import (
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/corpus/atomicfile"
)

const (
	manifestName    = "tracegate-manifest.json"
	manifestVersion = 1
)

// A manifest lists the files that all runs have published to one directory.
type manifest struct {
	SchemaVersion int     `json:"schema_version"`
	ToolVersion   string  `json:"tool_version"`
	Files         []Entry `json:"files"`
}

// An Entry describes a published file.
type Entry struct {
	Path       string         `json:"path"` // relative to the manifest's directory
	Size       int64          `json:"size"`
	SHA256     string         `json:"sha256"`
	Format     string         `json:"format,omitzero"`      // empty if it is not a trace
	Traces     int            `json:"traces,omitzero"`      // not counting one that another file covers
	Redactions map[string]int `json:"redactions,omitempty"` // by kind
	Viewer     string         `json:"viewer,omitzero"`      // "session" or "stub" if the Hub's trace viewer can read it
	Events     EventsLocation `json:"events,omitzero"`
}

// EventsLocation locates a file's rows in the events table.
type EventsLocation struct {
	Shard int    `json:"shard"` // from 1
	Size  int64  `json:"size"`
	Hash  string `json:"hash"`
}

func readManifest(file string) (m manifest, err error) {
	stored, err := os.ReadFile(file)
	switch {
	case err != nil:
		return m, err
	case json.Unmarshal(stored, &m) != nil || m.SchemaVersion == 0 || slices.ContainsFunc(m.Files, hasInvalidPath):
		return m, fmt.Errorf("invalid manifest; restore it from the dataset's history, or delete it and %s/", eventsDirName)
	case m.SchemaVersion > manifestVersion:
		return m, fmt.Errorf("schema_version %d is from a newer tracegate; this one reads up to %d, so upgrade it", m.SchemaVersion, manifestVersion)
	}
	return m, nil
}

func hasInvalidPath(e Entry) bool { return !fs.ValidPath(e.Path) }

// writeMetadataFiles stages the changed shards of the events table, the manifest and the card.
func (p *Plan) writeMetadataFiles(ctx context.Context, updates shardUpdates, untouched []Entry) error {
	if err := p.writeShards(ctx, updates); err != nil {
		return err
	}
	m := manifest{manifestVersion, p.options.Version, untouched}
	for _, c := range p.Copies {
		m.Files = append(m.Files, c.Entry)
	}
	slices.SortFunc(m.Files, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	p.manifests[p.options.RepoDir] = m
	err := p.addMetadataFile(path.Join(p.options.RepoDir, manifestName), func(w io.Writer) error {
		return json.MarshalEncode(jsontext.NewEncoder(w, jsontext.WithIndent(" ")), m, json.Deterministic(true))
	})
	if err != nil {
		return err
	}
	return p.addCard(ctx)
}

// readPublishedEntries returns the published manifest of the target directory by path, and the
// entries that this run does not replace.
func (p *Plan) readPublishedEntries() (byPath map[string]Entry, untouched []Entry) {
	byPath = map[string]Entry{}
	for _, entry := range p.manifests[p.options.RepoDir].Files {
		if _, hasShard := p.published[formatShardPath(p.options.RepoDir, entry.Events.Shard)]; !hasShard {
			entry.Events = EventsLocation{}
		}
		byPath[entry.Path] = entry
	}
	remaining := maps.Clone(byPath)
	for _, c := range p.Copies {
		delete(remaining, c.Path)
	}
	for _, exposure := range p.Exposures {
		delete(remaining, strings.TrimPrefix(exposure.oldPath, p.options.RepoDir+"/"))
	}
	for name, entry := range remaining {
		if _, isPublished := p.published[path.Join(p.options.RepoDir, name)]; isPublished {
			untouched = append(untouched, entry)
		}
	}
	return byPath, untouched
}

// addMetadataFile stages a generated file and adds it to the uploads.
func (p *Plan) addMetadataFile(repoPath string, write func(io.Writer) error) error {
	source := p.buildStagingPath(metadataDir, repoPath)
	if err := atomicfile.Write(source, 0o600, write); err != nil {
		return err
	}
	upload, err := p.newUpload(repoPath, source)
	p.metadataUploads = append(p.metadataUploads, upload)
	return err
}
