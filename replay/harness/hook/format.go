// Package hook implements the pre-tool hook formats of agent harnesses: the input that a harness
// sends, the reply that it expects, and the entry in its settings file.
//
// To add a harness, declare its [Format] in a file format_NAME.go and append it to [Formats].
package hook

import (
	"fmt"
	"time"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/replay/gate"
)

// Formats lists the supported hook formats.
var Formats = []*Format{claudeFormat, codexFormat, geminiFormat}

// A Format describes how one harness calls a hook program before each tool call.
type Format struct {
	Name  string // the argument of `tracegate hook`
	Title string // the harness's product name
	// ProjectDirEnv names the environment variable that contains the project directory while a
	// hook runs. It is empty if the harness sets none.
	ProjectDirEnv string
	// PostInstallNote tells the user which manual step remains after installation.
	PostInstallNote string

	eventName   string        // of the pre-tool event, in the input and in the settings file
	timeoutUnit time.Duration // of the timeout in the settings file
	settings    settingsLocation
	// supportsAsk is true if the harness prompts the user on an "ask" reply. Otherwise the gate's
	// Ask verdict is sent as a denial.
	supportsAsk bool
	// transcriptLags is copied to [Call.TranscriptLags].
	transcriptLags bool

	decodeInput func(format *Format, input rawjson.Value) (*Call, error)
	encodeReply func(format *Format, decision, reason string) ([]byte, error)
}

// A Call is a hook's input: a pending tool call and the session that makes it.
type Call struct {
	ToolCall       atif.Call
	SessionID      string
	Model          string
	Dir            string // the working directory
	TranscriptPath string // empty if the session is not saved
	SubagentID     string // empty for the main agent
	// Unattended is true if the user has disabled the harness's permission prompts.
	Unattended bool
	// TranscriptLags is true if the latest calls may not have been flushed to the transcript yet.
	TranscriptLags bool
}

// ParseCall parses the hook's standard input. An error never quotes input.
func (f *Format) ParseCall(input string) (*Call, error) {
	call, err := f.parseInput(input)
	if err != nil {
		return nil, fmt.Errorf("hook input: %w", err)
	}
	call.TranscriptLags = f.transcriptLags
	return call, nil
}

func (f *Format) parseInput(input string) (*Call, error) {
	if rawjson.IsTooDense(input) {
		return nil, rawjson.ErrTooDense
	}
	root, err := rawjson.Parse(input)
	if err != nil {
		return nil, err
	}
	return f.decodeInput(f, root)
}

// EncodeReply returns the hook's standard output for exit code 0. It is empty if the call may run,
// because an explicit "allow" would bypass the harness's own permission prompts.
func (f *Format) EncodeReply(call *Call, decision *gate.Decision) ([]byte, error) {
	if !decision.Stops() {
		return nil, nil
	}
	canPromptUser := f.supportsAsk && !call.Unattended
	if decision.Verdict == gate.Ask && canPromptUser {
		return f.encodeReply(f, "ask", "tracegate: "+decision.Reason.String())
	}
	return f.encodeReply(f, "deny", decision.Notice())
}
