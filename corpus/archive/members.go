package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"iter"
	"path"
	"strings"

	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zstd"
)

// MemberSeparator follows an archive's path in the path of a member: job.zip!/trial/result.json.
const MemberSeparator = "!"

// A Member is one entry of an archive: a file, a directory, a link or a device.
type Member struct {
	Name string // relative, slash-separated and without ".."; the header has the name as stored
	Mode fs.FileMode
	Size int64

	// Exactly one header is set, for a caller that rewrites the archive.
	Tar *tar.Header
	Zip *zip.FileHeader

	// Content is valid until the iterator advances.
	Content io.Reader
}

// IsFile reports whether the member is a regular file with its own content. A hard link is not.
func (m Member) IsFile() bool {
	if m.Tar != nil && (m.Tar.Typeflag == tar.TypeLink || m.Tar.Typeflag == tar.TypeXGlobalHeader) {
		return false
	}
	return m.Mode.IsRegular()
}

// Members yields the entries of a tar or zip archive in stored order, and stops after an error. A
// zip is read in place if r is an [io.ReaderAt] and size is its length. Otherwise it is copied, to a
// temporary file if it is large.
func (u *Unpacker) Members(format Format, r io.Reader, size int64) iter.Seq2[Member, error] {
	return func(yield func(Member, error) bool) {
		yieldMember := func(m Member) bool { return yield(m, nil) }
		var err error
		if format == FormatZip {
			err = u.withZipReader(r, size, func(reader *zip.Reader) error { return yieldZipMembers(reader, yieldMember) })
		} else {
			err = u.yieldTarMembers(r, yieldMember)
		}
		if err != nil {
			yield(Member{}, err)
		}
	}
}

func (u *Unpacker) yieldTarMembers(r io.Reader, yield func(Member) bool) error {
	reader := tar.NewReader(r)
	for {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return checkTarTrailer(r)
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return wrapCorrupt(FormatTar, err)
		}
		// The declared size includes the holes of a sparse file, and rejects a bomb before it is read.
		if err := u.countBytes(&u.memberBytes, header.Size); err != nil {
			return err
		}
		member := Member{
			Name: sanitizeName(header.Name), Mode: header.FileInfo().Mode(), Size: header.Size,
			Tar: header, Content: memberReader{FormatTar, reader},
		}
		if !yield(member) {
			return nil
		}
	}
}

// checkTarTrailer reads r to its end, and fails unless only zero padding remains. A compressed
// stream verifies its checksum only at the end.
func checkTarTrailer(r io.Reader) error {
	buffer := make([]byte, 32<<10)
	for {
		n, err := r.Read(buffer)
		switch {
		case bytes.Count(buffer[:n], []byte{0}) < n:
			return wrapCorrupt(FormatTar, errors.New("more data follows the end of the archive"))
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
	}
}

func yieldZipMembers(reader *zip.Reader, yield func(Member) bool) error {
	for _, file := range reader.File {
		content, err := openZipFile(file)
		if err != nil {
			return err
		}
		shouldContinue := yield(Member{
			Name: sanitizeName(file.Name), Mode: file.Mode(), Size: int64(file.UncompressedSize64),
			Zip: &file.FileHeader, Content: content,
		})
		content.Close() // only repeats an error that Read returned
		if !shouldContinue {
			return nil
		}
	}
	return nil
}

// withZipReader opens the zip archive in r, counts its members' declared sizes against MaxBytes and
// calls use. The reader is valid until use returns.
func (u *Unpacker) withZipReader(r io.Reader, size int64, use func(*zip.Reader) error) error {
	stored, err := u.openRandomAccess(FormatZip, r, size)
	if err != nil {
		return err
	}
	defer stored.Close() // read-only
	reader, err := zip.NewReader(stored, stored.size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return wrapCorrupt(FormatZip, err)
	}
	reader.RegisterDecompressor(zip.Deflate, flate.NewReader)
	reader.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor(zstd.WithDecoderMaxWindow(maxZstdWindowBytes)))
	// The declared sizes can be trusted, because archive/zip fails on a file that exceeds its own.
	for _, file := range reader.File {
		if err := u.countBytes(&u.memberBytes, int64(file.UncompressedSize64)); err != nil {
			return err
		}
	}
	return use(reader)
}

func openZipFile(file *zip.File) (io.ReadCloser, error) {
	const encryptedFlag = 1
	if file.Flags&encryptedFlag != 0 {
		return nil, wrapCorrupt(FormatZip, errors.New("a member is encrypted; unpack the archive first"))
	}
	content, err := file.Open()
	if err != nil {
		return nil, wrapCorrupt(FormatZip, err)
	}
	return struct {
		io.Reader
		io.Closer
	}{memberReader{FormatZip, content}, content}, nil
}

// sanitizeName converts a stored member name to a non-empty, valid UTF-8, slash-separated path that
// stays inside the archive.
func sanitizeName(name string) string {
	name = strings.ToValidUTF8(strings.ReplaceAll(name, `\`, "/"), "_")
	return cmp.Or(path.Clean("/" + name)[1:], "_")
}

// A memberReader wraps the read errors of a member's content in a CorruptError.
type memberReader struct {
	format  Format
	content io.Reader
}

func (r memberReader) Read(p []byte) (int, error) {
	n, err := r.content.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = wrapCorrupt(r.format, err)
	}
	return n, err
}
