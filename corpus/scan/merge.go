package scan

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/corpus/harbor"
	"github.com/tracegate/tracegate/corpus/scan/brief"
)

// Shard is the data that the report of a shard stores for [Merge].
type Shard struct {
	corpus.Shard
	IsJobScan bool             `json:"of_jobs,omitzero"` // every argument is a job directory, so the default text view is the brief
	Records   []*harbor.Record `json:"records,omitempty"`
}

// RowShardInfo is the data that a row of a shard's report stores for [Merge].
type RowShardInfo struct {
	GroupNumber int      `json:"turn"`             // from corpus.Input; it orders the rows of all shards
	LinkedPaths []string `json:"covers,omitempty"` // the files that were read as part of the row's
}

// ErrShardMismatch reports that the reports are not exactly the shards of one scan.
var ErrShardMismatch = errors.New("the reports are not the shards of one scan")

// Merge adds the rows of reports to builder, and does not close it. The shards of a scan give the
// report of the unsharded scan. Other reports are concatenated, and keep the briefs that they have
// unless builder.Categories selects fewer categories than theirs.
func Merge(reports []*StoredReport, builder *ReportBuilder) error {
	isSharded := slices.ContainsFunc(reports, func(report *StoredReport) bool { return report.Shard != nil })
	if isSharded {
		if err := validateShards(reports); err != nil {
			return err
		}
	}
	categories, err := selectMergeCategories(reports, builder.Categories)
	if err != nil {
		return err
	}
	var rows []*Input
	var briefs []*brief.Brief
	builder.Checks, builder.Categories = map[string]Check{}, categories
	for _, report := range reports {
		rows = append(rows, report.Inputs...)
		if slices.Equal(NewCategories(report.Categories), categories) {
			briefs = append(briefs, report.Jobs...)
		}
		for id, check := range report.Checks {
			builder.addCheck(id, check)
		}
		builder.Coverage.Skipped += report.Coverage.Skipped
	}
	if isSharded {
		addShardRecords(builder, reports)
		var skippedFileCount int
		rows, skippedFileCount = mergeShardRows(rows)
		builder.Coverage.Skipped += skippedFileCount
	} else {
		// The briefs cannot be rebuilt, because only shards store the trials' records.
		builder.BriefOptions, builder.Jobs = nil, slices.DeleteFunc(briefs, func(b *brief.Brief) bool { return b == nil })
	}
	for _, row := range rows {
		if err := builder.addRow(row); err != nil {
			return err
		}
	}
	return nil
}

// validateShards returns an error that wraps ErrShardMismatch unless reports has each shard of one
// scan exactly once.
func validateShards(reports []*StoredReport) error {
	first, seenIndexes := reports[0], map[int]bool{}
	for i, report := range reports {
		switch shard := report.Shard; {
		case shard == nil || slices.ContainsFunc(report.Inputs, func(row *Input) bool { return row.ShardInfo == nil }):
			return fmt.Errorf("%w: report %d of %d is from an unsharded scan", ErrShardMismatch, i+1, len(reports))
		case shard.Count != first.Shard.Count || shard.Index < 1 || shard.Index > shard.Count:
			return fmt.Errorf("%w: shard %v is incompatible with shard %v", ErrShardMismatch, shard.Shard, first.Shard.Shard)
		case report.ScannerVersion != first.ScannerVersion:
			return fmt.Errorf("%w: reports 1 and %d have a different scanner_version", ErrShardMismatch, i+1)
		case seenIndexes[shard.Index]:
			return fmt.Errorf("%w: shard %v is given twice", ErrShardMismatch, shard.Shard)
		}
		seenIndexes[report.Shard.Index] = true
	}
	const maxListedShards = 8
	var missing []string
	for index := 1; index <= first.Shard.Count && len(missing) < maxListedShards; index++ {
		if !seenIndexes[index] {
			missing = append(missing, corpus.Shard{Index: index, Count: first.Shard.Count}.String())
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("%w: missing %s", ErrShardMismatch, strings.Join(missing, ", "))
	}
	return nil
}

func addShardRecords(builder *ReportBuilder, reports []*StoredReport) {
	for _, report := range reports {
		for _, record := range report.Shard.Records {
			if record != nil {
				builder.addRecord(record)
			}
		}
	}
}

// mergeShardRows sorts rows into the order of the corpus. It drops the rows of each subagent log or
// continuation that was scanned separately because its parent was in another shard, and returns the
// number of those files.
func mergeShardRows(rows []*Input) (merged []*Input, skippedFileCount int) {
	slices.SortStableFunc(rows, func(a, b *Input) int { return cmp.Compare(a.ShardInfo.GroupNumber, b.ShardInfo.GroupNumber) })
	isLinked := map[string]bool{}
	for _, row := range rows {
		if !isLinked[filepath.Clean(row.Path)] {
			for _, path := range row.ShardInfo.LinkedPaths {
				isLinked[path] = true
			}
		}
	}
	for i, row := range rows {
		row.ShardInfo = nil
		switch {
		case !isLinked[filepath.Clean(row.Path)]:
			merged = append(merged, row)
		case i == 0 || rows[i-1].Path != row.Path:
			skippedFileCount++
		}
	}
	return merged, skippedFileCount
}
