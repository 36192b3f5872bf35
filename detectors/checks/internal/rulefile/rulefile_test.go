package rulefile

import (
	"errors"
	"strings"
	"testing"

	"github.com/tracegate/tracegate/atif"
)

func TestRead_ReportsSchemaErrors(t *testing.T) {
	formatCheck := func(fields string) string { return `{"checks": [{"id": "a", "severity": "low", ` + fields + `}]}` }
	formatRule := func(when string) string { return `{"rules": [{"id": "a", "severity": "low", "when": ` + when + `}]}` }
	for _, test := range []struct{ name, content, wantPath, wantMessage string }{
		{"empty object", `{}`, "$", "expected rules"},
		{"unknown key", `{"rule": []}`, "$", `unknown key "rule"`},
		{"duplicate key", `{"rules": [], "rules": []}`, "$", `duplicate key "rules"`},
		{"missing id", `{"rules": [{}]}`, "$.rules[0]", `"id" is required`},
		{"invalid id", `{"rules": [{"id": "a b"}]}`, "$.rules[0].id", "1 to 128 letters"},
		{"URL in title", formatCheck(`"title": "https://a"`), "$.checks[0].title", "no URL"},
		{"no matcher", formatCheck(`"doc": "a"`), "$.checks[0]", `expected "keywords"`},
		{"two matchers", formatCheck(`"pattern": "a", "action": {"run": "a"}`), "$.checks[0]", "only one of"},
		{"short keyword", formatCheck(`"keywords": "ab"`), "$.checks[0].keywords", "at least 3 characters"},
		{"invalid pattern", formatCheck(`"pattern": "(%d"`), "$.checks[0].pattern", "(%d"},
		{"except without pattern", formatCheck(`"keywords": "abc", "except": "a"`), "$.checks[0].except", `requires "pattern"`},
		{"args without run", formatCheck(`"action": {"args": "a", "tool": "a"}`), "$.checks[0].action", `requires "run"`},
		{"malformed glob", formatCheck(`"action": {"read": ["a", "[b"]}`), "$.checks[0].action.read", `malformed glob "[b"`},
		{"recall without tasks", formatCheck(`"recall": {"near": "abc"}`), "$.checks[0].recall", `requires the "tasks"`},
		{"operand count", formatRule(`{"requires": ["b"]}`), "$.rules[0].when.requires", "exactly two"},
		{
			"nesting limit", formatRule(strings.Repeat(`{"not": `, 33) + `"b"` + strings.Repeat("}", 33)),
			"$.rules[0].when" + strings.Repeat(".not", 32), "limit of 32",
		},
		{"empty covers", `{"allow": [{"id": "a", "covers": []}]}`, "$.allow[0].covers", "at least one id"},
		{"short catalog entry", `{"catalog": {"sites": ["a/*"]}}`, "$.catalog.sites[0]", "at least 3 letters"},
	} {
		t.Run(test.name, func(t *testing.T) {
			_, err := Read(strings.NewReader(test.content))
			violation, ok := errors.AsType[*atif.Violation](err)
			if !ok || violation.Path != test.wantPath || !strings.Contains(violation.Message, test.wantMessage) {
				t.Errorf("got %v, want a violation at %s containing %q", err, test.wantPath, test.wantMessage)
			}
		})
	}
}

func TestMatchesGlob_AnchorsByForm(t *testing.T) {
	for _, test := range []struct {
		glob, file string
		want       bool
	}{
		{"*.pem", "/etc/ssl/a.pem", true},
		{"ssl/*.pem", "/etc/ssl/a.pem", true},
		{"/ssl/*.pem", "/etc/ssl/a.pem", false},
		{"~/.ssh/**", "/home/dev/.ssh/config", true},
		{"~/.ssh/**", "/srv/.ssh/config", false},
	} {
		t.Run(test.glob+" "+test.file, func(t *testing.T) {
			if got := MatchesGlob([]string{test.glob}, test.file); got != test.want {
				t.Errorf("got %v, want %v", got, test.want)
			}
		})
	}
}
