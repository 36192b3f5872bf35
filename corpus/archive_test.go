package corpus_test

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/corpus/archive"
	"github.com/tracegate/tracegate/corpus/internal/corpustest"
)

func TestTraces_ReadsAJobInEveryContainerFormat(t *testing.T) {
	var fromWindows, fromMac corpustest.Files
	for name, content := range corpustest.HarborJob.All {
		fromWindows = append(fromWindows, strings.ReplaceAll(name, "/", `\`), content)
		fromMac = append(fromMac, "./"+name, content, strings.Replace(name, "result.json", "._x.json", 1)+".d/._trajectory.json", "\x00\x05\x16\x07")
	}
	for _, tc := range []struct{ name, content string }{
		{"tar", corpustest.HarborJob.EncodeTar(t)},
		{"zip", corpustest.HarborJob.EncodeZip(t)},
		{"windows.zip", fromWindows.EncodeZip(t)},
		{"mac.tgz", corpustest.Compress(t, archive.FormatGzip, fromMac.EncodeTar(t))},
		{"tar.zst", corpustest.Compress(t, archive.FormatZstd, corpustest.HarborJob.EncodeTar(t))},
		{"zip.gz", corpustest.Compress(t, archive.FormatGzip, corpustest.HarborJob.EncodeZip(t))},
	} {
		t.Run(tc.name, func(t *testing.T) {
			corpustest.Files{tc.name, tc.content}.WriteAndChdir(t)
			corpustest.AssertSummaries(t, corpustest.SelectPaths(tc.name), tc.name+"!/"+corpustest.HarborJobSummary)

			piped := corpustest.SelectPaths(corpus.Stdin)
			piped.Stdin = strings.NewReader(tc.content)
			corpustest.AssertSummaries(t, piped, "-!/"+corpustest.HarborJobSummary)
		})
	}
	t.Run("directory", func(t *testing.T) {
		corpustest.HarborJob.WriteAndChdir(t)
		corpustest.AssertSummaries(t, corpustest.SelectPaths("job"), corpustest.HarborJobSummary)
	})
	t.Run("nested archives", func(t *testing.T) {
		corpustest.Files{"outer.zip", corpustest.Files{"inner.tar", corpustest.HarborJob.EncodeTar(t)}.EncodeZip(t)}.WriteAndChdir(t)
		corpustest.AssertSummaries(t, corpustest.SelectPaths("."), "outer.zip!/inner.tar!/"+corpustest.HarborJobSummary)
	})
}

func TestTraces_ReadsAJobWithEachFileCompressed(t *testing.T) {
	var compressed corpustest.Files
	for name, content := range corpustest.HarborJob.All {
		compressed = append(compressed, name+".gz", corpustest.Compress(t, archive.FormatGzip, content))
	}
	compressed.WriteAndChdir(t)
	corpustest.AssertSummaries(t, corpustest.SelectPaths("job"), strings.Replace(corpustest.HarborJobSummary, ".json", ".json.gz", 1))
}

func TestTraces_TarBatchesKeepTrialsWithTheirRewards(t *testing.T) {
	var files corpustest.Files
	var want []string
	for i := range 12 {
		trial := fmt.Sprintf("t%02d__abcdefg", i)
		files = append(files, trial+"/agent/trajectory.json", corpustest.MakeATIF("ls"),
			trial+"/agent/recording.cast", strings.Repeat("x", 7<<20), trial+"/verifier/reward.txt", fmt.Sprint(i))
		want = append(want, fmt.Sprintf("job.tar!/%s/agent/trajectory.json ls task=t%02d reward=%d", trial, i, i))
	}
	corpustest.Files{"job.tar", files.EncodeTar(t)}.WriteAndChdir(t)
	corpustest.AssertSummaries(t, corpustest.SelectPaths("job.tar"), want...)
}

func TestTraces_StreamsALargeTarMember(t *testing.T) {
	const size, lineBytes = 130 << 20, 1 << 20
	var header bytes.Buffer
	corpustest.RequireNoError(t, tar.NewWriter(&header).WriteHeader(&tar.Header{Name: "a.jsonl", Size: size}))
	line := corpustest.MakeATIF("a")
	line = corpustest.Compress(t, archive.FormatZstd, line+strings.Repeat(" ", lineBytes-len(line)-1)+"\n")
	after := corpustest.Compress(t, archive.FormatZstd, corpustest.Files{"b.json", corpustest.MakeATIF("b")}.EncodeTar(t))
	corpustest.Files{"a.tzst", corpustest.Compress(t, archive.FormatZstd, header.String()) + strings.Repeat(line, size/lineBytes) + after}.WriteAndChdir(t)
	corpustest.AssertSummaries(t, corpustest.SelectPaths("a.tzst"), "a.tzst!/a.jsonl"+strings.Repeat(" a", size/lineBytes), "a.tzst!/b.json b")
}

func TestTraces_SanitizesMemberNames(t *testing.T) {
	members := corpustest.Files{"../../up.json", corpustest.MakeATIF("up", corpustest.MakeContinuationRef("../out.json")), "/abs.json", corpustest.MakeATIF("old"), "abs.json", corpustest.MakeATIF("new"), "skip/x.json", "{"}
	corpustest.Files{"a.tar", members.EncodeTar(t), "out.json", corpustest.MakeATIF("outside")}.WriteAndChdir(t)
	options := corpustest.SelectPaths("a.tar")
	options.Exclude = []string{"skip"}
	corpustest.AssertSummaries(t, options, "a.tar!/abs.json old", "a.tar!/abs.json new", "a.tar!/up.json up+gap")
}

func TestTraces_ReportsCorruptionAfterTheReadableMembers(t *testing.T) {
	whole := corpustest.Files{"a.json", corpustest.MakeATIF("a"), "b.json", corpustest.MakeATIF(strings.Repeat("b", 2000))}.EncodeTar(t)
	gzipped := corpustest.Compress(t, archive.FormatGzip, whole)
	nested := corpustest.MakeATIF("deep")
	for range archive.MaxNesting + 1 {
		nested = corpustest.Compress(t, archive.FormatGzip, nested)
	}
	corpustest.Files{
		"truncated.tar", whole[:2500],
		"truncated.json.gz", corpustest.Compress(t, archive.FormatGzip, corpustest.MakeATIF("x"))[:40],
		"truncated.zip", corpustest.HarborJob.EncodeZip(t)[:200],
		"joined.tar", corpustest.Files{"a.json", corpustest.MakeATIF("a")}.EncodeTar(t) + whole,
		"nested.gz", nested,
		"other.xz", "\xfd7zXZ\x00",
		"sum.tgz", gzipped[:len(gzipped)-8] + "12345678",
	}.WriteAndChdir(t)
	corpustest.AssertSummaries(t, corpustest.SelectPaths("truncated.tar", "truncated.json.gz", "truncated.zip", "joined.tar", "nested.gz", "other.xz"),
		"truncated.tar!/a.json a",
		"truncated.tar error: the tar data is truncated; download or copy the file again",
		"truncated.json.gz error: the gzip data is truncated; download or copy the file again",
		"truncated.zip error: the zip data cannot be read: zip: not a valid zip file",
		"joined.tar!/a.json a",
		"joined.tar error: the tar data cannot be read: more data follows the end of the archive",
		"nested.gz error: "+archive.ErrNestingLimit.Error(),
		"other.xz error: "+archive.ErrUnsupportedFormat.Error())
	if got := corpustest.ReadSummaries(t, corpustest.SelectPaths("sum.tgz")); !slices.Contains(got, "sum.tgz error: the gzip data cannot be read: gzip: invalid checksum") {
		t.Errorf("the wrong checksum was not reported: %.80q", got)
	}
}

func TestTraces_RejectsDeclaredSizeOverLimit(t *testing.T) {
	const terabyte = 1 << 40
	var tarred, zipped bytes.Buffer
	corpustest.RequireNoError(t, tar.NewWriter(&tarred).WriteHeader(&tar.Header{Name: "a.json", Size: terabyte}))
	zipWriter := zip.NewWriter(&zipped)
	for i := range 20 {
		_, err := zipWriter.CreateRaw(&zip.FileHeader{Name: fmt.Sprint(i), Method: zip.Deflate, UncompressedSize64: 1 << 30})
		corpustest.RequireNoError(t, err)
	}
	corpustest.RequireNoError(t, zipWriter.Close())
	bombs := corpustest.Files{"a.tar", tarred.String(), "a.zip", zipped.String(), "a.zst", "\x28\xb5\x2f\xfd\xc0\x00" + "\x00\x00\x00\x00\x00\x01\x00\x00" + "\x01\x00\x00"}
	bombs.WriteAndChdir(t)
	for name := range bombs.All {
		t.Run(name, func(t *testing.T) {
			want := name + " error: the unpacked size exceeds the limit of 16 GiB"
			if allocatedBytes := corpustest.MeasureAllocatedBytes(func() { corpustest.AssertSummaries(t, corpustest.SelectPaths(name), want) }); allocatedBytes > 4<<20 {
				t.Errorf("allocated %d bytes, want at most 4 MiB", allocatedBytes)
			}
		})
	}
}

func TestTraces_NestedArchivesShareOneSizeLimit(t *testing.T) {
	inner := corpustest.Compress(t, archive.FormatGzip, corpustest.MakeATIF("ls")+strings.Repeat("\n", 600<<10))
	corpustest.Files{"a.zip", corpustest.Files{"1.gz", inner, "2.gz", inner}.EncodeZip(t)}.WriteAndChdir(t)
	options := corpustest.SelectPaths("a.zip")
	options.MaxUnpacked, options.Jobs = 1<<20, 1
	got := corpustest.ReadSummaries(t, options)
	if len(got) != 2 || got[0] != "a.zip!/1.gz ls" || !strings.Contains(got[1], "limit of 1 MiB") {
		t.Errorf("got %q, want the first member and then a size limit error", got)
	}
}

func TestTraces_SpillsAStreamedZipToATempFile(t *testing.T) {
	noise := make([]byte, 17<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	zipped := corpustest.Files{"a.png", "\x89PNG\r\n\x1a\n" + string(noise), "b.json", corpustest.MakeATIF("b")}.EncodeZip(t)
	t.Setenv("TMPDIR", t.TempDir())
	for _, tc := range []struct {
		name  string
		limit int
		want  string
	}{
		{"at the limit", len(zipped), "-!/b.json b"},
		{"over the limit", len(zipped) - 1, "cannot be read from a stream"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			options := corpustest.SelectPaths(corpus.Stdin)
			options.Stdin, options.Limits.Bytes = strings.NewReader(zipped), int64(tc.limit)
			if got := corpustest.ReadSummaries(t, options); len(got) != 1 || !strings.Contains(got[0], tc.want) {
				t.Errorf("got %q, want one line that contains %q", got, tc.want)
			}
		})
	}
	if left, err := os.ReadDir(os.TempDir()); err != nil || len(left) > 0 {
		t.Errorf("temporary files remain: %v, error %v", left, err)
	}
}

func FuzzTraces_Containers(f *testing.F) {
	f.Add(corpustest.HarborJob.EncodeTar(f))
	f.Add(corpustest.HarborJob.EncodeZip(f))
	f.Add(corpustest.Compress(f, archive.FormatGzip, corpustest.HarborJob.EncodeTar(f)))
	f.Add(corpustest.Compress(f, archive.FormatZstd, corpustest.MakeATIF("ls")))
	f.Fuzz(func(t *testing.T, content string) {
		options := corpustest.SelectPaths("-")
		options.Stdin, options.MaxUnpacked = strings.NewReader(content), 1<<20
		for _, line := range corpustest.ReadSummaries(t, options) {
			if !strings.HasPrefix(line, "-") || strings.Contains(line, "internal error") {
				t.Error(line)
			}
		}
	})
}

func TestTraces_SamplesAreTheSameInArchives(t *testing.T) {
	samplesDir := os.Getenv("TRACEGATE_SAMPLES")
	if samplesDir == "" {
		t.Skip("TRACEGATE_SAMPLES is not set")
	}
	t.Chdir(samplesDir)
	dirs := corpustest.SelectPaths("atif-v2/examples", "atif-v2/sdk-output", "harness-logs")
	var files corpustest.Files
	for in := range dirs.Inputs() {
		content, err := os.ReadFile(in.Path)
		corpustest.RequireNoError(t, err)
		files = append(files, filepath.ToSlash(in.Path), string(content))
	}
	want := corpustest.ReadSummaries(t, dirs)
	if len(want) == 0 {
		t.Fatal("the sample directories contain no trace")
	}
	for _, tc := range []struct{ name, content string }{{"a.tar", files.EncodeTar(t)}, {"a.zip", files.EncodeZip(t)}} {
		t.Run(tc.name, func(t *testing.T) {
			corpustest.Files{tc.name, tc.content}.WriteAndChdir(t)
			got := corpustest.ReadSummaries(t, corpustest.SelectPaths(tc.name))
			for i := range got {
				got[i] = strings.TrimPrefix(got[i], tc.name+"!/")
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("(-directories +archive):\n%s", diff)
			}
		})
	}
}
