package proxy_test

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tracegate/tracegate/replay/proxy"
)

func TestAsk_FollowsPolicyWithoutAnAnswer(t *testing.T) {
	for _, test := range []struct {
		policy proxy.AskPolicy
		want   []string
	}{
		{"", nil},
		{proxy.AskBlock, nil},
		{proxy.AskWait, nil},
		{proxy.AskAllow, []string{"doubtful"}},
	} {
		t.Run(cmp.Or(string(test.policy), "default"), func(t *testing.T) {
			p := newTestProxy(t, proxy.Config{OnAsk: test.policy, AskTimeout: 10 * time.Millisecond}, nil)
			p.queueReplies(newBashReply("doubtful", "forbidden"))
			if _, got := chatStream.parseResponse(t, p.sendFirstRequest(chatStream)); !slices.Equal(got, test.want) || len(p.PendingAsks()) > 0 {
				t.Errorf("released %q with %d asks pending, want %q and none", got, len(p.PendingAsks()), test.want)
			}
		})
	}
}

func TestAsk_IsAnsweredWithControlToken(t *testing.T) {
	control := http.Header{proxy.TokenHeader: {"control"}}
	for _, test := range []struct {
		action       string
		wantReleased int
	}{{"approve", 1}, {"deny", 0}} {
		t.Run(test.action, func(t *testing.T) {
			p := newTestProxy(t, proxy.Config{OnAsk: proxy.AskWait, ControlToken: "control"}, nil)
			p.queueReplies(newBashReply("doubtful " + githubToken))
			answered := make(chan testResponse)
			go func() { answered <- p.sendFirstRequest(chatStream) }()
			waitUntil(t, "the call waits", func() bool { return len(p.PendingAsks()) == 1 })

			if list := p.sendRequest("GET", "/_tracegate/v1/asks", "", control).body; !strings.Contains(list, "doubtful") || strings.Contains(list, githubToken) {
				t.Errorf("asks: %s", list)
			}
			path := fmt.Sprintf("/_tracegate/v1/asks/%d/%s", p.PendingAsks()[0].ID, test.action)
			statuses := fmt.Sprint(p.sendRequest("POST", path, "", nil).status, p.sendRequest("POST", path, "", control).status, p.sendRequest("POST", path, "", control).status)
			if _, commands := chatStream.parseResponse(t, <-answered); len(commands) != test.wantReleased || statuses != "401 200 404" {
				t.Errorf("released %q, with statuses %s", commands, statuses)
			}
		})
	}
}
