package publish

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/scrub"
)

// A shardPart is a local file of rows that lack the "file" column.
type shardPart struct {
	repoPath  string // the value of the "file" column
	localPath string
}

const fileColumnPrefix = `{"file":`

// writeShards stages each updated shard, with its retained rows first.
func (p *Plan) writeShards(ctx context.Context, updates shardUpdates) error {
	for _, number := range slices.Sorted(maps.Keys(updates)) {
		repoPath := formatShardPath(p.options.RepoDir, number)
		parts, err := p.rescrubRetainedRows(ctx, repoPath, updates[number].retainedFiles)
		if err != nil {
			return fmt.Errorf("%s: %w", repoPath, err)
		}
		for _, c := range updates[number].newCopies {
			for _, rows := range c.rowFiles {
				parts = append(parts, shardPart{c.RepoPath(), rows})
			}
		}
		if err := p.addMetadataFile(repoPath, func(w io.Writer) error { return writeShard(ctx, w, parts) }); err != nil {
			return err
		}
	}
	return nil
}

// rescrubRetainedRows returns the rows of retainedFiles in the published shard at repoPath,
// scrubbed with all values that are known now.
func (p *Plan) rescrubRetainedRows(ctx context.Context, repoPath string, retainedFiles map[string]bool) ([]shardPart, error) {
	if len(retainedFiles) == 0 {
		return nil, nil
	}
	published, err := p.downloadFile(ctx, repoPath)
	if err != nil {
		return nil, err
	}
	parts, err := p.readShard(published, retainedFiles)
	if err != nil {
		return nil, err
	}
	files := make([]scrub.File, len(parts))
	for i, part := range parts {
		files[i] = scrub.File{Path: part.localPath, Name: fmt.Sprint(i)}
	}
	options := p.buildRescanOptions()
	options.Out = p.buildStagingPath(rowsDir, repoPath)
	report, err := scrub.Run(ctx, files, options)
	if err != nil {
		return nil, err
	}
	for i, result := range report.Files {
		if result.Err != nil {
			return nil, result.Err
		}
		parts[i].localPath = filepath.Join(options.Out, result.Name)
	}
	return parts, nil
}

// readShard splits the rows of retainedFiles in a compressed shard into local files, without their
// "file" column.
func (p *Plan) readShard(shard string, retainedFiles map[string]bool) (parts []shardPart, err error) {
	compressed, err := os.Open(shard)
	if err != nil {
		return nil, err
	}
	defer compressed.Close() // read-only
	text, err := gzip.NewReader(compressed)
	if err != nil {
		return nil, err
	}
	out := &rowFile{}
	for rows := rawjson.NewReader(text, 0, p.options.Scrub.Limits); out.err == nil; {
		row, err := rows.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		file := row.Value.Get("file")
		rest, hasFileColumn := strings.CutPrefix(row.Text, fileColumnPrefix+file.Raw()+",")
		if !hasFileColumn || !retainedFiles[file.Str()] {
			continue
		}
		if len(parts) == 0 || parts[len(parts)-1].repoPath != file.Str() {
			out.flushBuffer()
			if out.err != nil {
				break
			}
			out = p.newRowFile()
			parts = append(parts, shardPart{strings.Clone(file.Str()), out.path})
		}
		out.buffer.WriteString("{" + rest)
		out.endLine()
	}
	out.flushBuffer()
	return parts, out.err
}

// writeShard compresses parts to w. The same rows give the same bytes, so an unchanged shard is not
// uploaded again.
func writeShard(ctx context.Context, w io.Writer, parts []shardPart) error {
	compressor, rows := gzip.NewWriter(w), bufio.NewReaderSize(nil, 256<<10)
	for _, part := range parts {
		if err := cmp.Or(ctx.Err(), part.copyTo(compressor, rows)); err != nil {
			return err
		}
	}
	return compressor.Close()
}

// copyTo writes the part's rows to w with the "file" column added. It reuses rows as its read
// buffer.
func (p shardPart) copyTo(w io.Writer, rows *bufio.Reader) error {
	name, err := json.Marshal(p.repoPath)
	if err != nil {
		return err
	}
	file, err := os.Open(p.localPath)
	if err != nil {
		return err
	}
	defer file.Close() // read-only
	rowPrefix := fmt.Appendf(nil, "%s%s,", fileColumnPrefix, name)
	rows.Reset(file)
	for atRowStart := true; err == nil; {
		text, readErr := rows.ReadSlice('\n')
		if atRowStart && len(text) > 0 {
			_, _ = w.Write(rowPrefix) // the next Write repeats any error
			text = text[len("{"):]
		}
		if _, err = w.Write(text); err == nil && !errors.Is(readErr, bufio.ErrBufferFull) {
			err = readErr
		}
		atRowStart = readErr == nil
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
