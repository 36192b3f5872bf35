package hub_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/tracegate/tracegate/hub"
	"github.com/tracegate/tracegate/hub/hubtest"
)

func TestClient_SendsTokenOnlyToEndpoint(t *testing.T) {
	for _, test := range []struct {
		status         int
		header, format string
	}{{302, "Location", "%s"}, {200, "Link", `<%s>; rel="next"`}} {
		t.Run(test.header, func(t *testing.T) {
			server, client := startHub(t)
			otherPort := strings.Replace(server.StorageURL, "localhost", "127.0.0.1", 1)
			header := http.Header{test.header: {fmt.Sprintf(test.format, otherPort+"/x")}}
			server.InjectFaults(hubtest.Fault{Match: "/tree/", Status: test.status, Header: header, Body: "[]"})
			_, _ = client.ListFiles(t.Context(), tracesRepo, "", "")
			if requests := server.FindRequests(otherPort); len(requests) != 1 || requests[0].Contains(hubtest.Token) {
				t.Errorf("got %v, want one request without the token", requests)
			}
		})
	}
}

func TestRetry_UsesRequestedDelay(t *testing.T) {
	for _, test := range []struct {
		name, rateLimit, retryAfter string
		want                        time.Duration
	}{
		{"RateLimit takes precedence", `"api";r=0;t=55`, "3", 56 * time.Second},
		{"exhausted quota", `"pages";r=9;t=1, "api";r=0;t=2`, "", 3 * time.Second},
		{"Retry-After", `"api";r=400;t=55`, "3", 3 * time.Second},
		{"too long to retry", "", "3600", 0},
	} {
		t.Run(test.name, func(t *testing.T) {
			server, _ := startHub(t)
			server.InjectFaults(hubtest.Fault{Status: 429, Header: http.Header{"Ratelimit": {test.rateLimit}, "Retry-After": {test.retryAfter}}})
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			var waited time.Duration
			client := newClient(t, hub.Config{Endpoint: server.URL, OnRetry: func(_ error, wait time.Duration) { waited = wait; stop() }})
			if err := client.CheckToken(ctx); err == nil || waited != test.want {
				t.Errorf("delay %v, want %v; error %v", waited, test.want, err)
			}
		})
	}
}

func TestCreateRepo_IsIdempotentAndPrivate(t *testing.T) {
	server, client := startHub(t)
	newRepo := hub.Repo{Kind: hub.Dataset, ID: "alice/new"}
	server.InjectFaults(hubtest.Fault{Match: "/create", Status: 409, Body: `{"error":"another conflicting operation is in progress"}`})
	err := errors.Join(client.CreateRepo(t.Context(), newRepo, true), client.CreateRepo(t.Context(), newRepo, false))
	if err != nil || !must(client.FetchRepoInfo(t.Context(), newRepo, "")).Private || client.CheckToken(t.Context()) != nil {
		t.Errorf("creating twice: %v", err)
	}
	for _, token := range []string{"", "wrong"} {
		isInvalid := token != ""
		_, err := newClient(t, hub.Config{Endpoint: server.URL, Token: token}).FetchRepoInfo(t.Context(), newRepo, "")
		if hub.IsInvalidToken(err) != isInvalid || hub.IsRepoNotFound(err) == isInvalid {
			t.Errorf("token %q: %v", token, err)
		}
	}
}
