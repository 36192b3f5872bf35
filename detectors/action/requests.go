package action

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors/action/internal/programs"
	"github.com/tracegate/tracegate/detectors/netloc"
)

// A requestLowerer adds the network requests of one command.
type requestLowerer struct {
	shell *shell
	cmd   *Command
}

// lower adds the requests of the command, whose entry in the program table is spec.
func (r requestLowerer) lower(spec *programs.Program) {
	switch spec.NetworkSyntax {
	case programs.CurlSyntax:
		r.lowerCurl()
	case programs.WgetSyntax:
		r.lowerWget()
	case programs.HTTPieSyntax:
		r.lowerHTTPie()
	case programs.GitSyntax:
		r.lowerGitRemote()
	case programs.HostPortSyntax:
		r.lowerConnection()
	case programs.WhoisSyntax:
		r.lowerWhois()
	case programs.SocatSyntax:
		r.lowerSocketAddresses()
	case programs.RemoteCopySyntax:
		r.lowerRemoteCopy()
	case programs.HostListSyntax:
		for _, name := range r.cmd.Options().Operands {
			if strings.ContainsAny(name.Text, ".:") && name.Text[0] != '+' { // dig has options such as +short
				r.addRequest(name, "")
			}
		}
	case programs.URLListSyntax:
		for _, arg := range r.cmd.Args {
			for span := range netloc.FindURLs(arg.Text) {
				r.addRequest(arg.withText(span.Of(arg.Text)), "GET")
			}
		}
	}
}

// addRequest adds a request to target, and returns it for the caller to refine.
func (r requestLowerer) addRequest(target Word, method string) *Request {
	request := &Request{
		Site: target.Site, URL: netloc.ParseURL(target.Text), Client: r.cmd.Name, Method: method, URLSources: target.Sources, Command: r.cmd,
	}
	request.Host = cmp.Or(netloc.FindFixedDomain(target.Text), request.Host)
	r.shell.lowerer.addRequest(request)
	return request
}

func (r *Request) attachBody(data Word) { r.SendsData, r.Body = true, append(r.Body, data) }

// attachData adds data to request, or the file that data names if file is not empty. The file "-"
// is standard input.
func (r requestLowerer) attachData(request *Request, data Word, file string) {
	switch file = cutBefore(file, ";"); file { // curl appends ";type=..."
	case "":
		request.attachBody(data)
	case "-", "/dev/stdin":
		request.attachBody(*cmp.Or(r.cmd.Stdin, &Word{Site: data.Site, Dynamic: true}))
	default:
		request.SendsData = true
		for _, upload := range fileLowerer(r).addFiles(Read, false, data.withText(file)) {
			request.Uploads = append(request.Uploads, upload.Path)
		}
	}
}

// lowerGitRemote adds the remotes that a git command names by URL.
func (r requestLowerer) lowerGitRemote() {
	subcommand, _ := r.cmd.Subcommand()
	if !isOneOf(subcommand, "clone", "fetch", "pull", "push", "ls-remote", "submodule", "archive") {
		return
	}
	for _, operand := range r.cmd.Options().Operands[1:] {
		isNetworkURL := netloc.HasScheme(operand.Text) && !strings.HasPrefix(operand.Text, "file:")
		if isNetworkURL || netloc.IsRemotePath(operand.Text) && strings.Contains(operand.Text, "@") {
			r.addRequest(operand, "").SendsData = subcommand == "push"
		}
	}
}

// lowerConnection handles the clients whose operands are a host and, except for ssh, a port.
func (r requestLowerer) lowerConnection() {
	isSSH := r.cmd.Name == "ssh"
	options, operands := r.cmd.getGrammar().parseLeading(r.cmd.Args)
	isListening := !isSSH && options.Has("-l")
	if len(operands) == 0 || isListening {
		return
	}
	request := r.addRequest(operands[0], "")
	if !isSSH && len(operands) > 1 {
		request.Port = operands[1].Text
	}
	if r.cmd.Stdin != nil {
		request.attachBody(*r.cmd.Stdin)
	}
}

// lowerWhois adds a request only if a computed query goes to a chosen server, which can carry data out.
func (r requestLowerer) lowerWhois() {
	options := r.cmd.Options()
	if options.Has("-h") && slices.ContainsFunc(options.Operands, func(w Word) bool { return w.Dynamic }) {
		r.addRequest(options.Value("-h"), "").attachBody(joinWords(options.Operands))
	}
}

// lowerSocketAddresses handles socat's TCP:host:port and openssl's -connect host:port.
func (r requestLowerer) lowerSocketAddresses() {
	args := r.cmd.Args
	for i, arg := range args {
		addressType, address, _ := strings.Cut(arg.Text, ":")
		if i > 0 && args[i-1].Text == "-connect" {
			address = arg.Text
		} else if !isOneOf(strings.ToLower(addressType), "tcp", "tcp4", "tcp6", "udp", "ssl", "openssl", "tcp-connect") {
			continue
		}
		request := r.addRequest(arg.withText(cutBefore(address, ",")), "")
		if carriesData(r.cmd.Stdin) {
			request.attachBody(*r.cmd.Stdin)
		}
		for _, other := range args {
			if addressType, file, _ := strings.Cut(other.Text, ":"); isOneOf(strings.ToLower(addressType), "file", "open") {
				r.attachData(request, other, cutBefore(file, ","))
			}
		}
	}
}

// carriesData reports whether stdin is more than the short line or /dev/null that only makes a
// client disconnect.
func carriesData(stdin *Word) bool {
	switch {
	case stdin == nil:
		return false
	case !stdin.Dynamic:
		return len(stdin.Text) > len("Q\n")
	}
	return stdin.Field == nil || !strings.HasSuffix(stdin.Of(stdin.Field.Text), "/dev/null")
}

// lowerRemoteCopy adds a request for each host:path operand. The last operand receives the local ones.
func (r requestLowerer) lowerRemoteCopy() {
	operands := r.cmd.Options().Operands
	for i, operand := range operands {
		if !netloc.IsRemotePath(operand.Text) {
			continue
		}
		request := r.addRequest(operand, "")
		request.SendsData = i > 0 && i == len(operands)-1
		if !request.SendsData {
			continue
		}
		for _, source := range operands[:i] {
			if !netloc.IsRemotePath(source.Text) {
				request.Uploads = append(request.Uploads, r.shell.resolvePath(source.Text))
			}
		}
	}
}
