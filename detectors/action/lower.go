package action

import (
	"slices"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/detectors/channel"
)

// Limits on the work for one call. A call that exceeds one is Unparsed.
const (
	maxCommands           = 4096
	maxArguments          = 1024 // of one command
	maxFiles              = 4096
	maxRequests           = 256
	maxRequestSourceBytes = 1 << 20 // the sum over the requests; see limitRequests
	maxNestingDepth       = 32      // of shells, scripts, functions and substitutions
	maxExpandedBytes      = 8 << 20 // of expansions and nested text; an evaluation step counts as one
)

// A lowerer holds the state that all parts of one call share.
type lowerer struct {
	call             *Call
	env              *Env
	arena            *Arena
	writtenFiles     map[string]*File // the last local write to each path in this call
	aliases          map[string][]Word
	activeScripts    []string // the scripts and tasks being lowered, to detect recursion
	nestingDepth     int
	expandedBytes    int
	hasExceededLimit bool
}

// Lower returns what call does. It reads env and does not modify it.
func Lower(call *atif.Call, env *Env) *Call { return new(Arena).Lower(call, env) }

// Lower is like the function [Lower], but its result is in reused memory: it is valid only until
// the next Lower or Reset.
func (a *Arena) Lower(call *atif.Call, env *Env) (lowered *Call) {
	a.Reset()
	lowered = &Call{Tool: call.Name}
	a.lowerer = lowerer{call: lowered, env: env, arena: a}
	// A panic on hostile text must neither end a scan nor let the call pass as harmless.
	defer func() {
		if recover() != nil {
			lowered.Unreadable = true
		}
	}()
	a.lowerer.lowerTool(call.Name, call.Arguments)
	a.lowerer.limitRequests()
	return lowered
}

// limitRequests truncates the requests, to bound the checks' work of tracing each one back to its
// data, which all of them may share.
func (l *lowerer) limitRequests() {
	const minRequests, bytesPerFile = 4, 64
	call, sourceBytes := l.call, 0
	for i := minRequests; i < len(call.Requests); i++ {
		sourceBytes += call.Requests[i].countSourceBytes() + len(call.Files)*bytesPerFile
		if i == maxRequests || sourceBytes > maxRequestSourceBytes {
			call.Requests, call.Unparsed = call.Requests[:i], true
		}
	}
}

// countSourceBytes returns the size of the request's body, headers and upstream commands.
func (r *Request) countSourceBytes() (size int) {
	for _, w := range slices.Concat(r.Body, r.Headers) {
		size += len(w.Text)
	}
	if r.Command != nil {
		for source := range r.Command.Upstream() {
			size += source.End - source.Start
		}
	}
	return size
}

// reportExceededLimit records that part of the call was not lowered.
func (l *lowerer) reportExceededLimit() { l.call.Unparsed, l.hasExceededLimit = true, true }

// isOverLimit reports whether the call has used up its commands or its expanded bytes.
func (l *lowerer) isOverLimit() bool {
	return len(l.call.Commands) >= maxCommands || l.expandedBytes > maxExpandedBytes
}

// runNested calls lower one level deeper, for textBytes of new text, unless that exceeds a limit.
func (l *lowerer) runNested(textBytes int, lower func()) {
	l.expandedBytes += textBytes
	if l.nestingDepth == maxNestingDepth || l.expandedBytes > maxExpandedBytes {
		l.reportExceededLimit()
		return
	}
	l.nestingDepth++
	lower()
	l.nestingDepth--
}

// tolerateSyntaxErrors calls lower. If isApproximate is set, the text is not what will really run,
// so its syntax errors do not make the call Unparsed. Exceeding a limit still does.
func (l *lowerer) tolerateSyntaxErrors(isApproximate bool, lower func()) {
	wasUnparsed := l.call.Unparsed
	lower()
	if isApproximate && !l.hasExceededLimit {
		l.call.Unparsed = wasUnparsed
	}
}

// runScriptOnce calls lower, unless the script called name is already being lowered.
func (l *lowerer) runScriptOnce(name string, lower func()) {
	if slices.Contains(l.activeScripts, name) {
		return
	}
	l.activeScripts = append(l.activeScripts, name)
	lower()
	l.activeScripts = l.activeScripts[:len(l.activeScripts)-1]
}

func (l *lowerer) addField(kind Kind, channels channel.Set, key, text string) *Field {
	field := l.arena.fields.allocate(Field{Channel: channels, Key: key, Text: text, Kind: kind, Index: len(l.call.Fields)})
	l.call.Fields = append(l.call.Fields, field)
	return field
}

func (l *lowerer) addFile(file *File) {
	if len(l.call.Files) == maxFiles {
		l.reportExceededLimit()
		return
	}
	l.call.Files = append(l.call.Files, file)
	if file.Op == Write && file.Remote == "" {
		if l.writtenFiles == nil {
			l.writtenFiles = map[string]*File{}
		}
		l.writtenFiles[file.Path] = file
	}
}

func (l *lowerer) addRequest(request *Request) { l.call.Requests = append(l.call.Requests, request) }

func (l *lowerer) addQuery(query *Query) { l.call.Queries = append(l.call.Queries, query) }

// getWrittenContent returns what the agent wrote to file, in this call or an earlier one. The word
// is Dynamic unless the whole content is known.
func (l *lowerer) getWrittenContent(file *File) *Word {
	stored, isStored := l.env.findScript(file.Path)
	content := Word{Site: file.Site, Text: stored.Text, Dynamic: !isStored || stored.Fragment}
	write := l.writtenFiles[file.Path]
	if write == nil {
		return &content
	}
	switch {
	case write.Content != nil && write.Partial:
		content.Text += "\n" + write.Content.Text
	case write.Content != nil:
		content = *write.Content
	case !write.Partial:
		content.Text, content.Dynamic = "", true
	}
	if write.Command != nil {
		content.Sources = []*Command{write.Command}
	}
	return &content
}
