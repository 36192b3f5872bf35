package daemon

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/tracegate/tracegate/replay/journal"
	"github.com/tracegate/tracegate/replay/proxy"
)

// ErrNotFound means that the proxy has no such call or endpoint.
var ErrNotFound = errors.New("call or endpoint not found")

// A PendingCall is a tool call that awaits approval: the decoded form of a [proxy.Ask].
type PendingCall struct {
	ProxyID int                 `json:"proxy"`
	ID      int64               `json:"id"`
	Expires time.Time           `json:"expires"`
	Call    journal.StoredEntry `json:"call"`
}

// ListPendingCalls returns the calls that await approval.
func (p Proxy) ListPendingCalls(ctx context.Context) ([]PendingCall, error) {
	calls, err := sendRequest[[]PendingCall](ctx, p, http.MethodGet, "asks")
	for i := range calls {
		calls[i].ProxyID = p.ID
	}
	return calls, err
}

// FetchStats returns the proxy's counters.
func (p Proxy) FetchStats(ctx context.Context) (proxy.Stats, error) {
	return sendRequest[proxy.Stats](ctx, p, http.MethodGet, "stats")
}

// AnswerCall resolves the pending call id. action is "approve" or "deny".
func (p Proxy) AnswerCall(ctx context.Context, id int64, action string) error {
	_, err := sendRequest[struct{}](ctx, p, http.MethodPost, fmt.Sprintf("asks/%d/%s", id, action))
	return err
}

// Stop requests that the proxy drain its responses and exit. It does not wait.
func (p Proxy) Stop(ctx context.Context) error {
	_, err := sendRequest[struct{}](ctx, p, http.MethodPost, "stop")
	return err
}

// sendRequest calls the control API of p and decodes the JSON response.
func sendRequest[T any](ctx context.Context, p Proxy, method, path string) (result T, err error) {
	r, err := http.NewRequestWithContext(ctx, method, p.URL+proxy.APIPrefix+"v1/"+path, nil)
	if err != nil {
		return result, err
	}
	r.Header.Set(proxy.TokenHeader, p.ControlToken)
	// The default transport would send the token through the system's HTTP proxy.
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: 5 * time.Second}
	response, err := client.Do(r)
	if err != nil {
		return result, fmt.Errorf("proxy %d: %w", p.ID, err)
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusOK:
		err = json.UnmarshalRead(response.Body, &result)
		return result, err
	case http.StatusNotFound:
		return result, ErrNotFound
	}
	return result, fmt.Errorf("proxy %d answered %s", p.ID, response.Status)
}
