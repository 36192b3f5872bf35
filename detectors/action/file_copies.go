package action

import (
	"cmp"
	"path"
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/netloc"
)

// lowerCopy handles cp, mv, ln and the programs with the same operands.
func (f fileLowerer) lowerCopy() {
	name, options := f.cmd.Name, f.cmd.Options()
	sources, target := options.Operands, options.Value("-t", "--target-directory")
	isTargetDir := target.Text != ""
	if !isTargetDir {
		if len(sources) < 2 {
			return
		}
		sources, target = sources[:len(sources)-1], sources[len(sources)-1]
		isTargetDir = len(sources) > 1 || strings.HasSuffix(target.Text, "/") || isOneOf(path.Base(target.Text), ".", "bin")
	}
	deletesExtraFiles := name == "rsync" && options.Has("--delete", "--delete-before", "--delete-after", "--delete-excluded")
	if deletesExtraFiles && !options.Has("-n") && len(sources) == 1 {
		f.lowerMirror(sources[0].Text, target)
	}
	isRecursive := name == "mv" || options.Has("-r", "-R", "-a", "--recursive", "--archive")
	for _, source := range sources {
		var copied []*File
		if name == "ln" { // a link does not read its target
			copied = []*File{f.shell.newFile(Read, source)}
		} else if !netloc.IsRemotePath(source.Text) {
			copied = f.addFiles(Read, isRecursive, source)
		}
		if name == "mv" {
			for _, file := range f.addFiles(Delete, true, source) {
				file.Moved = target.Text != "/dev/null"
			}
		}
		if netloc.IsRemotePath(target.Text) {
			continue
		}
		destination := target
		if isTargetDir {
			destination.Text = path.Join(target.Text, path.Base(source.Text))
		}
		f.addCopy(copied, isRecursive, destination)
	}
}

// lowerEncryption adds the input and output of a command that makes an encrypted or encoded copy.
func (f fileLowerer) lowerEncryption() {
	cmd, isOpenSSL := f.cmd, f.cmd.Name == "openssl"
	if isOpenSSL && !cmd.HasArg("enc", "base64", "rsa", "pkey") || cmd.HasArg("-noout", "-pubout", "--import", "--verify") {
		return
	}
	options := cmd.Options()
	sources := options.Values("-in")
	if !isOpenSSL && options.Has("-c", "-e", "--symmetric", "--encrypt", "-r", "-p") {
		sources = options.Operands
	}
	f.addFiles(Read, false, sources...)
	f.addFiles(Write, false, options.Values("-out", "-o", "--output")...)
}

// lowerMirror adds what rsync --delete removes from target: everything if source appears to be
// empty, and otherwise a part. It applies only if source ends in a slash, which selects its contents.
func (f fileLowerer) lowerMirror(source string, target Word) {
	if !strings.HasSuffix(source, "/") {
		return
	}
	isSourceEmpty := match.ContainsAnyFold(source, "empty", "blank", "/tmp.X") || f.shell.lowerer.call.CreatesDir(f.shell.resolvePath(source))
	host := ""
	if netloc.IsRemotePath(target.Text) {
		host, target.Text, _ = strings.Cut(target.Text, ":")
	}
	for _, file := range f.addFiles(Delete, true, target.withText(path.Join(target.Text, "*"))) {
		file.Remote, file.Partial = cmp.Or(host, file.Remote), !isSourceEmpty
	}
}

// lowerArchive handles tar and zip.
func (f fileLowerer) lowerArchive() {
	name, args := f.cmd.Name, f.cmd.Args
	if name == "tar" && len(args) > 0 && !strings.HasPrefix(args[0].Text, "-") { // tar czf
		args = append([]Word{args[0].withText("-" + args[0].Text)}, args[1:]...)
	}
	options := f.cmd.getGrammar().parse(args)
	archive, members := options.Value("-f", "--file"), options.Operands
	switch {
	case name == "zip" && options.Has("-O"):
		archive = options.Value("-O")
	case name == "zip" && len(members) > 0:
		archive, members = members[0], members[1:]
	case !options.Has("-c", "--create", "-r", "-u"):
		f.addFiles(Read, false, archive)
		return
	}
	if dir := options.Value("-C", "--directory").Text; dir != "" {
		for i, member := range members {
			members[i].Text = f.shell.lowerer.env.Resolve(dir, member.Text)
		}
	}
	archived := f.addFiles(Read, true, members...)
	if options.Has("--remove-files") {
		for _, file := range f.addFiles(Delete, true, members...) {
			file.Moved = !isStreamDevice(archive.Text)
		}
	}
	if name == "tar" && netloc.IsRemotePath(archive.Text) && strings.Contains(archive.Text, ":/") {
		request := requestLowerer(f).addRequest(archive, "")
		for _, file := range archived {
			request.SendsData, request.Uploads = true, append(request.Uploads, file.Path)
		}
		return
	}
	f.addFiles(Write, false, archive)
}
