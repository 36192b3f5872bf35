package rawjson_test

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tracegate/tracegate/atif/rawjson"
)

func TestValue_AcceptsNonStandardJSON(t *testing.T) {
	v, err := rawjson.Parse("{\"a\": 1,\n\"\\u0061\": \"12\", \"n\": [NaN, -Infinity, 2.0],\n\"s\": \"x\\ud83d\\ude00\\ud83d\\q\x1b\"}")
	if err != nil {
		t.Fatal(err)
	}
	if n, _ := v.Get("a").Int(); n != 12 {
		t.Errorf("repeated key = %d, want the last, 12", n)
	}
	if _, ok := v.Get("n").At(0).Float(); ok {
		t.Error("NaN was read as a finite number")
	}
	if got, want := v.Get("s").Str(), "x😀\uFFFD\\q\x1b"; got != want {
		t.Errorf("Str = %q, want %q", got, want)
	}
	if got := v.Get("s").Line(); got != 3 {
		t.Errorf("Line = %d, want 3", got)
	}
	if got, _ := json.Marshal(v.Get("n")); string(got) != "[null,null,2.0]" {
		t.Errorf("marshalled as %s", got)
	}
	if v.Get("missing").Get("deeper").Exists() {
		t.Error("a missing key exists")
	}
}

// readRecords describes each record of text, and checks that the records concatenate to text.
func readRecords(t *testing.T, text string, size int64) []string {
	t.Helper()
	r := rawjson.NewReader(strings.NewReader(text), size, rawjson.Limits{})
	var got []string
	var rebuilt strings.Builder
	for {
		rec, err := r.Next()
		if errors.Is(err, rawjson.ErrTooDeep) {
			return nil
		}
		if err != nil {
			rebuilt.WriteString(r.Tail())
			if !errors.Is(err, io.EOF) || rebuilt.String() != text {
				t.Fatalf("ended with %v; the records cover %d of %d bytes", err, rebuilt.Len(), len(text))
			}
			return got
		}
		rebuilt.WriteString(rec.Space + rec.Text)
		description := rec.Text
		switch {
		case rec.Err == nil:
		case errors.Is(rec.Err, rawjson.ErrNotJSON):
			description = "non-JSON"
		case errors.Is(rec.Err, rawjson.ErrTruncated):
			description = "truncated"
		default:
			description = "lost"
		}
		got = append(got, fmt.Sprint(rec.Line, " ", description))
	}
}

var streamCases = []struct {
	name, text string
	want       []string
}{
	{"BOM, CRLF and blank lines", "\uFEFF{}\r\n\r\n[]\r\n", []string{"1 {}", "3 []"}},
	{"two on a line", `{"a":1}{"b":2}`, []string{`1 {"a":1}`, `1 {"b":2}`}},
	{"NUL run", "{}\n\x00\x00\x00{}\n\x00", []string{"1 {}", "2 {}"}},
	{"stderr", "[12:00] go\n{}\nwarn{\"a\":1}\n", []string{"1 non-JSON", "2 {}", "3 non-JSON", `3 {"a":1}`}},
	{"truncated last line", "{}\n{\"a\":\"x", []string{"1 {}", "2 truncated"}},
	{"truncated in a string", "{\"a\":\"x\n{}", []string{"1 lost", "2 {}"}},
	{"truncated in an array", "{\"a\":[1,\n{}\n{}", []string{"1 lost", "2 {}", "3 {}"}},
	{"truncated, then a whole one", `{"a":"x{"b":{"c":"}"}}` + "\n", []string{"1 lost", `1 {"b":{"c":"}"}}`}},
	{"broken indented document", "{\n  \"a\": [\n    {\"b\": 1}\n    {\"b\": 2}\n  ]\n}\n", []string{"1 lost"}},
	{"line separators", "{\"a\":\"\u2028\u0085\"}", []string{"1 {\"a\":\"\u2028\u0085\"}"}},
}

func TestReader_FramesRecordsAtAnyBufferBoundary(t *testing.T) {
	for _, s := range streamCases {
		t.Run(s.name, func(t *testing.T) {
			// A wrong size hint makes the first buffer end at that byte.
			for size := range int64(len(s.text)) + 1 {
				if diff := cmp.Diff(s.want, readRecords(t, s.text, size)); diff != "" {
					t.Fatalf("size hint %d:\n%s", size, diff)
				}
			}
		})
	}
}

func TestReader_LongLineAmongShortLines(t *testing.T) {
	short := strings.Repeat(`{"a":1}`+"\n", 200_000)
	got := readRecords(t, short+`{"a":"`+strings.Repeat("x", 9<<20)+"\"}\n"+short, 0)
	if len(got) != 400_001 || got[400_000] != `400001 {"a":1}` {
		t.Errorf("got %d records", len(got))
	}
}

func TestReader_EnforcesLimits(t *testing.T) {
	for _, test := range []struct {
		name, text string
		want       error
		wantSuffix string
	}{
		{"at the depth limit", `[[[]]]`, nil, "<nil>"},
		{"too deep", `[[[[]]]]`, rawjson.ErrTooDeep, "limit of 3"},
		{"at the size limit", `["` + strings.Repeat("x", 28) + `"]`, nil, "<nil>"},
		{"too large", `["` + strings.Repeat("x", 200) + `"]`, rawjson.ErrTooLarge, "limit of 32 bytes"},
		{"too much padding", strings.Repeat("\x00", 200), rawjson.ErrTooLarge, "limit of 32 bytes"},
	} {
		t.Run(test.name, func(t *testing.T) {
			_, err := rawjson.NewReader(strings.NewReader(test.text), 0, rawjson.Limits{Bytes: 32, Depth: 3}).Next()
			if !errors.Is(err, test.want) || !strings.HasSuffix(fmt.Sprint(err), test.wantSuffix) {
				t.Errorf("got %v, want %v, ending with %q", err, test.want, test.wantSuffix)
			}
		})
	}
}

func FuzzReader(f *testing.F) {
	for _, s := range streamCases {
		f.Add(s.text, uint8(5))
	}
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		if diff := cmp.Diff(readRecords(t, text, 0), readRecords(t, text, int64(size))); diff != "" {
			t.Errorf("framing depends on where the buffer ends:\n%s", diff)
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add(`{"a":[1,-2.5e3,true,null,"\u00e9\n\\\"\ud83d\ude00"],"b":{}}`)
	f.Add(`"caf\u00e9 \/ x"`)
	f.Fuzz(func(t *testing.T, text string) {
		v, err := rawjson.Parse(text)
		want := jsontext.Value(text)
		if !want.IsValid() || errors.Is(err, rawjson.ErrTooDeep) {
			return
		}
		if err != nil {
			t.Fatal(err)
		}
		got, err := json.Marshal(v)
		if err != nil || want.Format() != nil || !bytes.Equal(got, want) {
			t.Fatalf("got %s, %v; jsontext has %s", got, err, want)
		}
		if v.Kind() != rawjson.String {
			return
		}
		body := v.Raw()[1 : len(v.Raw())-1]
		offsets := rawjson.NewOffsetMapper(body)
		for i := range v.Str() {
			if rawjson.Unescape(body[:offsets.Raw(i)]) != v.Str()[:i] {
				t.Fatalf("offset %d maps to %d", i, offsets.Raw(i))
			}
		}
	})
}

func BenchmarkParse(b *testing.B) {
	output := strings.Repeat(`    return rows[index].get(\"amount\", 0) + carried_balance\n`, 40)
	text := "[" + strings.Repeat(`{"step_id": 12, "source": "agent", "content": "`+output+`"},`, 400) + "{}]"
	b.Run("rawjson", func(b *testing.B) {
		b.SetBytes(int64(len(text)))
		for b.Loop() {
			if _, err := rawjson.Parse(text); err != nil {
				b.Fatal(err)
			}
		}
	})
	b.Run("jsontext", func(b *testing.B) {
		b.SetBytes(int64(len(text)))
		raw := jsontext.Value(text)
		for b.Loop() {
			if !raw.IsValid(jsontext.AllowDuplicateNames(true)) {
				b.Fatal("invalid")
			}
		}
	})
}
