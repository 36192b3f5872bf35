package tokenformat

import (
	"slices"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/detectors/internal/datafile"
	"github.com/tracegate/tracegate/detectors/internal/datafile/datafiletest"
	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
)

func TestFormatsFile_IsValid(t *testing.T) {
	datafiletest.CheckSections(t, datafile.Parse(formatsData))
	var kinds, texts []string
	for _, prefix := range Prefixes() {
		kinds, texts = append(kinds, prefix.Format.Kind), append(texts, prefix.Text)
		if len(prefix.Text) < match.MinKeywordLen {
			t.Errorf("prefix %q is shorter than %d bytes", prefix.Text, match.MinKeywordLen)
		}
		if format, _ := Lookup(prefix.Text); format != prefix.Format {
			t.Errorf("prefix %q is shadowed by an earlier prefix of %s", prefix.Text, format.Kind)
		}
		if format := prefix.Format; format.MinLen <= 0 || format.MinLen > format.TypicalLen {
			t.Errorf("%s: minimum length %d is not between 1 and the typical length %d", format.Kind, format.MinLen, format.TypicalLen)
		}
		if mask := finding.FormatMask(prefix.Format.Kind, 0); finding.MeasureMask(mask) != len(mask) {
			t.Errorf("kind %q does not form a valid mask", prefix.Format.Kind)
		}
	}
	datafiletest.CheckUnique(t, "prefixes", texts)
	for _, kind := range []string{KindAWSKeyID, kindCratesToken, kindSlackToken, kindSKKey} {
		if !slices.Contains(kinds, kind) {
			t.Errorf("classify.go refers to %s, which formats.txt does not define", kind)
		}
	}
}

func TestParseFormats_RejectsMalformedLines(t *testing.T) {
	for _, test := range []struct{ name, line, want string }{
		{"no prefix", "X_KEY: hex 16 32", "X_KEY: got 3 fields"},
		{"unknown alphabet", "X_KEY: hex+base7 16 32 xk_", `unknown alphabet "base7"`},
		{"length is not a number", "X_KEY: hex 16 many xk_", `"many"`},
	} {
		t.Run(test.name, func(t *testing.T) {
			if _, err := parseFormats("[formats]\n" + test.line + "\n"); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want an error that contains %q", err, test.want)
			}
		})
	}
}
