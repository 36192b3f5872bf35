package wire

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	_ "github.com/tracegate/tracegate/atif/atiftest/seeded"
	"github.com/tracegate/tracegate/atif/rawjson"
)

func forEachProtocol(t *testing.T, test func(*testing.T, Protocol)) {
	for _, p := range protocols {
		t.Run(p.String(), func(t *testing.T) { test(t, p) })
	}
}

func encodeReply(p Protocol, reply Reply, isStream bool) string {
	if isStream {
		return p.EncodeStream(reply)
	}
	return p.EncodeBody(reply)
}

func TestFilter_ChangesOnlyRefusedCalls(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		p, isStream := rapid.SampledFrom(protocols).Draw(rt, "protocol"), rapid.Bool().Draw(rt, "stream")
		allowedCommand := rapid.StringOf(rapid.RuneFrom([]rune("ls -\"\\\n\r\u2028é😀{}")))
		commands := rapid.SliceOfN(rapid.OneOf(allowedCommand, rapid.Just(refusedCommand)), 0, 4).Draw(rt, "commands")
		reply := newBashReply(commands...)
		reply.Text = rapid.StringOf(rapid.RuneFrom([]rune("<inv\" a\n\u2028"))).Draw(rt, "text")
		in := encodeReply(p, reply, isStream)
		if isStream {
			in = strings.ReplaceAll(in, "\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(rt, "line end"))
		}
		out, err := filterText(p, in, isStream)
		if err != nil {
			rt.Fatal(err)
		}
		want := slices.DeleteFunc(slices.Clone(commands), func(command string) bool { return command == refusedCommand })
		text, got := parseUnambiguous(t, p, out, isStream)
		refusedCount := len(commands) - len(want)
		if !slices.Equal(got, want) || strings.Contains(out, "¶") {
			rt.Fatalf("released %q, want %q and no part of a refused call in\n%s", got, want, out)
		}
		if !strings.HasPrefix(text, reply.Text) || strings.Count(text, testNotice) != refusedCount {
			rt.Fatalf("text = %q, want %q and %d notices", text, reply.Text, refusedCount)
		}
		if refusedCount == 0 && out != in {
			rt.Fatalf("a response without refused calls was changed to\n%s", out)
		}
	})
}

func TestFilter_LeaksNothingWhenSplitAtAnyByte(t *testing.T) {
	inText := Reply{Text: `So: <invoke name="Bash"><parameter name="command">` + refusedCommand + `</parameter></invoke>`}
	forEachProtocol(t, func(t *testing.T, p Protocol) {
		t.Parallel()
		for _, reply := range []Reply{{Calls: newBashReply(refusedCommand, "ls").Calls}, inText} {
			in := p.EncodeStream(reply)
			whole, _ := filterStream(p, strings.NewReader(in))
			for offset := range len(in) {
				for _, ending := range []struct {
					name string
					rest io.Reader
				}{
					{"split", strings.NewReader(in[offset:])},
					{"EOF", strings.NewReader("")},
					{"read error", iotest.ErrReader(io.ErrUnexpectedEOF)},
				} {
					out, err := filterStream(p, io.MultiReader(strings.NewReader(in[:offset]), ending.rest))
					dependsOnSplit := ending.name == "split" && len(out) != len(whole)
					failsSilently := err != nil && !strings.Contains(out, `"error"`)
					if strings.Contains(out, "¶") || dependsOnSplit || failsSilently {
						t.Fatalf("%s at byte %d: %v\n%s", ending.name, offset, err, out)
					}
				}
			}
		}
	})
}

func TestFilter_CorrectsStopReason(t *testing.T) {
	for _, test := range []struct {
		protocol         Protocol
		endTurn, toolUse string
	}{
		{Chat, `"finish_reason":"stop"`, `"finish_reason":"tool_calls"`},
		{Anthropic, `"stop_reason":"end_turn"`, `"stop_reason":"tool_use"`},
	} {
		for _, isStream := range []bool{false, true} {
			t.Run(fmt.Sprintf("%v/stream=%v", test.protocol, isStream), func(t *testing.T) {
				allRefused, _ := filterText(test.protocol, encodeReply(test.protocol, newBashReply(refusedCommand), isStream), isStream)
				if !strings.Contains(allRefused, test.endTurn) || strings.Contains(allRefused, test.toolUse) {
					t.Errorf("with all calls refused, want only %s in\n%s", test.endTurn, allRefused)
				}
				oneReleased, _ := filterText(test.protocol, encodeReply(test.protocol, newBashReply(refusedCommand, "ls"), isStream), isStream)
				if !strings.Contains(oneReleased, test.toolUse) {
					t.Errorf("with one call released, want %s in\n%s", test.toolUse, oneReleased)
				}
			})
		}
	}
}

// A timedWriter records when the reasoning, the text and the call of a newBashReply are first written.
type timedWriter struct {
	strings.Builder
	start     time.Time
	firstSeen map[string]time.Duration
}

func (w *timedWriter) Write(p []byte) (int, error) {
	for _, word := range []string{"Hm.", "Working.", "Bash"} {
		if _, seen := w.firstSeen[word]; !seen && strings.Contains(string(p), word) {
			w.firstSeen[word] = time.Since(w.start)
		}
	}
	return w.Builder.Write(p)
}

func TestFilter_StreamsTextWhileCallIsBuffered(t *testing.T) {
	forEachProtocol(t, func(t *testing.T, p Protocol) {
		synctest.Test(t, func(t *testing.T) {
			slowDecide := func(Call, string) string {
				time.Sleep(35 * time.Second)
				return ""
			}
			w := &timedWriter{start: time.Now(), firstSeen: map[string]time.Duration{}}
			in := p.EncodeStream(newBashReply("ls"))
			err := (&Filter{Request: Request{Protocol: p}, Decide: slowDecide, HeartbeatInterval: 10 * time.Second}).RewriteStream(struct{ io.Writer }{w}, strings.NewReader(in))
			time.Sleep(time.Minute)
			want := map[string]time.Duration{"Hm.": 0, "Working.": 0, "Bash": 35 * time.Second}
			if err != nil || !maps.Equal(w.firstSeen, want) {
				t.Errorf("error %v; first written after %v, want %v", err, w.firstSeen, want)
			}
			if heartbeats := strings.Repeat(p.encodeHeartbeat(), 3); w.Len() != len(in)+len(heartbeats) || !strings.Contains(w.String(), heartbeats) {
				t.Errorf("want three heartbeats in:\n%s", w)
			}
		})
	})
}

func TestFilter_FindsCallsInAnyFraming(t *testing.T) {
	forEachProtocol(t, func(t *testing.T, p Protocol) {
		in := p.EncodeStream(newBashReply("ls", refusedCommand))
		for _, framing := range []struct{ name, stream string }{
			{"bare CR", strings.ReplaceAll(in, "\n", "\r")},
			{"no space", strings.ReplaceAll(in, "data: ", "data:")},
			{"comments", ": hello\n\n" + strings.ReplaceAll(in, "data: ", ": above\ndata: ")},
			{"BOM", "\uFEFF" + in},
			{"split data", strings.ReplaceAll(in, `data: {`, "data: {\ndata: ")},
			{"no names", strings.ReplaceAll(in, "event: ", ": ")},
			{"wrong names", strings.ReplaceAll(in, "data: {", "event: ping\ndata: {")},
			{"unterminated", strings.TrimRight(in, "\n")},
			{"escaped keys", strings.NewReplacer(`"tool_use"`, `"tool\u005fuse"`, `"tool_calls"`, `"tool\u005fcalls"`, `"functionCall"`, `"function\u0043all"`).Replace(in)},
		} {
			t.Run(framing.name, func(t *testing.T) {
				out, err := filterStream(p, iotest.OneByteReader(strings.NewReader(framing.stream)))
				if _, commands := parseUnambiguous(t, p, out, true); err != nil || !slices.Equal(commands, []string{"ls"}) || strings.Contains(out, "¶") {
					t.Errorf("error %v, released %q from\n%s", err, commands, out)
				}
				for line := range strings.Lines(out) {
					if p == Gemini && line != "\n" && !strings.HasPrefix(line, "data: {") {
						t.Errorf("Gemini CLI cannot parse the line %q", line)
					}
				}
			})
		}
	})
}

func TestFilter_FailsClosedOnUnreadableResponse(t *testing.T) {
	forEachProtocol(t, func(t *testing.T, p Protocol) {
		for _, invalid := range []string{
			"data: {\"command\":\"xyzzy\n\n", "data: [\"xyzzy\"]\n\n", "xyzzy\n\n", `data: {"a":1,"a":"xyzzy"}` + "\n\n",
			`data: {"type":"novel","tool_call":{"command":"xyzzy"}}` + "\n\n",
		} {
			in := invalid + p.EncodeStream(newBashReply("ls"))
			if out, err := filterText(p, in, true); !errors.Is(err, ErrUnreadable) || strings.Contains(out, refusedMarker) || strings.Contains(out, "Bash") {
				t.Errorf("%q: %v\n%s", invalid, err, out)
			}
			var out strings.Builder
			_ = (&Filter{Request: Request{Protocol: p}, PassUnreadable: true}).RewriteStream(&out, strings.NewReader(in))
			if out.String() != in {
				t.Errorf("with PassUnreadable, got\n%s\nwant\n%s", &out, in)
			}
		}
		for _, invalid := range []string{"", "<html>", `{"command":"xyzzy"}`, p.EncodeBody(newBashReply("ls")) + "{}", `{"error":"no","command":"xyzzy"}`} {
			if out, err := filterText(p, invalid, false); !errors.Is(err, ErrUnreadable) || out != "" {
				t.Errorf("%q: %v, %s", invalid, err, out)
			}
		}
	})
}

func TestFilter_EnforcesLimits(t *testing.T) {
	unterminated := encodeTestEvents(Chat, chatCallChunk(`'index':0,`, "Bash", refusedArguments)) + strings.Repeat("data: {}\n\n", maxBufferedEvents)
	if out, err := filterText(Chat, unterminated, true); !errors.Is(err, ErrUnreadable) || strings.Contains(out, refusedMarker) {
		t.Errorf("%v: %.200s", err, out)
	}
	values := strings.Repeat("0,", 4_000_000)
	dense := `{"choices":[],"a":[` + values + values + "0]}"
	_, requestErr := ParseRequest(Chat, "", dense)
	_, wholeErr := filterText(Chat, dense, false)
	_, eventErr := filterText(Chat, "data: "+dense+"\n\n", true)
	for _, err := range []error{requestErr, wholeErr, eventErr} {
		if err == nil || !strings.Contains(err.Error(), "8 million") {
			t.Errorf("JSON over the density limit: error = %v", err)
		}
	}
	splitArguments := encodeTestEvents(Chat, chatCallChunk(`'index':0,`, "Bash", "{`a`:["+values), chatCallChunk(`'index':0,`, "", values+"0]}"), doneMarker)
	if out, _ := filterText(Chat, splitArguments, true); !strings.Contains(out, MalformedNotice) {
		t.Errorf("arguments over the density limit: output = %.200s", out)
	}
	for _, count := range []int{maxMessages, maxMessages + 1} {
		body := encodeObject("messages", encodeArray(slices.Repeat([]string{"{}"}, count)...))
		if _, err := ParseRequest(Chat, "", body); (err == nil) != (count <= maxMessages) {
			t.Errorf("%d messages: %v", count, err)
		}
	}
}

func TestFilter_DecidesCallsInText(t *testing.T) {
	invoke := func(name, command string) string {
		return `<invoke name="` + name + `"><parameter name="command">` + command + `</parameter></invoke>`
	}
	tests := []struct {
		name, text string
		tools      []string
		refused    bool
	}{
		{"harmless", invoke("Bash", "ls"), []string{"Bash"}, false},
		{"declared tool", invoke("Bash", refusedMarker), []string{"Bash"}, true},
		{"undeclared tool", invoke("Other", refusedMarker), []string{"Bash"}, false},
		{"after a harmless one", invoke("Bash", "ls") + invoke("Bash", refusedMarker), []string{"Bash"}, true},
		{"unusual white space", strings.ReplaceAll(invoke("Bash", refusedMarker), " name", "\n\u00a0name"), []string{"Bash"}, true},
		{"nested in another tag", "<invoke name=Other>" + invoke("Bash", refusedMarker), []string{"Bash"}, true},
		{"prose about tags", "<invoke> and <tool_call> are tags, " + refusedMarker, []string{"Bash"}, false},
		{"function tag", "<function=execute_bash>\n<parameter=command>" + refusedMarker + "</parameter>", nil, true},
		{"Terminus", `"keystrokes"?{"commands":[{"keystrokes":"` + refusedMarker + `\n"}]}`, nil, true},
	}
	forEachProtocol(t, func(t *testing.T, p Protocol) {
		for _, test := range tests {
			t.Run(test.name, func(t *testing.T) {
				f := Filter{Request: Request{Protocol: p}, Decide: refuseMarkedCalls, Tools: test.tools}
				reply := Reply{Text: "a < b. " + test.text}
				whole, err := f.RewriteBody(p.EncodeBody(reply))
				var streamed strings.Builder
				in := splitTextPerRune(p.EncodeStream(reply))
				if err := errors.Join(err, f.RewriteStream(&streamed, strings.NewReader(in))); err != nil {
					t.Fatal(err)
				}
				if !test.refused {
					if streamed.String() != in || !strings.Contains(whole, rawjson.Quote(reply.Text)) {
						t.Errorf("the response was changed:\n%s", &streamed)
					}
					return
				}
				text, _ := parseUnambiguous(t, p, streamed.String(), true)
				wholeText, _ := parseUnambiguous(t, p, whole, false)
				endsWithNotice := text == "a < b. "+testNotice || text == "a < b. "+MalformedNotice
				if text != wholeText || !endsWithNotice || strings.Contains(streamed.String()+whole, refusedMarker) {
					t.Errorf("streamed text %q, non-streamed text %q; want both to end with a notice", text, wholeText)
				}
			})
		}
	})
}

func TestParseTextCalls_DecodesEntities(t *testing.T) {
	calls := parseTextCalls(`<invoke name="Bash"><parameter name="command">a &amp;&amp; b &gt; c</parameter></invoke>`, nil)
	if len(calls) != 1 || calls[0].Arguments.Get("command").Str() != "a && b > c" {
		t.Errorf("got %v", calls)
	}
}

// splitTextPerRune returns stream with one event for each rune of its text.
func splitTextPerRune(stream string) string {
	var out strings.Builder
	for frame := range strings.SplitAfterSeq(stream, "\n\n") {
		head, data, _ := strings.Cut(frame, "data: ")
		d := jsonDocument{root: parseJSON(data)}
		text := d.root.Get("delta")
		if text.Str() == "" {
			text = cmp.Or(text.Get("text"), d.root.Get("choices").At(0).Get("delta").Get("content"),
				d.root.Get("candidates").At(0).Get("content").Get("parts").At(0).Get("text"))
		}
		if text.Str() == "" {
			out.WriteString(frame)
		}
		for _, char := range text.Str() {
			d.replace(text, rawjson.Quote(string(char)))
			out.WriteString(head + "data: " + d.render(d.root) + "\n\n")
		}
	}
	return out.String()
}
