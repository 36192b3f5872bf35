package logs_test

import (
	"encoding/json/jsontext"
	"errors"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/tracegate/tracegate/atif/atiftest"
	"github.com/tracegate/tracegate/atif/logs"
	"github.com/tracegate/tracegate/atif/rawjson"
)

func replaceNewlines(replacement string) func(string) string {
	return func(text string) string { return strings.ReplaceAll(text, "\n", replacement) }
}

func encodeUTF16(order unicode.Endianness) func(string) string {
	return func(text string) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		return encoded
	}
}

func indentRecords(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		value := jsontext.Value(line)
		if value.Indent(jsontext.PreserveRawStrings(true)) == nil {
			out.WriteString(string(value) + "\n")
		}
	}
	return out.String()
}

// stripSpace removes the white space that indentation adds to arguments.
var stripSpace = strings.NewReplacer(" ", "", "\t", "", `\n`, "").Replace

func TestRead_IgnoresEncodingAndWhitespace(t *testing.T) {
	encodings := []struct {
		name   string
		encode func(string) string
	}{
		{"a byte order mark", func(text string) string { return "\uFEFF" + text }},
		{"a mark on each line", replaceNewlines("\n\uFEFF")},
		{"UTF-16 of PowerShell", encodeUTF16(unicode.LittleEndian)},
		{"big-endian UTF-16", encodeUTF16(unicode.BigEndian)},
		{"CRLF", replaceNewlines("\r\n")},
		{"blank lines", replaceNewlines("\n\n \t\n")},
		{"no last newline", strings.TrimSpace},
		{"records on one line", replaceNewlines("")},
		{"stderr between lines", replaceNewlines("\n[12:00:01] WARN retrying {2/5}\n")},
		{"stderr before records", func(text string) string { return "Loading...\n" + strings.ReplaceAll(text, "\n{", "\nwarning: slow {") }},
		{"indented", indentRecords},
		{"one array", func(text string) string { return "[" + strings.ReplaceAll(strings.TrimSpace(text), "\n", ",\n") + "]" }},
	}
	for _, f := range loadFixtures(t) {
		want, _, _ := transcribe(newSource(f.path, f.text))
		for _, encoding := range encodings {
			t.Run(f.name+"/"+encoding.name, func(t *testing.T) {
				src := newSource(f.path, encoding.encode(f.text))
				src.Text, src.Size = iotest.OneByteReader(src.Text), 0
				got, outcome, err := transcribe(src)
				if err != nil || len(outcome.CorruptRecords) > 0 || stripSpace(got) != stripSpace(want) {
					t.Errorf("%v, lost %v: %s", err, outcome.CorruptRecords, cmp.Diff(want, got))
				}
			})
		}
	}
}

func userRecord(text string) string { return `{"type":"user","message":{"content":"` + text + `"}}` }

func TestRead_RecoversFromCorruption(t *testing.T) {
	a, b, c := userRecord("a"), userRecord("b"), userRecord("c")
	nuls := strings.Repeat("\x00", 4096)
	for _, test := range []struct {
		name, text, want string
		lost             []int
		warningCount     int
	}{
		{name: "a lone surrogate", text: userRecord(`x\ud83d y\ud83d\ude00`), want: "x\uFFFD y😀:1"},
		{name: "invalid UTF-8", text: userRecord("x\xff\xc3y"), want: "x\xff\xc3y:1"},
		{name: "Unicode line breaks", text: userRecord("a\u2028b\u2029c\u0085d") + "\n" + b, want: "a\u2028b\u2029c\u0085d:1 b:2"},
		{name: "raw control characters", text: userRecord("a\x1b[0m\tb"), want: "a\x1b[0m\tb:1"},
		{name: "NaN", text: `{"reward":NaN,"p":[-Infinity],` + a[1:], want: "a:1"},
		{name: "two records on a line", text: a + b + "\n" + c, want: "a:1 b:1 c:2"},
		{name: "NULs between records", text: a + "\n" + nuls + b + "\n" + c, want: "a:1 gap:2 b:2 c:3", lost: []int{2}},
		{name: "NULs at the end", text: a + "\n" + nuls, want: "a:1 gap:2", lost: []int{2}},
		{name: "NULs after a truncated record", text: a + "\n" + b[:30] + nuls + c + "\n", want: "a:1 gap:2 c:2", lost: []int{2}},
		{name: "a truncated record, then a complete one", text: a + "\n" + b[:38] + c + "\n", want: "a:1 gap:2 c:2", lost: []int{2}},
		{name: "a truncated first line", text: a[:20] + "\n" + b + "\n", want: "gap:1 b:2", lost: []int{1}},
		{name: "a line truncated after a key", text: a + "\n" + b[:25] + "\n" + c + "\n", want: "a:1 gap:2 c:3", lost: []int{2}},
		{name: "a line truncated after a key, far from the end", text: a + "\n" + b[:25] + "\n" + c + "\n" + a, want: "a:1 gap:2 c:3 a:4", lost: []int{2}},
		{name: "a record without its start", text: a + "\n" + b[4:] + "\n" + c, want: "a:1 gap:2 c:3", lost: []int{2}},
		{name: "an escape that a redactor removed", text: a + "\n" + userRecord(`key=[REDACTED]" more`) + "\n" + c, want: "a:1 gap:2 c:3", lost: []int{2}},
		{name: "an unfinished last line", text: a + "\n" + b[:30], want: "a:1", warningCount: 1},
	} {
		t.Run(test.name, func(t *testing.T) {
			transcript := atiftest.Transcript{ShowLines: true}
			outcome, err := logs.Read(newSource("", test.text), transcript.Stream())
			var got []string
			for line := range strings.SplitSeq(transcript.String(), "\n") {
				line = strings.Replace(line, "  gap unreadable", "  says gap", 1)
				if strings.HasPrefix(line, "  says ") {
					got = append(got, strings.Replace(line[len("  says "):], " :", ":", 1))
				}
			}
			var lost []int
			for _, record := range outcome.CorruptRecords {
				lost = append(lost, record.Line)
			}
			must(t, err)
			if strings.Join(got, " ") != test.want || !cmp.Equal(lost, test.lost) || len(outcome.Warnings) != test.warningCount {
				t.Errorf("got %q, lost %v, warnings %q", got, outcome.CorruptRecords, outcome.Warnings)
			}
		})
	}
}

// Wherever a middle line is truncated, the loss is reported and the other lines are read.
func TestRead_ReportsRecordTruncatedAtAnyOffset(t *testing.T) {
	const line = `{"type":"assistant","n":[1.5,null],"message":{"content":[{"type":"tool_use","name":"f","input":{"a":"\"}"}}]}}`
	for _, separator := range []string{"\n", "", "\r\n"} {
		for length := 1; length < len(line); length++ {
			text := userRecord("a") + "\n" + line[:length] + separator + userRecord("b") + "\n"
			got, outcome, err := transcribe(newSource("", text))
			reportsLoss := len(outcome.CorruptRecords) > 0 && strings.Contains(got, "gap unreadable")
			if err != nil || !reportsLoss || !strings.Contains(got, "says b") {
				t.Errorf("%q: %v\n%s", text, err, got)
			}
		}
	}
}

func TestRead_LongLine(t *testing.T) {
	const size = 70 << 20
	text := userRecord("a") + "\n" + userRecord(strings.Repeat("x", size)+"end") + "\n" + userRecord("b")
	got, _, err := transcribe(newSource("", text))
	if err != nil || len(got) < size || !strings.HasSuffix(got, "xend\nuser\n  says b\nend\n") {
		t.Errorf("%d bytes, %v", len(got), err)
	}
	src := newSource("", text)
	src.Limits.Bytes = 1 << 20
	if _, _, err := transcribe(src); !errors.Is(err, rawjson.ErrTooLarge) || !strings.HasPrefix(err.Error(), "line 2") {
		t.Errorf("past the limit: %v", err)
	}
}

func TestRead_TruncatedDocumentIsError(t *testing.T) {
	for _, name := range []string{"atif-linked", "opencode", "swe-agent", "mini-swe-agent", "gemini-cli-document"} {
		t.Run(name, func(t *testing.T) {
			f := loadFixture(t, name)
			for _, text := range []string{strings.TrimSpace(f.text), strings.TrimSpace(indentRecords(f.text))} {
				for length := 1; length < len(text); length++ {
					for _, ending := range []string{"", "\n"} {
						if got, _, err := transcribe(newSource("", text[:length]+ending)); err == nil || errors.Is(err, logs.ErrNotTrace) {
							t.Fatalf("truncated to %d bytes: %v\n%s", length, err, got)
						}
					}
				}
			}
		})
	}
}
