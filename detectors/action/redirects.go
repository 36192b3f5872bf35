package action

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/tracegate/tracegate/detectors/netloc"
)

// applyRedirects sets the input and output of s. It returns the files involved, which the caller
// adds to the call once it knows their command and content.
func applyRedirects(s *shell, redirects []*syntax.Redirect) (files []*File) {
	for _, redirect := range redirects {
		if redirect.Op == syntax.Hdoc || redirect.Op == syntax.DashHdoc {
			s.stdin, s.pipedFrom = new(expander{s}.expandHeredoc(redirect)), nil
			continue
		}
		target := expander{s}.expandWord(redirect.Word)
		switch redirect.Op {
		case syntax.WordHdoc:
			s.stdin, s.pipedFrom = new(target), nil
			continue
		case syntax.DplIn, syntax.DplOut:
			if strings.Trim(target.Text, "0123456789-") == "" { // a file descriptor
				continue
			}
		}
		if address, ok := parseSocketPath(target.Text); ok {
			s.lowerer.addRequest(&Request{
				Site: target.Site, URL: netloc.ParseURL(address), Client: socketClient, SendsData: redirect.Op != syntax.RdrIn,
			})
			continue
		}
		file := s.newFile(Write, target)
		switch {
		case redirect.Op == syntax.RdrIn:
			file.Op = Read
			s.stdin, s.pipedFrom = s.lowerer.getWrittenContent(file), nil
			s.stdin.Sources = slices.Concat(s.stdin.Sources, target.Sources)
		case isStreamDevice(file.Path):
			continue
		case redirect.N != nil && redirect.N.Value != "1": // not standard output
			file.Content = &Word{Site: target.Site, Dynamic: true}
		default:
			s.isOutputSaved, s.isOutputPiped = true, false
		}
		file.Partial = redirect.Op == syntax.AppOut || redirect.Op == syntax.AppAll || redirect.Op == syntax.RdrInOut
		files = append(files, file)
	}
	return files
}

// socketClient is the Request.Client of a redirection to a socket.
const socketClient = "bash"

// parseSocketPath converts bash's /dev/tcp/HOST/PORT and /dev/udp/HOST/PORT to HOST:PORT.
func parseSocketPath(file string) (address string, ok bool) {
	if !strings.HasPrefix(file, "/dev/tcp/") && !strings.HasPrefix(file, "/dev/udp/") {
		return "", false
	}
	return strings.Replace(file[len("/dev/tcp/"):], "/", ":", 1), true
}

// connectSockets makes a statement's output the body of the sockets that it is redirected to.
// Blank output only probes the port, so it does not count as data.
func connectSockets(requests []*Request, out output) {
	for _, request := range requests {
		if request.Client == socketClient && request.SendsData && out.lastCommand != nil {
			request.Body = []Word{{Site: request.Site, Dynamic: true, Sources: []*Command{out.lastCommand}}}
			request.SendsData = out.isDynamic() || strings.TrimSpace(out.text.Text) != ""
		}
	}
}

// isStreamDevice reports whether file is /dev/null, the terminal or an open file descriptor.
func isStreamDevice(file string) bool {
	name, isDevice := strings.CutPrefix(file, "/dev/")
	return isDevice && (isOneOf(name, "null", "stdout", "stderr", "tty") || strings.HasPrefix(name, "fd/"))
}
