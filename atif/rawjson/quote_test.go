package rawjson_test

import (
	"testing"

	"github.com/tracegate/tracegate/atif/rawjson"
)

func TestQuote_WritesValidJSON(t *testing.T) {
	for _, test := range []struct{ name, text, want string }{
		{"empty", "", `""`},
		{"required escapes", "\"\\\n\x00", `"\"\\\n\u0000"`},
		{"HTML and line separators are not escaped", "<&>\u2028", "\"<&>\u2028\""},
		{"text after invalid UTF-8 is retained", "a\xff\xfeb", "\"a\uFFFD\uFFFDb\""},
	} {
		t.Run(test.name, func(t *testing.T) {
			if got := rawjson.Quote(test.text); got != test.want {
				t.Errorf("Quote = %q, want %q", got, test.want)
			}
			if got := string(rawjson.AppendQuote([]byte("["), []byte(test.text))); got != "["+test.want {
				t.Errorf("AppendQuote = %q, want %q", got, "["+test.want)
			}
		})
	}
}
