package scrub

import (
	"archive/tar"
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/tracegate/tracegate/corpus/archive"
)

// An archiveWriter writes the members of one archive.
type archiveWriter interface {
	// createMember writes the header of member under a new name, and returns the writer for its content.
	createMember(member archive.Member, name, linkTarget string, size int64) (io.Writer, error)
	io.Closer
}

// scrubArchive writes a tar or zip archive with the scrubbed members of src to dst.
func (p *filePass) scrubArchive(dst io.Writer, src source, format archive.Format) error {
	var writer archiveWriter = tarWriter{tar.NewWriter(dst), p}
	reader := src.Reader
	if format == archive.FormatZip {
		writer = zipWriter{zip.NewWriter(dst)}
		if src.readerAt != nil {
			reader = io.NewSectionReader(src.readerAt, 0, src.size)
			tail := make([]byte, min(src.size, sniffLen))
			n, _ := src.readerAt.ReadAt(tail, src.size-int64(len(tail))) // Members reports a read error
			p.scanContainerMetadata(tail[:n])
		}
	}
	usedNames, isDryRun := nameSet{}, dst == io.Discard
	for member, err := range p.unpacker.Members(format, reader, src.size) {
		if err != nil {
			return err
		}
		if err := errors.Join(p.ctx.Err(), p.scrubMember(writer, member, usedNames, src.depth+1, isDryRun)); err != nil {
			return fmt.Errorf("%s: %w", member.Name, err)
		}
	}
	if isDryRun {
		return nil
	}
	return writer.Close()
}

// scrubMember writes one scrubbed member to writer, or records it as omitted. In a dry run it only searches.
func (p *filePass) scrubMember(writer archiveWriter, member archive.Member, usedNames nameSet, depth int, isDryRun bool) error {
	var linkTarget string
	var reason OmitReason
	content := &spillBuffer{dir: p.scrubber.options.Out}
	defer content.removeFile()
	file, isTarLink := &p.job.file, member.Tar != nil && member.Tar.Linkname != ""
	switch {
	case file.selection != nil && file.selection.Excludes(filepath.Join(file.Path+archive.MemberSeparator, member.Name)):
		reason = Excluded
	case member.IsFile():
		var dst io.Writer = content
		if isDryRun {
			dst = io.Discard
		}
		var err error
		if reason, err = p.scrubContent(dst, source{Reader: member.Content, size: member.Size, name: member.Name, depth: depth}); err != nil {
			return err
		}
	case isTarLink && isInternalLink(member):
		linkTarget = p.scrubber.scrubPath(member.Tar.Linkname, &p.stats)
	case isTarLink, member.Mode&fs.ModeSymlink != 0:
		reason = ExternalLink
	case !member.Mode.IsDir():
		reason = BinaryFile
	}
	if reason != "" {
		p.stats.omittedMembers = append(p.stats.omittedMembers, OmittedMember{p.scrubber.maskForDisplay(member.Name), reason})
		return nil
	}
	name := p.scrubber.scrubPath(member.Name, &p.stats)
	if member.Mode.IsDir() {
		name += "/"
	} else {
		name = usedNames.reserveUnique(name)
	}
	if isDryRun {
		if member.Tar != nil {
			p.scrubTarHeader(member)
		}
		return nil
	}
	dst, err := writer.createMember(member, name, linkTarget, content.size)
	if err != nil {
		return err
	}
	return content.copyTo(dst)
}

// isInternalLink reports whether the target of a tar link is inside the archive.
func isInternalLink(member archive.Member) bool {
	target := member.Tar.Linkname
	if member.Tar.Typeflag == tar.TypeSymlink {
		target = path.Join(path.Dir(member.Name), target)
	}
	return !path.IsAbs(member.Tar.Linkname) && fs.ValidPath(path.Clean(target))
}

// scrubTarHeader returns a header with the type, mode, time and masked owner of member. It drops extended
// attributes, which hold download URLs and the like.
func (p *filePass) scrubTarHeader(member archive.Member) *tar.Header {
	original := member.Tar
	for key, value := range original.PAXRecords {
		if strings.Contains(key, ".") || key == "comment" {
			p.scanContainerMetadata([]byte(value))
		}
	}
	header := &tar.Header{
		Typeflag: original.Typeflag, Mode: original.Mode, ModTime: original.ModTime, Uid: original.Uid, Gid: original.Gid,
		Uname: p.scrubber.scrubMetadata(original.Uname, &p.stats), Gname: p.scrubber.scrubMetadata(original.Gname, &p.stats),
	}
	if member.IsFile() {
		header.Typeflag = tar.TypeReg // a sparse file is written in full
	}
	return header
}

type tarWriter struct {
	*tar.Writer
	pass *filePass
}

func (w tarWriter) createMember(member archive.Member, name, linkTarget string, size int64) (io.Writer, error) {
	header := w.pass.scrubTarHeader(member)
	header.Name, header.Linkname, header.Size = name, linkTarget, size
	return w.Writer, w.WriteHeader(header)
}

type zipWriter struct{ *zip.Writer }

func (w zipWriter) createMember(member archive.Member, name, _ string, _ int64) (io.Writer, error) {
	header := &zip.FileHeader{Name: name, Method: min(member.Zip.Method, zip.Deflate), Modified: member.Zip.Modified}
	header.SetMode(member.Mode)
	return w.CreateHeader(header)
}
