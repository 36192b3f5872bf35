package wire

import (
	"net/http"
	"slices"
	"strings"
)

// A Protocol is the wire format of one model API. Values are comparable.
type Protocol interface {
	// String returns "chat", "responses", "anthropic" or "gemini".
	String() string
	// EncodeErrorBody returns the body of an HTTP error response in the format that this API's clients
	// parse.
	EncodeErrorBody(status int, message string) string
	// APIKeyHeader returns the header in which this API's SDKs send the API key.
	APIKeyHeader() string
	// EncodeBody returns the JSON body that a model server would send for the reply.
	EncodeBody(Reply) string
	// EncodeStream returns the server-sent events that a model server would send for the reply.
	EncodeStream(Reply) string

	// matchesPath reports whether path, without a trailing slash, is the endpoint that generates a reply.
	matchesPath(path string) bool
	newRewriter(*Filter) responseRewriter
	// encodeHeartbeat returns bytes that reset a client's idle timeout and that it otherwise ignores.
	encodeHeartbeat() string
	// encodeErrorEvent returns the events that make a client fail in the middle of a stream.
	encodeErrorEvent(message string) string
}

// The supported protocols: OpenAI Chat Completions, OpenAI Responses, Anthropic Messages and Gemini
// generateContent.
var (
	Chat      Protocol = chatProtocol{}
	Responses Protocol = responsesProtocol{}
	Anthropic Protocol = anthropicProtocol{}
	Gemini    Protocol = geminiProtocol{}
)

var protocols = []Protocol{Chat, Responses, Anthropic, Gemini}

// Protocols returns all supported protocols, in a fixed order.
func Protocols() []Protocol { return slices.Clone(protocols) }

// A responseRewriter parses one response of its protocol, and edits the events while the Filter
// buffers them.
type responseRewriter interface {
	// rewriteBody decides the calls in a response that is one JSON document, and edits body.
	rewriteBody(body *event) error

	// handleEvent reads the next event of a stream, which is the last one in Filter.buffered.
	handleEvent(*event) error
	// isBuffering reports whether the buffered events may be part of a call that is not yet decided.
	isBuffering() bool
	// handleEOF finishes a stream that ended without the protocol's final event. It returns
	// ErrTruncated if the response may be incomplete.
	handleEOF() error

	// appendFollowUp appends the reply, and the notices of its refused calls, to the history in
	// request.
	appendFollowUp(request *jsonDocument)
	// newFollowUpRewriter returns the rewriter for the follow-up response, whose indexes and ids
	// continue those that the client has received.
	newFollowUpRewriter() responseRewriter
}

// DetectProtocol returns the protocol of a request that generates a model reply, or nil for any other
// request.
func DetectProtocol(method, path string) Protocol {
	if method != http.MethodPost {
		return nil
	}
	path = strings.TrimRight(path, "/")
	for _, protocol := range protocols {
		if protocol.matchesPath(path) {
			return protocol
		}
	}
	return nil
}

// GuessClientProtocol guesses the protocol of the client that sent r from its headers and path, so that an
// error for any endpoint has a format that the client parses. It defaults to [Chat].
func GuessClientProtocol(r *http.Request) Protocol {
	switch {
	case r.Header.Get("Anthropic-Version") != "":
		return Anthropic
	case r.Header.Get("X-Goog-Api-Key") != "" || strings.Contains(r.URL.Path, "/v1beta/"):
		return Gemini
	}
	return Chat
}
