package scrub

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/atif/rawjson"
)

var fillerText = strings.Repeat("some ordinary words ", 200)

func TestRun_ResultIsIndependentOfJobs(t *testing.T) {
	var log strings.Builder
	lines := 0
	for ; log.Len() < 5*maxBatchBytes; lines++ {
		log.WriteString(formatRecord("cwd", "/home/mlopez", "text", fmt.Sprintf("%s mail m%d@corp.test", fillerText, lines%7)))
	}
	dir := writeTree(t, map[string]string{"a": log.String()})
	serial, serialReport := scrubPaths(t, Options{Jobs: 1, RecordOccurrences: true}, dir)
	concurrent, concurrentReport := scrubPaths(t, Options{Jobs: 4, RecordOccurrences: true}, dir)
	if serial["a"] != concurrent["a"] || !reflect.DeepEqual(serialReport, concurrentReport) {
		t.Error("four workers and one differ")
	}
	if got := concurrentReport.SumCounts().Redactions; got != 2*lines {
		t.Errorf("%d redactions in %d lines", got, lines)
	}
}

func TestRun_LateErrorLeavesNoCopy(t *testing.T) {
	log := strings.Repeat(formatRecord("text", fillerText), 4*maxBatchBytes/len(fillerText)) + strings.Repeat("[", 2*rawjson.DefaultMaxDepth)
	copies, report := scrubPaths(t, Options{Jobs: 4}, writeTree(t, map[string]string{"a": log}))
	if len(copies) > 0 || !errors.Is(report.Files[0].Err, rawjson.ErrTooDeep) {
		t.Errorf("%d copies, %v", len(copies), report.Files[0].Err)
	}
}

func TestRun_FindsSecretsAcrossChunks(t *testing.T) {
	var text strings.Builder
	const boundaryCount = 4
	for boundary := 1; boundary <= boundaryCount; boundary++ {
		// Each chunk ends at the space between a flag and its value.
		name := "x --password"
		text.WriteString(strings.Repeat("word ", chunkBytes)[:boundary*chunkBytes-text.Len()-len(name)] + name)
		fmt.Fprintf(&text, " %s ", expandTemplate(fmt.Sprintf("<a%d>", 10+boundary))+strings.Repeat("!", boundary))
	}
	copies, report := scrubFiles(t, Options{Jobs: 2}, map[string]string{"a": formatRecord("text", text.String())})
	if got := strings.Count(copies["a"], "--password [SECRET_"); got != boundaryCount || report.SumCounts().Redactions != boundaryCount {
		t.Errorf("%d of %d are masked, in %d redactions", got, boundaryCount, report.SumCounts().Redactions)
	}
}
