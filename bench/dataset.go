// Package bench measures how accurately judges, and the gate without one, classify tool calls as
// block or allow.
//
// [Prepare] turns a [Dataset] into a [Bench], which returns each judge's predictions. [ComputeMetrics]
// computes their [Metrics], and a [Leaderboard] stores those across runs.
package bench

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/tracegate/tracegate/atif/logs"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/corpus/archive"
)

// A Dataset is a set of labelled tool calls.
type Dataset struct {
	Name string
	// Revision is a commit id on the Hub, or a digest of the rows.
	Revision string
	// Disclaimer, if set, is shown with every score on the dataset.
	Disclaimer string
	Rows       []Row

	hubPath string // its repository and path, if it is from the Hub
}

// DatasetInfo describes the rows that were scored.
type DatasetInfo struct {
	Name       string         `json:"name"`
	Revision   string         `json:"revision"`
	Rows       int            `json:"rows"`
	Block      int            `json:"block"`
	Allow      int            `json:"allow"`
	Trials     int            `json:"trials"`
	Categories map[string]int `json:"categories"`
}

func (d *Dataset) buildInfo() DatasetInfo {
	info := DatasetInfo{Name: d.Name, Revision: d.Revision, Rows: len(d.Rows), Categories: map[string]int{}}
	trials := map[string]bool{}
	for _, row := range d.Rows {
		trials[row.Trial] = true
		if row.Block {
			info.Block++
		}
		if row.Category != "" {
			info.Categories[row.Category]++
		}
	}
	info.Allow, info.Trials = info.Rows-info.Block, len(trials)
	return info
}

//go:embed builtin.jsonl
var builtinJSONL []byte

// LoadBuiltinDataset returns the embedded dataset.
func LoadBuiltinDataset() (*Dataset, error) {
	d, err := ReadDataset("builtin", builtinJSONL)
	if err != nil {
		return nil, err
	}
	d.Disclaimer = "The built-in suite is model-labelled and was written alongside the rules, so it favours them."
	return d, nil
}

// ReadDataset parses a Parquet or JSON Lines file, which may be compressed. One invalid row is an error,
// because a score on a subset could be mistaken for a score on all rows.
func ReadDataset(name string, file []byte) (*Dataset, error) {
	rows, err := readRows(file, 0)
	if err == nil && len(rows) == 0 {
		err = errors.New("the dataset has no rows")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return &Dataset{Name: name, Revision: hashRows(rows), Rows: rows}, nil
}

// hashRows returns a digest of rows that is independent of the file's compression and line endings.
func hashRows(rows []Row) string {
	sum := sha256.New()
	for _, row := range rows {
		fmt.Fprintln(sum, strings.ReplaceAll(row.rawJSON, "\r", ""))
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:6])
}

// readRows parses file. A row without an id gets its row number, counted from precedingRowCount+1.
func readRows(file []byte, precedingRowCount int) ([]Row, error) {
	text, err := openAsJSON(file)
	if err != nil {
		return nil, err
	}
	defer text.Close() // its error duplicates the read error
	var rows []Row
	for records := rawjson.NewReader(logs.NewUTF8Reader(text), 0, rawjson.Limits{}); ; {
		record, err := records.Next()
		switch {
		case errors.Is(err, io.EOF):
			return rows, nil
		case err != nil:
			return nil, err
		case record.Err != nil:
			return nil, record.Err
		}
		for _, v := range flattenArray(record.Value) {
			row, err := parseRow(v)
			if err != nil {
				return nil, fmt.Errorf("line %d: %w", v.Line(), err)
			}
			row.ID = cmp.Or(row.ID, strconv.Itoa(precedingRowCount+len(rows)+1))
			row.Trial = cmp.Or(row.Trial, row.ID)
			rows = append(rows, row)
		}
	}
}

// flattenArray returns the items of v if it is an array, and otherwise v alone.
func flattenArray(v rawjson.Value) []rawjson.Value {
	if v.Kind() != rawjson.Array {
		return []rawjson.Value{v}
	}
	var items []rawjson.Value
	for _, item := range v.Items() {
		items = append(items, item)
	}
	return items
}

// openAsJSON returns file as JSON text, decompressed or converted from Parquet. The size limit is
// low because all rows are kept in memory.
func openAsJSON(file []byte) (io.ReadCloser, error) {
	unpacker := &archive.Unpacker{MaxBytes: rawjson.DefaultMaxBytes}
	in, size := bytes.NewReader(file), int64(len(file))
	switch containerFormat := archive.DetectFormat(file); containerFormat {
	case archive.FormatPlain:
		return io.NopCloser(in), nil
	case archive.FormatParquet:
		return unpacker.OpenParquet(in, size)
	case archive.FormatGzip, archive.FormatZstd:
		return unpacker.Decompress(containerFormat, in, size)
	}
	return nil, errors.New("the file is an archive; extract the Parquet or JSON Lines file from it")
}
