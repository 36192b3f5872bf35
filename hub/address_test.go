package hub_test

import (
	"bytes"
	"encoding/json/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/tracegate/tracegate/hub"
)

// addressCases pairs each input with its canonical form, which is empty if the input is invalid.
var addressCases = []struct{ text, want string }{
	{"hf://datasets/a/b/", "hf://datasets/a/b"},
	{"hf://a/b@v%2F1/x@y/**/*.json", "hf://models/a/b@v%2F1/x@y/**/*.json"},
	{"hf://datasets/a/b@refs%2Fpr%2F7/x", "hf://datasets/a/b@refs/pr/7/x"},
	{"https://huggingface.co/datasets/a/b/blob/v1/x%20y#L3", "hf://datasets/a/b@v1/x y"},
	{"hf.co/buckets/a/b/resolve/x/y?download=true", "hf://buckets/a/b/x/y"},
	{"hf://buckets/a/b@main", ""},
	{"hf://dataset/a/b", ""},
	{"hf://datasets/a/..", ""},
	{"https://huggingface.co/datasets/a/b/viewer", ""},
	{"https://huggingface.co.example.com/datasets/a/b", ""},
}

func TestParseAddress_ReturnsCanonicalForm(t *testing.T) {
	for _, test := range addressCases {
		t.Run(test.text, func(t *testing.T) {
			address, err := hub.ParseAddress(test.text)
			got := ""
			if err == nil {
				got = address.String()
			}
			if got != test.want {
				t.Errorf("got %q, %v; want %q", got, err, test.want)
			}
		})
	}
}

func TestParseAddress_MatchesOfficialClient(t *testing.T) {
	samples := os.Getenv("TRACEGATE_SAMPLES")
	if samples == "" {
		t.Skip("TRACEGATE_SAMPLES is not set")
	}
	for line := range bytes.Lines(must(os.ReadFile(filepath.Join(samples, "wire", "hub", "uris.jsonl")))) {
		var sample struct {
			Input, Type, ID, Revision, Path string
			Rejected                        bool
		}
		if err := json.Unmarshal(line, &sample, json.MatchCaseInsensitiveNames(true)); err != nil {
			t.Fatal(err)
		}
		want := hub.Address{Repo: hub.Repo{Kind: hub.RepoKind(sample.Type + "s"), ID: sample.ID}, Revision: sample.Revision, Path: sample.Path}
		if got, err := hub.ParseAddress(sample.Input); (err != nil) != sample.Rejected || err == nil && got != want {
			t.Errorf("%s: got %+v, %v", sample.Input, got, err)
		}
	}
}

func FuzzParseAddress(f *testing.F) {
	for _, test := range addressCases {
		f.Add(test.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		address, err := hub.ParseAddress(text)
		if err != nil {
			return
		}
		if again, err := hub.ParseAddress(address.String()); err != nil || again != address {
			t.Errorf("%+v was parsed again as %+v, %v", address, again, err)
		}
	})
}
