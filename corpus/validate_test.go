package corpus_test

import (
	"archive/tar"
	"bytes"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tracegate/tracegate/atif/validate"
	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/corpus/archive"
	"github.com/tracegate/tracegate/corpus/internal/corpustest"
)

func TestValidate_ChecksV2ArchiveLayout(t *testing.T) {
	const meta = `{"type":"meta","meta":{"schema_version":"ATIF-v2.0","document_type":"trajectories"}}`
	var links bytes.Buffer
	tarWriter := tar.NewWriter(&links)
	corpustest.RequireNoError(t, tarWriter.WriteHeader(&tar.Header{Name: "blobs/", Typeflag: tar.TypeDir}))
	corpustest.RequireNoError(t, tarWriter.WriteHeader(&tar.Header{Name: "blobs/a", Typeflag: tar.TypeSymlink, Linkname: "/etc/passwd"}))
	corpustest.RequireNoError(t, tarWriter.WriteHeader(&tar.Header{Name: "blobs/b", Typeflag: tar.TypeLink, Linkname: "atif.jsonl"}))
	corpustest.Files{
		"good.atif.tar.zst", corpustest.Compress(t, archive.FormatZstd, corpustest.Files{"atif.jsonl", meta, "blobs/a", "text"}.EncodeTar(t)),
		"bad.atif.tar.zst", corpustest.Compress(t, archive.FormatZstd, links.String()+corpustest.Files{"../a", "text", "atif.jsonl", meta}.EncodeTar(t)),
	}.WriteAndChdir(t)
	var got []string
	corpustest.RequireNoError(t, corpus.Validate(t.Context(), corpustest.SelectPaths("."), func(file corpus.File[validate.Result]) error {
		for _, result := range file.Results {
			got = append(got, file.Path)
			for _, v := range result.Violations {
				got = append(got, v.Path+": "+v.Message)
			}
		}
		return file.Err
	}))
	want := []string{
		"bad.atif.tar.zst!/atif.jsonl",
		"archive entry 2: links and devices are not allowed",
		"archive entry 3: links and devices are not allowed",
		"archive entry 4: a name must be relative and have no ..",
		"archive entry 4: the first file must be atif.jsonl",
		"good.atif.tar.zst!/atif.jsonl",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
