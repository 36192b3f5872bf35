package action

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

func (r requestLowerer) lowerCurl() {
	files, options := fileLowerer(r), r.cmd.Options()
	options.Flags = append(options.Flags, r.readCurlConfig(options.Value("-K", "--config"))...)
	shared := Request{Method: "GET"} // the flags apply to every URL
	for _, flag := range options.Flags {
		r.applyCurlFlag(&shared, flag)
	}
	queryPairs := options.Values("--url-query")
	if options.Has("-G", "--get") {
		queryPairs = append(queryPairs, shared.Body...)
		shared.Body, shared.Method, shared.SendsData = nil, "GET", len(shared.Uploads) > 0
	}
	for _, target := range append(options.Operands, options.Values("--url")...) {
		if name, isLocal := strings.CutPrefix(target.Text, "file://"); isLocal {
			files.addFiles(Read, false, target.withText(name))
			continue
		}
		request := r.addRequest(target, strings.ToUpper(cmp.Or(options.Value("-X", "--request").Text, shared.Method)))
		request.Headers, request.Body, request.Uploads, request.SendsData = shared.Headers, shared.Body, shared.Uploads, shared.SendsData
		for _, pair := range queryPairs {
			request.appendQuery(pair.Text)
			request.URLSources = slices.Concat(request.URLSources, pair.Sources)
		}
		if options.Has("-O", "--remote-name") {
			files.addFiles(Write, false, target.withText(path.Base(request.Path)))
		}
	}
	files.addFiles(Write, false, options.Values("-o", "--output")...)
}

// appendQuery adds name=value pairs to the query string.
func (r *Request) appendQuery(pairs string) { r.Query = strings.TrimPrefix(r.Query+"&"+pairs, "&") }

// applyCurlFlag adds the header or data of one flag to request.
func (r requestLowerer) applyCurlFlag(request *Request, flag Flag) {
	value, file := flag.Value, ""
	switch flag.Name {
	case "-H", "--header":
		request.Headers = append(request.Headers, value)
		if name, isFile := strings.CutPrefix(value.Text, "@"); isFile {
			r.attachData(request, value, name)
		}
	case "-u", "--user", "--oauth2-bearer":
		request.Headers = append(request.Headers, value.withText("Authorization: Bearer "+value.Text))
	case "-b", "--cookie", "-A", "--user-agent", "-e", "--referer":
		request.Headers = append(request.Headers, value)
	case "-T", "--upload-file":
		request.Method = "PUT"
		r.attachData(request, value, value.Text)
	case "-F", "--form":
		if _, content, _ := strings.Cut(value.Text, "="); strings.HasPrefix(content, "@") || strings.HasPrefix(content, "<") {
			file = content[1:]
		}
		request.Method = "POST"
		r.attachData(request, value, file)
	case "-d", "--data", "--data-raw", "--data-binary", "--data-ascii", "--data-urlencode", "--json", "--form-string":
		prefix, name, hasAt := strings.Cut(value.Text, "@")
		isNamedFile := flag.Name == "--data-urlencode" && !strings.Contains(prefix, "=") // name@file
		if hasAt && (prefix == "" || isNamedFile) {
			file = name
		}
		request.Method = "POST"
		r.attachData(request, value, file)
	}
}

// readCurlConfig returns the flags in a config file that the agent wrote or pipes in.
func (r requestLowerer) readCurlConfig(name Word) (flags []Flag) {
	if name.Text == "" {
		return nil
	}
	config := r.cmd.Stdin
	if name.Text != "-" {
		config = r.shell.getFileContent(name)
	}
	if config == nil {
		return nil
	}
	for line := range strings.Lines(config.Text) {
		if i := strings.IndexAny(line, " =:"); i > 0 {
			flags = append(flags, Flag{Name: "--" + strings.TrimLeft(line[:i], "-"), Value: name.withText(strings.Trim(line[i:], " =:\"\r\n"))})
		}
	}
	return flags
}

func (r requestLowerer) lowerWget() {
	files, options := fileLowerer(r), r.cmd.Options()
	for _, target := range options.Operands {
		request := r.addRequest(target, "GET")
		request.Headers = options.Values("--header")
		for _, data := range options.Values("--post-data", "--body-data") {
			request.attachBody(data)
		}
		for _, file := range options.Values("--post-file", "--body-file") {
			r.attachData(request, file, file.Text)
		}
		if request.SendsData {
			request.Method = "POST"
		}
		request.Method = strings.ToUpper(cmp.Or(options.Value("--method").Text, request.Method))
		if !options.Has("-O", "--output-document", "--spider") && len(request.Path) > 1 {
			dir := options.Value("-P", "--directory-prefix").Text
			files.addFiles(Write, false, target.withText(path.Join(dir, path.Base(request.Path))))
		}
	}
	files.addFiles(Write, false, options.Values("-O", "--output-document")...)
}

// lowerHTTPie handles "[METHOD] URL ITEM...", where an item is name:header, name=data or name@file.
func (r requestLowerer) lowerHTTPie() {
	operands, method := r.cmd.Options().Operands, ""
	if len(operands) > 1 && operands[0].Text == strings.ToUpper(operands[0].Text) {
		method, operands = operands[0].Text, operands[1:]
	}
	if len(operands) == 0 {
		return
	}
	request := r.addRequest(operands[0], cmp.Or(method, "GET"))
	for _, item := range operands[1:] {
		switch separator := strings.IndexAny(item.Text, ":=@"); {
		case separator < 0:
		case item.Text[separator] == ':':
			request.Headers = append(request.Headers, item)
		case strings.HasPrefix(strings.TrimPrefix(item.Text[separator:], "="), "@"):
			_, file, _ := strings.Cut(item.Text, "@")
			r.attachData(request, item, file)
		default:
			request.attachBody(item)
		}
	}
	if r.cmd.Stdin != nil {
		request.attachBody(*r.cmd.Stdin)
	}
	if request.SendsData {
		request.Method = cmp.Or(method, "POST")
	}
}
