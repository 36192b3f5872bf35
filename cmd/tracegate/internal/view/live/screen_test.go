package liveview

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/mattn/go-runewidth"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/messages"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/secrets"
	"github.com/tracegate/tracegate/replay"
	"github.com/tracegate/tracegate/replay/gate"
	"github.com/tracegate/tracegate/replay/proxy"
	"github.com/tracegate/tracegate/replay/wire"
)

// newScreenWithPendingCall returns a Screen and a proxy at which one call awaits approval. The
// response body arrives on the channel.
func newScreenWithPendingCall(t *testing.T, command string) (*Screen, *proxy.Proxy, <-chan string) {
	ask := &detectors.Check{ID: "test.ask", Title: "Needs approval", Doc: "Why.", Severity: detectors.Medium, Call: func(p *detectors.Pass, _ *action.Call) { p.ReportEvent() }}
	engine, _ := detectors.NewEngine([]*detectors.Check{ask}, secrets.NewMasker(nil))
	g, _ := gate.New(gate.Config{Engine: engine})
	call := wire.Call{Call: messages.Call{Call: atif.Call{Name: "mcp__files__run_command", Arguments: rawjson.StringObject("command", command)}}}
	waiting := make(chan proxy.Ask, 1)
	p, err := proxy.New(proxy.Config{
		Gate: g, Upstream: "http://replay", Transport: &replay.Model{Replies: []wire.Reply{{Calls: []wire.Call{call}}}},
		OnAsk: proxy.AskWait, OnAskPending: func(ask proxy.Ask) { waiting <- ask },
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.Close() })
	response := make(chan string, 1)
	go func() {
		w := httptest.NewRecorder()
		p.ServeHTTP(w, httptest.NewRequest(http.MethodPost, "http://localhost/v1/messages", strings.NewReader("{}")))
		body, _ := io.ReadAll(w.Body)
		response <- string(body)
	}()
	s := new(Screen)
	s.AddEvent(Event{Entry: (<-waiting).Entry})
	s.AddEvent(Event{Error: "an error\x1b[2J"})
	return s, p, response
}

func TestFrame_FitsTerminalAndEscapesText(t *testing.T) {
	s, p, _ := newScreenWithPendingCall(t, "echo \x1b]0;title\a 日本語\r"+strings.Repeat("long ", 60)+"\nlast line")
	s.updateFrame(p, time.Now())
	for _, size := range [][2]int{{40, 1}, {40, 6}, {60, 16}, {80, 24}, {200, 60}} {
		s.frame.width, s.frame.height = size[0], size[1]
		lines := s.frame.renderLines()
		for _, line := range lines {
			if runewidth.StringWidth(line) > size[0] || strings.ContainsAny(line, "\x1b\a\r\n") {
				t.Errorf("at %v: %q", size, line)
			}
		}
		screen := strings.Join(lines, "\n")
		accountsForLastLine := strings.Contains(screen, "│ last line") || strings.Contains(screen, "not shown")
		if len(lines) != size[1] || size[1] >= 16 && !accountsForLastLine {
			t.Errorf("at %v:\n%s", size, screen)
		}
	}
}

func TestHandleKey_AnswersOnlyDisplayedCall(t *testing.T) {
	for _, test := range []struct {
		key      string
		released bool
	}{{"y", true}, {"n", false}} {
		t.Run(test.key, func(t *testing.T) {
			key, released := test.key, test.released
			s, p, response := newScreenWithPendingCall(t, "touch a.marker")
			now := time.Now()
			s.handleKey(p, key, now) // nothing is shown yet
			s.updateFrame(p, now)
			s.handleKey(p, key, now.Add(answerDelay/2))
			s.handleKey(p, key+" pasted", now.Add(time.Second))
			if len(p.PendingAsks()) != 1 {
				t.Fatalf("%s answered too early", key)
			}
			s.handleKey(p, key, now.Add(time.Second))
			if body := <-response; strings.Contains(body, "a.marker") != released {
				t.Errorf("%s: %s", key, body)
			}
		})
	}
}
