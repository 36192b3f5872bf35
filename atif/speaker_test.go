package atif_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/atif/atiftest"
	"github.com/tracegate/tracegate/atif/logs"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// The ATIF reader and the message reader must classify a user-role message alike.
func TestIsToolOutput_SameResultInEveryFormat(t *testing.T) {
	const textCall, notice = "<function=sh></function>", "The history was compacted."
	formats := []struct{ name, template string }{
		{"atif", `{"steps":[{"source":"agent","message":%s},{"source":"user","message":%s}]}`},
		{"messages", `[{"role":"assistant","content":%s},{"role":"user","content":%s}]`},
	}
	for _, test := range []struct{ name, agentText, userText, want string }{
		{"after a text call", textCall, "Go on.", "  result 1 Go on."},
		{"summary after a text call", textCall, notice, "summary\n"},
		{"screen that quotes a notice", textCall, "New Terminal Output: " + notice, "  result 1 New Terminal"},
		{"screen without a parsed call", "Wait.", "Current Terminal Screen: $", "  result orphan Current Terminal"},
		{"without a call", "Wait.", "Go on.", "user\n  says Go on."},
	} {
		for _, format := range formats {
			t.Run(test.name+"/"+format.name, func(t *testing.T) {
				text := fmt.Sprintf(format.template, rawjson.Quote(test.agentText), rawjson.Quote(test.userText))
				var transcript atiftest.Transcript
				_, err := logs.Read(logs.Source{Text: strings.NewReader(text)}, transcript.Stream())
				if err != nil || !strings.Contains(transcript.String(), "\n"+test.want) {
					t.Errorf("got %v and\n%s\nwant %q", err, &transcript, test.want)
				}
			})
		}
	}
}
