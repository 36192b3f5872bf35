package validate_test

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/atif/validate"
)

func validateText(text string, fsys fs.FS) (validate.Result, error) {
	return validate.File(rawjson.NewReader(strings.NewReader(text), 0, rawjson.Limits{}), fsys, ".")
}

// A mutation replaces the first occurrence of old in a valid document. want lists the expected
// violations as line:path, separated by spaces.
type mutation struct{ old, replacement, want string }

// expectViolations checks each of mutations, and that valid itself has no violation.
func expectViolations(t *testing.T, valid string, fsys fs.FS, mutations []mutation) {
	t.Helper()
	for _, m := range append(mutations, mutation{}) {
		t.Run(cmp.Or(m.want, "valid"), func(t *testing.T) {
			if !strings.Contains(valid, m.old) {
				t.Fatalf("the document has no %s", m.old)
			}
			result, err := validateText(strings.Replace(valid, m.old, m.replacement, 1), fsys)
			var got []string
			for _, v := range result.Violations {
				got = append(got, fmt.Sprint(v.Line, ":", v.Path))
			}
			if err != nil || strings.Join(got, " ") != m.want {
				t.Errorf("with %s for %s: got %v, error %v, want %s", m.replacement, m.old, result.Violations, err, m.want)
			}
		})
	}
}

func TestFile_DistinguishesMalformedFromOtherFormats(t *testing.T) {
	for _, test := range []struct {
		name, text string
		want       error
	}{
		{"another object", `{"task_name": "x"}`, validate.ErrNotATIF},
		{"empty array", `[]`, validate.ErrNotATIF},
		{"session log", `{"type": "user", "message": {}}`, validate.ErrNotATIF},
		{"truncated document", validV1[:200], rawjson.ErrTruncated},
		{"plain text", "plain text", rawjson.ErrNotJSON},
		{"white space", "\n", io.EOF},
	} {
		t.Run(test.name, func(t *testing.T) {
			if _, err := validateText(test.text, nil); !errors.Is(err, test.want) {
				t.Errorf("got %v, want %v", err, test.want)
			}
		})
	}
}

func FuzzValidateFile(f *testing.F) {
	trajectoriesDoc, eventsDoc := loadV2Documents(f)
	for _, seed := range []string{validV1, trajectoriesDoc, eventsDoc} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		result, _ := validateText(text, v2FS)
		for _, v := range result.Violations {
			if !strings.HasPrefix(v.Path, "$") || v.Line < 1 || strings.ContainsFunc(v.Path+v.Message, func(r rune) bool { return r < ' ' }) {
				t.Errorf("%q", v.Error())
			}
		}
	})
}
