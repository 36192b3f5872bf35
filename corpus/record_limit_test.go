package corpus_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/corpus/archive"
	"github.com/tracegate/tracegate/corpus/internal/corpustest"
)

// Each document is larger than the size at which recordlimit reads ahead, and the limit is the
// document's length or one byte less.
func TestRecordLimit_RejectsExactlyTheOversizedDocument(t *testing.T) {
	const size = 24 << 20
	row := `{"a":"` + strings.Repeat("x", 1000) + `"}`
	for _, tc := range []struct{ name, document string }{
		{"one line", corpustest.MakeATIF("long", `"notes":"`+strings.Repeat("x", size)+`"`)},
		{"one item per line", corpustest.MakeATIF("long", "\"rows\": [\r\n"+strings.Repeat(row+",\r\n", size/len(row))+"{}\r\n]\r\n")},
	} {
		text := corpustest.MakeATIF("first") + "\n " + tc.document + " \n" + corpustest.MakeATIF("last") + "\n"
		corpustest.Files{"file", text, "zstd", corpustest.Compress(t, archive.FormatZstd, text)}.WriteAndChdir(t)
		for _, path := range []string{"file", "zstd", corpus.Stdin} {
			t.Run(tc.name+"/"+path, func(t *testing.T) {
				readWithLimit := func(limit int) string {
					options := corpustest.SelectPaths(path)
					options.Stdin, options.Limits.Bytes = strings.NewReader(text), int64(limit)
					return strings.Join(corpustest.ReadSummaries(t, options), "")
				}
				// The JSON reader counts the whitespace before an incomplete document.
				if got, want := readWithLimit(len(tc.document)+len("\n ")), path+" first long last"; got != want {
					t.Errorf("within the limit: got %q, want %q", got, want)
				}
				// Only recordlimit appends the limit to this error.
				if got, want := readWithLimit(len(tc.document)-1), path+" first error: "+rawjson.ErrTooLarge.Error()+" of "; !strings.HasPrefix(got, want) {
					t.Errorf("over the limit: got %q, want the prefix %q", got, want)
				}
			})
		}
	}
}

func TestRecordLimit_RejectsAStreamWithoutBufferingIt(t *testing.T) {
	documentPrefix, _, _ := strings.Cut(corpustest.MakeATIF("@"), "@")
	for _, tc := range []struct{ name, prefix, filler string }{{"string", documentPrefix, "x"}, {"whitespace", "", "\n"}} {
		t.Run(tc.name, func(t *testing.T) {
			options := corpustest.SelectPaths(corpus.Stdin)
			options.Limits.Bytes = 200 << 20
			options.Stdin = strings.NewReader(corpustest.Compress(t, archive.FormatZstd, tc.prefix) + strings.Repeat(corpustest.Compress(t, archive.FormatZstd, strings.Repeat(tc.filler, 1<<20)), 201))
			want := "- error: " + rawjson.ErrTooLarge.Error() + " of 200 MiB"
			if allocatedBytes := corpustest.MeasureAllocatedBytes(func() { corpustest.AssertSummaries(t, options, want) }); allocatedBytes > 150<<20 {
				t.Errorf("allocated %d bytes, want at most 150 MiB", allocatedBytes)
			}
		})
	}
}

func TestRecordLimit_WorksWithoutATempDir(t *testing.T) {
	t.Setenv("TMPDIR", filepath.Join(t.TempDir(), "missing"))
	options := corpustest.SelectPaths(corpus.Stdin)
	options.Stdin = strings.NewReader(corpustest.MakeATIF("long", `"notes":"`+strings.Repeat("x", 20<<20)+`"`))
	corpustest.AssertSummaries(t, options, "- long")
}
