package wire

import (
	"io"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// The tests refuse a call whose arguments contain refusedMarker. The padding in refusedCommand
// reveals any fragment of the call that leaks.
const (
	refusedMarker  = "xyzzy"
	refusedCommand = "¶¶¶¶¶¶¶¶¶¶¶¶ " + refusedMarker + " ¶¶¶¶¶¶¶¶¶¶¶¶"
	testNotice     = "NOTICE"
)

func hasRefusedMarker(call Call) bool { return strings.Contains(call.Arguments.Raw(), refusedMarker) }

func refuseMarkedCalls(call Call, _ string) string {
	if hasRefusedMarker(call) {
		return testNotice
	}
	return ""
}

func newBashReply(commands ...string) Reply {
	reply := Reply{ID: "r", Model: "m", Reasoning: "Hm.", Text: "Working."}
	for i, command := range commands {
		call := atif.Call{ID: "c" + encodeInt(i), Name: "Bash", Arguments: rawjson.StringObject("command", command)}
		reply.Calls = append(reply.Calls, Call{Call: messages.Call{Call: call}})
	}
	return reply
}

func filterStream(p Protocol, in io.Reader) (string, error) {
	var out strings.Builder
	err := (&Filter{Request: Request{Protocol: p}, Decide: refuseMarkedCalls}).RewriteStream(&out, in)
	return out.String(), err
}

func filterText(p Protocol, text string, isStream bool) (string, error) {
	if isStream {
		return filterStream(p, strings.NewReader(text))
	}
	return (&Filter{Request: Request{Protocol: p}, Decide: refuseMarkedCalls}).RewriteBody(text)
}

// parseUnambiguous returns the text and the commands in response. It fails the test if a Filter
// would change response, which means that clients could parse it in different ways.
func parseUnambiguous(t testing.TB, p Protocol, response string, isStream bool) (text string, commands []string) {
	t.Helper()
	f := Filter{Request: Request{Protocol: p}, OnReply: func(reply Reply) { text = reply.Text }, Decide: func(call Call, _ string) string {
		commands = append(commands, call.Arguments.Get("command").Str()+call.Arguments.Str())
		return ""
	}}
	var again strings.Builder
	var err error
	if isStream {
		err = f.RewriteStream(&again, strings.NewReader(response))
	} else {
		var whole string
		whole, err = f.RewriteBody(response)
		again.WriteString(whole)
	}
	if err != nil || again.String() != response {
		t.Fatalf("a second pass gave %v, and changed\n%s\ninto\n%s", err, response, &again)
	}
	return text, commands
}

// encodeTestEvents returns one event for each line of JSON. In lines, ' means a double quote and `
// an escaped double quote.
func encodeTestEvents(p Protocol, lines ...string) string {
	var out strings.Builder
	for _, line := range lines {
		line = strings.NewReplacer("'", `"`, "`", `\"`).Replace(line)
		if p == Anthropic || p == Responses {
			out.WriteString("event: " + parseJSON(line).Get("type").Str() + "\n")
		}
		out.WriteString("data: " + line + "\n\n")
	}
	return out.String()
}
