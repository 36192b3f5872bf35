package scrub

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/corpus/archive"
)

func compressText(t *testing.T, format archive.Format, content string) string {
	t.Helper()
	var out bytes.Buffer
	w, err := archive.Compress(format, &out)
	requireNoError(t, err)
	_, err = io.WriteString(w, content)
	requireNoError(t, errors.Join(err, w.Close()))
	return out.String()
}

func buildArchive(t *testing.T, format archive.Format, files map[string]string) string {
	t.Helper()
	var out bytes.Buffer
	tree := os.DirFS(writeTree(t, files))
	if format == archive.FormatZip {
		w := zip.NewWriter(&out)
		requireNoError(t, errors.Join(w.AddFS(tree), w.Close()))
	} else {
		w := tar.NewWriter(&out)
		requireNoError(t, errors.Join(w.AddFS(tree), w.Close()))
	}
	return out.String()
}

// extractAll adds each file nested in content to into, under a name that lists the containers
// around it.
func extractAll(t *testing.T, into map[string]string, name, content string) {
	t.Helper()
	var u archive.Unpacker
	switch format := archive.DetectFormat([]byte(content)); format {
	case archive.FormatPlain:
		into[name] = content
	case archive.FormatGzip, archive.FormatZstd:
		r, err := u.Decompress(format, strings.NewReader(content), 0)
		requireNoError(t, err)
		inner, err := io.ReadAll(r)
		requireNoError(t, err)
		extractAll(t, into, name+" "+string(format), string(inner))
	default:
		for m, err := range u.Members(format, strings.NewReader(content), int64(len(content))) {
			requireNoError(t, err)
			if m.IsFile() {
				inner, err := io.ReadAll(m.Content)
				requireNoError(t, err)
				extractAll(t, into, name+" "+string(format)+" "+m.Name, string(inner))
			}
		}
	}
}

func TestRun_ScrubsContainersAndUTF16(t *testing.T) {
	const mail, binary = "m@corp.test", "\x7fELF\x02\x01\x01\x00"
	mask := testMasker.FormatMask("EMAIL", mail)
	wide := func(text string) string {
		encoded, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		requireNoError(t, err)
		return encoded
	}
	files := map[string]string{
		"a.gz":  compressText(t, archive.FormatGzip, mail),
		"b.tzs": compressText(t, archive.FormatZstd, buildArchive(t, archive.FormatTar, map[string]string{"d/" + mail: "x", "exe": binary, "z": buildArchive(t, archive.FormatZip, map[string]string{"in": mail})})),
		"clean": buildArchive(t, archive.FormatZip, map[string]string{"in": "nothing"}),
		"wide":  wide("to " + mail + "\r\n"),
		"exe":   binary, "db": "SQLite format 3\x00",
	}
	copies, report := scrubFiles(t, Options{}, files)
	got := map[string]string{}
	for name, content := range copies {
		extractAll(t, got, name, content)
	}
	want := map[string]string{
		"a.gz gzip": mask, "b.tzs zstd tar d/" + mask: "x", "b.tzs zstd tar z zip in": mask,
		"clean zip in": "nothing", "wide": wide("to " + mask + "\r\n"),
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
	if copies["clean"] != files["clean"] {
		t.Error("an archive with no finding was rewritten")
	}
	if omitted := report.Files[1].OmittedMembers; report.CountFiles(Omitted) != 2 || len(omitted) != 1 || omitted[0].Name.String() != "exe" {
		t.Errorf("results: %+v", report.Files)
	}
}

func TestRun_UpdatesDigestsOfChangedBlobs(t *testing.T) {
	tree := func(content string) map[string]string {
		digest := fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
		uri := "blobs/sha256/" + digest[:2] + "/" + digest
		return map[string]string{uri: content, "atif.jsonl": fmt.Sprintf(
			`{"text":{"original_bytes":%d,"blob":{"digest":"sha256:%s","uri":%q,"size_bytes":%[1]d}}}`, len(content), digest, uri)}
	}
	copies, _ := scrubFiles(t, Options{}, tree("to m@corp.test"))
	if diff := cmp.Diff(tree("to "+testMasker.FormatMask("EMAIL", "m@corp.test")), copies); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestRun_GivesCopiesUniqueNames(t *testing.T) {
	t.Chdir(writeTree(t, map[string]string{"x/logs/t.json": "1", "y/logs/t.json": "2", "y/u.json": "3"}))
	for _, test := range []struct{ paths, want string }{
		{"y", "logs/t.json u.json"},
		{"x y", "x/logs/t.json y/logs/t.json y/u.json"},
		{"x/logs y/logs", "logs/t-2.json logs/t.json"},
		{"x/logs/t.json y/u.json", "t.json u.json"},
		{"x/logs/t.json y/logs/t.json", "x/logs/t.json y/logs/t.json"},
		{"y/**/*.json", "logs/t.json u.json"},
	} {
		t.Run(test.paths, func(t *testing.T) {
			copies, _ := scrubPaths(t, Options{}, strings.Fields(test.paths)...)
			if got := strings.Join(slices.Sorted(maps.Keys(copies)), " "); got != test.want {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}

func TestList_OmitsExternalLinks(t *testing.T) {
	root := writeTree(t, map[string]string{"in/a": "a", "private/b": "b", "private/c": "c"})
	for link, target := range map[string]string{"file": "../private/b", "directory": "../private", "inside": "a"} {
		if err := os.Symlink(target, filepath.Join(root, "in", link)); err != nil {
			t.Skip(err)
		}
	}
	for _, path := range []string{"in", "in/**"} {
		copies, report := scrubPaths(t, Options{}, filepath.Join(root, path))
		if diff := cmp.Diff(map[string]string{"a": "a"}, copies); diff != "" || report.CountFiles(Omitted) != 2 {
			t.Errorf("%s: %d left out; -want +got:\n%s", path, report.CountFiles(Omitted), diff)
		}
	}
}

// runWithHookBetweenPasses scrubs one file, and calls hook between the two passes.
func runWithHookBetweenPasses(ctx context.Context, t *testing.T, hook func(path string)) (map[string]string, *Report, error) {
	t.Helper()
	path, out := filepath.Join(writeTree(t, map[string]string{"a": "first line\n"}), "a"), t.TempDir()
	report, err := Run(ctx, []File{{Path: path, Name: "a"}}, Options{Masker: testMasker, Out: out, Progress: func(done, _ int) {
		if done == 1 {
			hook(path)
		}
	}})
	return readTree(t, out), report, err
}

func TestRun_CopiesOnlyBytesReadInFirstPass(t *testing.T) {
	rewrite := func(content string) func(string) {
		return func(path string) { requireNoError(t, os.WriteFile(path, []byte(content), 0o644)) }
	}
	if copies, _, err := runWithHookBetweenPasses(t.Context(), t, rewrite("first line\nm@corp.test")); err != nil || copies["a"] != "first line\n" {
		t.Errorf("a log that grew: %q, %v", copies, err)
	}
	if copies, report, _ := runWithHookBetweenPasses(t.Context(), t, rewrite("m@corp.test")); len(copies) > 0 || !errors.Is(report.Files[0].Err, errInputChanged) {
		t.Errorf("a file that was rewritten: %q, %+v", copies, report)
	}
	ctx, cancel := context.WithCancel(t.Context())
	if copies, _, err := runWithHookBetweenPasses(ctx, t, func(string) { cancel() }); len(copies) > 0 || !errors.Is(err, context.Canceled) {
		t.Errorf("an interrupted run: %q, %v", copies, err)
	}
}

func TestRun_FailsOnFullDisk(t *testing.T) {
	out := t.TempDir()
	if _, err := os.Stat("/dev/full"); err != nil || os.Symlink("/dev/full", filepath.Join(out, "a")) != nil {
		t.Skip("no /dev/full")
	}
	files := []File{{Path: filepath.Join(writeTree(t, map[string]string{"a": "text"}), "a"), Name: "a"}}
	if _, err := Run(t.Context(), files, Options{Masker: testMasker, Out: out}); err == nil || !strings.Contains(err.Error(), "the disk is full") {
		t.Errorf("got %v", err)
	}
}

func TestRun_OmitsExcludedMembers(t *testing.T) {
	var packed bytes.Buffer
	archive := tar.NewWriter(&packed)
	requireNoError(t, errors.Join(archive.AddFS(os.DirFS(writeTree(t, map[string]string{"kept": "for all", "private/notes": "for me"}))), archive.Close()))
	in, out := writeTree(t, map[string]string{"a.tar": packed.String()}), t.TempDir()
	files, err := List(corpus.Selection{Paths: []string{in}, Exclude: []string{"private"}})
	requireNoError(t, err)
	_, err = Run(t.Context(), files, Options{Masker: testMasker, Out: out})
	requireNoError(t, err)
	if got := readTree(t, out)["a.tar"]; !strings.Contains(got, "for all") || strings.Contains(got, "for me") || strings.Contains(got, "notes") {
		t.Errorf("the copy contains %q", strings.ReplaceAll(got, "\x00", ""))
	}
}
