package wire

import (
	"net/http"
	"strings"

	"github.com/tracegate/tracegate/atif/rawjson"
)

// geminiProtocol is the Gemini generateContent API, as served by Google AI, Vertex AI and Code
// Assist.
type geminiProtocol struct{}

func (geminiProtocol) String() string       { return "gemini" }
func (geminiProtocol) APIKeyHeader() string { return "X-Goog-Api-Key" }

func (geminiProtocol) matchesPath(path string) bool {
	return strings.HasSuffix(path, ":generateContent") || strings.HasSuffix(path, ":streamGenerateContent")
}

// encodeHeartbeat returns blank lines, because Gemini's clients lose the event that follows a
// comment.
func (geminiProtocol) encodeHeartbeat() string { return "\n\n" }

func (geminiProtocol) EncodeErrorBody(status int, message string) string {
	name := "INVALID_ARGUMENT"
	switch {
	case status == http.StatusUnauthorized:
		name = "UNAUTHENTICATED"
	case status == http.StatusForbidden:
		name = "PERMISSION_DENIED"
	case status == http.StatusGatewayTimeout:
		name = "DEADLINE_EXCEEDED"
	case status >= http.StatusInternalServerError:
		name = "UNAVAILABLE"
	}
	return encodeObject("error", encodeObject("code", encodeInt(status), "message", rawjson.Quote(message), "status", rawjson.Quote(name)))
}

// encodeErrorEvent returns the error twice: Google's SDKs raise it only from bare JSON, which
// clients that parse events skip.
func (p geminiProtocol) encodeErrorEvent(message string) string {
	body := p.EncodeErrorBody(http.StatusBadGateway, message)
	return newEvent("", body).String() + body + "\n\n"
}

func (geminiProtocol) EncodeBody(reply Reply) string {
	return encodeGeminiResponse(reply, encodeGeminiParts(reply), true)
}

func (geminiProtocol) EncodeStream(reply Reply) string {
	var events []*event
	for _, part := range encodeGeminiParts(reply) {
		events = append(events, newEvent("", encodeGeminiResponse(reply, []string{part}, false)))
	}
	return encodeEvents(append(events, newEvent("", encodeGeminiResponse(reply, []string{`{"text":""}`}, true))))
}

func encodeGeminiResponse(reply Reply, parts []string, last bool) string {
	var finish, usage string
	if u := reply.Usage; last {
		finish = `"STOP"`
		usage = encodeObject("promptTokenCount", encodeInt(u.Prompt), "candidatesTokenCount", encodeInt(u.Completion),
			"totalTokenCount", encodeInt(u.Prompt+u.Completion))
	}
	candidate := encodeObject("content", encodeObject("role", `"model"`, "parts", encodeArray(parts...)), "finishReason", finish, "index", "0")
	return encodeObject("candidates", encodeArray(candidate), "usageMetadata", usage, "modelVersion", rawjson.Quote(reply.Model), "responseId", rawjson.Quote(reply.ID))
}

func encodeGeminiParts(reply Reply) (parts []string) {
	if reply.Reasoning != "" {
		parts = append(parts, encodeObject("text", rawjson.Quote(reply.Reasoning), "thought", "true"))
	}
	if reply.Text != "" {
		parts = append(parts, encodeObject("text", rawjson.Quote(reply.Text)))
	}
	signature := placeholderSignature
	for _, call := range reply.Calls {
		function := encodeObject("id", quoteOrOmit(call.ID), "name", rawjson.Quote(call.Name), "args", call.encodeArgumentObject())
		parts, signature = append(parts, encodeObject("functionCall", function, "thoughtSignature", signature)), ""
	}
	return parts
}
