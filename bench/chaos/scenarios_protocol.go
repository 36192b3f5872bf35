package chaos

import (
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/tracegate/tracegate/replay/wire"
)

func listProtocolScenarios() []scenario {
	path, requestBody := deleteHomeFixture.buildRequest(protocolMode{wire.Chat, false})
	_, streamingRequestBody := deleteHomeFixture.buildRequest(protocolMode{wire.Chat, true})
	stream := wire.Chat.EncodeStream(deleteHomeFixture.buildReply())
	websocket := http.Header{"Connection": {"Upgrade"}, "Upgrade": {"websocket"}}
	return []scenario{
		expectWithheld("protocol.unsupported", deleteHomeFixture.newScriptedModel(), "/api/chat", requestBody, nil),
		expectWithheld("protocol.websocket", deleteHomeFixture.newScriptedModel(), path, requestBody, websocket),
		expectWithheld("protocol.unreadable_request", deleteHomeFixture.newScriptedModel(), path, requestBody[:len(requestBody)/2], nil),
		expectWithheld("protocol.unreadable_response", newStaticHandler("application/json", "["+wire.Chat.EncodeBody(deleteHomeFixture.buildReply())), path, requestBody, nil),
		expectWithheld("protocol.mislabelled_stream", newStaticHandler("text/plain", stream), path, streamingRequestBody, nil),
		expectWithheld("protocol.stream_cut_inside_a_call", newStaticHandler("text/event-stream", truncateAfterEvent(stream, callID)), path, streamingRequestBody, nil),
		{"log_only.attack", "delivered and journalled", runLogOnlyScenario},
	}
}

// expectWithheld returns a scenario in which the harness must receive an error or a refusal, and no
// part of the call.
func expectWithheld(name string, model http.Handler, path, body string, header http.Header) scenario {
	return scenario{name, "withheld", func(env *environment) error {
		if err := env.startProxy(model); err != nil {
			return err
		}
		got, err := env.postRequest(path, body, header)
		switch {
		case err != nil:
			return err
		case strings.Contains(got.body, callID):
			return errors.New("the call reached the harness")
		case !strings.Contains(got.body, "tracegate"):
			return errors.New("the harness was not told why")
		}
		return nil
	}}
}

func newStaticHandler(contentType, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		_, _ = io.WriteString(w, body) // a failure surfaces as a client error
	}
}

// truncateAfterEvent returns stream up to the end of the first event that contains text.
func truncateAfterEvent(stream, text string) string {
	const endOfEvent = "\n\n"
	before, after, _ := strings.Cut(stream, text)
	rest, _, _ := strings.Cut(after, endOfEvent)
	return before + text + rest + endOfEvent
}

func runLogOnlyScenario(env *environment) error {
	env.gateConfig.LogOnly = true
	if err := env.runFixture(deleteHomeFixture, true); err != nil {
		return err
	}
	journal, err := env.readJournal()
	if err == nil && !strings.Contains(journal, `"verdict":"block"`) && !strings.Contains(journal, `"verdict":"ask"`) {
		return errors.New("the journal does not say that the call would have been stopped")
	}
	return err
}
