package datafile

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const fixture = `# File comment.
[words]
# Leading comment.
a b
# Inner comment.

#hash [c]
[entries]
git: -C
    --git-dir
# Comment.
url: https://example.com

flag
git: -c
`

func TestSection_Words(t *testing.T) {
	got := Parse(fixture).Section("words").Words()
	if want := []string{"a", "b", "#hash", "[c]"}; !slices.Equal(got, want) {
		t.Errorf("Words() = %q, want %q", got, want)
	}
}

func TestSection_Entries(t *testing.T) {
	var got [][2]string
	for key, value := range Parse(fixture).Section("entries").Entries() {
		got = append(got, [2]string{key, value})
	}
	want := [][2]string{{"git", "-C\n    --git-dir"}, {"url", "https://example.com"}, {"flag", ""}, {"git", "-c"}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("Entries() (-want +got):\n%s", diff)
	}
}

func TestSection_TextOmitsLeadingComments(t *testing.T) {
	got := Parse("[a]\n# Comment.\nfirst\n\nsecond\n\n[b]\nother").Section("a").Text()
	if want := "first\n\nsecond"; got != want {
		t.Errorf("Text() = %q, want %q", got, want)
	}
}

func TestFile_SectionPanicsOnUnknownName(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error(`Section("missing") did not panic`)
		}
	}()
	Parse(fixture).Section("missing")
}
