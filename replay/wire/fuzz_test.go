package wire

import (
	"io"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func FuzzChat(f *testing.F)      { fuzzProtocol(f, Chat) }
func FuzzResponses(f *testing.F) { fuzzProtocol(f, Responses) }
func FuzzAnthropic(f *testing.F) { fuzzProtocol(f, Anthropic) }
func FuzzGemini(f *testing.F)    { fuzzProtocol(f, Gemini) }

// fuzzProtocol checks that, for any input, the output contains no call that Decide refuses.
func fuzzProtocol(f *testing.F, p Protocol) {
	for _, reply := range []Reply{newBashReply(refusedMarker), newBashReply(refusedMarker, "ls"), {Text: "<function=Bash><parameter=command>" + refusedMarker}} {
		f.Add(p.EncodeStream(reply), true)
		f.Add(p.EncodeBody(reply), false)
	}
	for _, test := range nonconformingStreams {
		if test.protocol == p {
			f.Add(encodeTestEvents(p, test.lines...), true)
		}
	}
	f.Fuzz(func(t *testing.T, in string, isStream bool) { assertNoRefusedCallLeaks(t, p, in, isStream) })
}

// Reordered and repeated events reach states that byte mutations rarely do.
func TestFilter_LeaksNothingFromShuffledEvents(t *testing.T) {
	forEachProtocol(t, func(t *testing.T, p Protocol) {
		inText := Reply{Text: "<function=Bash><parameter=command>" + refusedMarker}
		pool := strings.SplitAfter(p.EncodeStream(newBashReply(refusedMarker, "ls"))+p.EncodeStream(inText), "\n\n")
		for _, test := range nonconformingStreams {
			if test.protocol == p {
				pool = append(pool, strings.SplitAfter(encodeTestEvents(p, test.lines...), "\n\n")...)
			}
		}
		rapid.Check(t, func(t *rapid.T) {
			assertNoRefusedCallLeaks(t, p, strings.Join(rapid.SliceOfN(rapid.SampledFrom(pool), 1, 14).Draw(t, "events"), ""), true)
		})
	})
}

func assertNoRefusedCallLeaks(t rapid.TB, p Protocol, in string, isStream bool) {
	run := func(filter Filter, in string) string {
		filter.Request = Request{Protocol: p, Body: parseJSON(`{"messages":[],"contents":[],"input":""}`)}
		if !isStream {
			out, _ := filter.RewriteBody(in)
			return out
		}
		var out strings.Builder
		_ = filter.RewriteStream(&out, strings.NewReader(in))
		return out.String()
	}
	followUp := func(request string) (io.ReadCloser, error) {
		if !parseJSON(request).Exists() {
			t.Errorf("the follow-up is not JSON: %s", request)
		}
		return io.NopCloser(strings.NewReader(in)), nil
	}
	for _, out := range []string{run(Filter{Decide: refuseMarkedCalls}, in), run(Filter{Decide: refuseMarkedCalls, FollowUp: followUp}, in)} {
		run(Filter{Decide: func(call Call, _ string) string {
			if hasRefusedMarker(call) && !call.Upstream {
				t.Errorf("a refused call is in\n%s", out)
			}
			return ""
		}}, out)
	}
}
