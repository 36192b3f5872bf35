package secrets

import (
	"encoding/base64"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

func TestMask_IsTheSameForEveryEncoding(t *testing.T) {
	token, masker := "ghp_"+randomString(base62Digits, 36), NewMasker(nil)
	for _, text := range []string{
		base64.StdEncoding.EncodeToString([]byte("a " + token)), "ghp%5F" + token[4:], "x \x1b[1mghp_\x1b[m" + token[4:], token[:20] + "\n" + token[20:],
	} {
		if got := masker.Mask(text).String(); !strings.HasSuffix(got, masker.FormatMask("GITHUB_TOKEN", token)) {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestMask_DoesNotDependOnName(t *testing.T) {
	value, masker := randomString(base62Digits, 30), NewMasker(nil)
	for _, name := range []string{"DB_PASSWORD=", "API_KEY=", "Authorization: Bearer "} {
		if got := masker.Mask(name + value).String(); got != name+masker.FormatMask("SECRET", value) {
			t.Errorf("got %q", got)
		}
	}
}

func TestMask_DependsOnValueAndKey(t *testing.T) {
	text := "token=" + randomString(base62Digits, 30)
	a, b := NewMasker([]byte("a")), NewMasker([]byte("b"))
	masked := a.Mask(text)
	if !ContainsMask(masked.String()) || ContainsMask(text) || ContainsMask("list[MAX_SIZE]") {
		t.Errorf("ContainsMask is wrong for %q", masked)
	}
	if masked != NewMasker([]byte("a")).Mask(text) || masked == b.Mask(text) || masked == a.Mask(text+"x") {
		t.Errorf("mask %q does not depend on exactly the key and the value", masked)
	}
}

func TestMaskFindings_MasksSecretsThatTheCallerOmits(t *testing.T) {
	token, masker := "ghp_"+randomString(base62Digits, 36), NewMasker(nil)
	text, tokenMask := "heron "+token, masker.FormatMask("GITHUB_TOKEN", token)
	for _, test := range []struct {
		name     string
		findings []Finding
		want     string
	}{
		{"no findings", nil, "heron " + tokenMask},
		{"another finding", []Finding{{End: len("heron"), Kind: KindUser, Class: Personal}}, masker.FormatMask(KindUser, "heron") + " " + tokenMask},
	} {
		t.Run(test.name, func(t *testing.T) {
			if got := masker.MaskFindings(text, test.findings).String(); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestMasker_ZeroValuePanics(t *testing.T) {
	masker := new(Masker)
	for _, test := range []struct {
		name string
		call func()
	}{
		{"Mask", func() { masker.Mask("text") }},
		{"MaskFindings", func() { masker.MaskFindings("text", nil) }},
		{"FormatMask", func() { masker.FormatMask(KindUser, "text") }},
	} {
		t.Run(test.name, func(t *testing.T) {
			defer func() {
				if message, _ := recover().(string); !strings.Contains(message, "NewMasker") {
					t.Errorf("got panic %q, want one that names NewMasker", message)
				}
			}()
			test.call()
		})
	}
}

// AssumeMasked bypasses the search, so a new caller must be a deliberate change to this list.
func TestAssumeMasked_HasOnlyApprovedCallers(t *testing.T) {
	module := os.DirFS("../..")
	paths, err := doublestar.Glob(module, "**/*.go")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, name := range paths {
		source, err := fs.ReadFile(module, name)
		if err != nil {
			t.Fatal(err)
		}
		if !strings.HasSuffix(name, "_test.go") && strings.Contains(string(source), "secrets.AssumeMasked") {
			got = append(got, path.Dir(name))
		}
	}
	slices.Sort(got)
	if got, want := slices.Compact(got), []string{"corpus/scan", "scrub"}; !slices.Equal(got, want) {
		t.Errorf("called from %v, want %v", got, want)
	}
}
