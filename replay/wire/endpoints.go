package wire

import (
	"net/http"
	"slices"
	"strings"
)

// The path suffixes of the endpoints that never return a tool call.
var (
	callFreePostPaths = []string{
		"/messages/count_tokens", "/responses/input_tokens", "/responses/compact", "/conversations",
		":countTokens", ":embedContent", ":batchEmbedContents", "/cachedContents",
		"/embeddings", "/moderations", "/rerank", "/tokenize", "/detokenize", "/files", "/api/show",
		"/audio/speech", "/audio/transcriptions", "/audio/translations", "/images/generations", "/images/edits",
	}
	callFreeGetPaths = []string{
		"/models", "/api/hello", "/health", "/healthz", "/version", "/props", "/api/tags", "/api/ps",
		"/files", "/key", "/credits", "/usage", "/model/info",
	}
)

// IsCallFreeEndpoint reports whether the response to a request with this method and path is known
// to contain no tool call.
func IsCallFreeEndpoint(method, path string) bool {
	path = strings.TrimRight(path, "/")
	endsWith := func(suffix string) bool { return strings.HasSuffix(path, suffix) }
	switch method {
	case http.MethodHead, http.MethodOptions, http.MethodDelete:
		return true
	case http.MethodGet:
		describesModel := strings.Contains(path, "/models/") && !strings.Contains(path, "/operations") && !endsWith("enerateContent")
		return path == "" || describesModel || slices.ContainsFunc(callFreeGetPaths, endsWith)
	}
	// The other methods of Google's Code Assist API manage the account.
	isAccount := strings.Contains(path, "/v1internal:") && !strings.Contains(strings.ToLower(path), "generate")
	return method == http.MethodPost && (isAccount || slices.ContainsFunc(callFreePostPaths, endsWith))
}
