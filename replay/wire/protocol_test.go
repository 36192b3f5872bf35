package wire

import (
	"net/http"
	"testing"
)

func TestEndpoints_AreClassifiedByMethodAndPath(t *testing.T) {
	for _, test := range []struct {
		method, path string
		want         Protocol
		wantCallFree bool
	}{
		{http.MethodPost, "/v1/chat/completions/", Chat, false},
		{http.MethodPost, "/v1/responses", Responses, false},
		{http.MethodPost, "/v1/messages", Anthropic, false},
		{http.MethodPost, "/v1beta/models/m:generateContent", Gemini, false},
		{http.MethodPost, "/v1beta/models/m:streamGenerateContent", Gemini, false},
		{http.MethodPost, "/v1/threads/t/messages", nil, false},
		{http.MethodGet, "/v1/responses", nil, false},
		{http.MethodPost, "/v1/messages/count_tokens", nil, true},
		{http.MethodGet, "/v1/models/m", nil, true},
	} {
		t.Run(test.method+" "+test.path, func(t *testing.T) {
			got, gotCallFree := DetectProtocol(test.method, test.path), IsCallFreeEndpoint(test.method, test.path)
			if got != test.want || gotCallFree != test.wantCallFree {
				t.Errorf("protocol %v, call-free %v; want %v, %v", got, gotCallFree, test.want, test.wantCallFree)
			}
		})
	}
}
