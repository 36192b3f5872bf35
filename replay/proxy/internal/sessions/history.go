package sessions

import (
	"net/http"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/replay/wire"
)

// The headers in which harnesses send the id of a session and of its parent, in order of precedence.
var (
	sessionHeaders = []string{
		"X-Tracegate-Session", "X-Claude-Code-Session-Id", "Thread-Id", "Session-Id", "Session_id",
		"X-Opencode-Session-Id", "X-Session-Id", "X-Session-Affinity",
	}
	parentHeaders = []string{
		"X-Tracegate-Parent-Session", "X-Codex-Parent-Thread-Id", "X-Opencode-Parent-Session-Id", "X-Parent-Session-Id",
	}
)

// A history is the conversation in one request. Messages are decoded on demand, so those that an
// earlier request contained are only hashed. Index 0 is the system prompt.
type history struct {
	sessionID, parentID string // from the headers; may be empty
	clientHash          uint64 // the hash of the API key; 0 if sessionID is set
	previousID          string // the stored response or conversation that the request continues
	tools               []string
	hasTools            bool // the request declares tools that the harness executes

	system       messages.Message
	rawMessages  []rawjson.Value // [0] is absent
	digests      []messageDigest
	prefixHashes []uint64 // [i] covers messages 0 to i
}

// parseHistory reads the session headers and the messages of a request.
func (s *Store) parseHistory(header http.Header, request wire.Request) *history {
	body := request.UnwrappedBody()
	h := &history{
		sessionID:   getFirstHeader(header, sessionHeaders),
		parentID:    getFirstHeader(header, parentHeaders),
		previousID:  request.PreviousID(),
		tools:       messages.ListDeclaredTools(body),
		system:      messages.System(body),
		rawMessages: []rawjson.Value{{}},
	}
	if agentID := getFirstHeader(header, []string{"X-Claude-Code-Agent-Id"}); agentID != "" {
		h.sessionID, h.parentID = h.sessionID+"/"+agentID, h.sessionID
	}
	if h.sessionID == "" {
		h.clientHash = s.hasher.hashStrings(0, getFirstHeader(header, s.apiKeyHeaders))
	}
	h.system.Content = slices.DeleteFunc(h.system.Content, isBillingBlock)
	for _, message := range messages.History(body) {
		h.rawMessages = append(h.rawMessages, message)
	}
	hasToolList := len(h.tools) > 0 && !isHostedSearch(body.Get("tools"))
	h.hasTools = hasToolList || hasAdditionalTools(h.rawMessages)
	s.computeDigests(h)
	return h
}

// getFirstHeader returns a copy of at most 200 bytes of the first non-empty header among names,
// which must be in canonical form.
func getFirstHeader(header http.Header, names []string) string {
	const maxValueLen = 200
	for _, name := range names {
		if values := header[name]; len(values) > 0 && values[0] != "" {
			return strings.Clone(values[0][:min(len(values[0]), maxValueLen)])
		}
	}
	return ""
}

// isBillingBlock reports whether part is the first block of Claude Code's system prompt, which
// changes between requests and so must not be hashed.
func isBillingBlock(part atif.Part) bool {
	return strings.HasPrefix(part.Text, "x-anthropic-billing-header:") && !strings.Contains(part.Text, "\n")
}

// isHostedSearch reports whether tools is the tool list of the auxiliary request with which Claude
// Code runs a web search. That request has the model's query in the user's role.
func isHostedSearch(tools rawjson.Value) bool {
	return tools.Len() == 1 && strings.HasPrefix(tools.At(0).Get("type").Str(), "web_search_2")
}

// hasAdditionalTools reports whether one of the first three input items declares tools.
func hasAdditionalTools(rawMessages []rawjson.Value) bool {
	return slices.ContainsFunc(rawMessages[:min(len(rawMessages), 4)], func(item rawjson.Value) bool {
		return item.Get("type").Str() == "additional_tools"
	})
}

func (h *history) decodeMessage(index int) messages.Message {
	if index == 0 {
		return h.system
	}
	return messages.Decode(h.rawMessages[index])
}

// selectTextCallSyntax enables calls in reply text for a harness that declares no tools. The output
// of such calls returns in the user's role, and must not be attributed to the user.
func (h *history) selectTextCallSyntax() messages.TextCalls {
	if h.hasTools {
		return messages.NoTextCalls
	}
	return messages.TaggedCalls
}

// countInitialMessages returns the number of messages before the agent's first.
func (h *history) countInitialMessages() int {
	if index := slices.IndexFunc(h.digests, func(d messageDigest) bool { return d.speaker == atif.Agent }); index >= 0 {
		return index
	}
	return len(h.digests)
}

// fullHash returns the prefix hash that covers all messages.
func (h *history) fullHash() uint64 { return h.prefixHashes[len(h.prefixHashes)-1] }
