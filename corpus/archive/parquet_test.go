package archive_test

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"

	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/corpus/archive"
	"github.com/tracegate/tracegate/corpus/internal/corpustest"
)

func encodeParquet[Row any](tb testing.TB, rows ...Row) string {
	var out bytes.Buffer
	corpustest.RequireNoError(tb, parquet.Write(&out, rows, parquet.MaxRowsPerRowGroup(2), parquet.Compression(&parquet.Snappy)))
	return out.String()
}

func readJSONLines(unpacker *archive.Unpacker, file string) (string, error) {
	rows, err := unpacker.OpenParquet(strings.NewReader(file), int64(len(file)))
	if err != nil {
		return "", err
	}
	text, err := io.ReadAll(rows)
	return string(text), errors.Join(err, rows.Close())
}

type (
	nestedRow struct {
		Turns  []nestedTurn    `parquet:"turns,list"`
		Scores map[int32]int64 `parquet:"scores"`
		Image  []byte          `parquet:"image"`
	}
	nestedTurn struct {
		Text *string   `parquet:"text,optional"`
		Old  []float64 `parquet:"old"`
	}
)

func encodeNestedRows(tb testing.TB) string {
	return encodeParquet(tb,
		nestedRow{Turns: []nestedTurn{{Text: new("a\n\"b\""), Old: []float64{1, 0.5}}, {}, {Old: []float64{2}}}, Scores: map[int32]int64{7: -1}},
		nestedRow{Image: []byte{0xff, 0}},
		nestedRow{Turns: []nestedTurn{{Text: new("")}}})
}

func TestParquet_EncodesRowsAsJSONLines(t *testing.T) {
	got, err := readJSONLines(&archive.Unpacker{}, encodeNestedRows(t))
	corpustest.RequireNoError(t, err)
	want := `{"turns":[{"text":"a\n\"b\"","old":[1,0.5]},{"old":[]},{"old":[2]}],"scores":{"7":-1},"image":""}
{"turns":[],"scores":{},"image":null}
{"turns":[{"text":"","old":[]}],"scores":{},"image":""}
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestParquet_EachRowIsATrace(t *testing.T) {
	type call struct {
		Name      string            `parquet:"function_name"`
		Arguments map[string]string `parquet:"arguments"`
	}
	type step struct {
		Source string `parquet:"source"`
		Calls  []call `parquet:"tool_calls,list"`
	}
	type row struct {
		Steps []step `parquet:"steps,list"`
	}
	newRow := func(command string) row {
		return row{[]step{{"agent", []call{{"sh", map[string]string{"command": command}}}}}}
	}
	dataset := encodeParquet(t, newRow("a"), newRow("b"), newRow("c"))
	corpustest.Files{"bad.parquet", dataset[:len(dataset)-1], "d.parquet", dataset, "d.zip", corpustest.Files{"d", dataset}.EncodeZip(t), "other.parquet", encodeNestedRows(t)}.WriteAndChdir(t)
	got := corpustest.ReadSummaries(t, corpustest.SelectPaths("."))
	if len(got) != 3 || !strings.HasPrefix(got[0], "bad.parquet error: the parquet data") || got[1] != "d.parquet a b c" || got[2] != "d.zip!/d a b c" {
		t.Errorf("got %q, want an error for bad.parquet and three traces in each dataset", got)
	}
}

func TestParquet_RejectsADictionaryBomb(t *testing.T) {
	type row struct {
		Texts []string `parquet:"texts,dict"`
	}
	large := strings.Repeat("x", 64<<10)
	file := encodeParquet(t, row{[]string{large, large, large, large}}, row{[]string{large, large, large, large}})
	if _, err := readJSONLines(&archive.Unpacker{MaxBytes: 300 << 10}, file); !errors.Is(err, archive.ErrSizeLimit) {
		t.Errorf("over the unpacked limit: %v", err)
	}
	if _, err := readJSONLines(&archive.Unpacker{MaxBufferedBytes: 128 << 10}, file); err == nil || !strings.Contains(err.Error(), "128 KiB") {
		t.Errorf("over the row limit: %v", err)
	}
}

func FuzzParquet_ValidJSON(f *testing.F) {
	f.Add(encodeNestedRows(f))
	f.Fuzz(func(t *testing.T, file string) {
		text, _ := readJSONLines(&archive.Unpacker{MaxBytes: 1 << 20}, file)
		for line := range strings.Lines(text) {
			if _, err := rawjson.Parse(line); err != nil {
				t.Errorf("%q: %v", line, err)
			}
		}
	})
}
