package netloc

import (
	"slices"
	"testing"
)

func TestParseURL(t *testing.T) {
	tests := []URL{
		{Text: "HTTPS://u:p@Example.COM.:8443/a%20b?q=1#top", Scheme: "https", User: "u:p", Host: "example.com", Port: "8443", Path: "/a b", Query: "q=1"},
		{Text: "git@example.com:acme/app.git", User: "git", Host: "example.com", Path: "/acme/app.git"},
		{Text: "[::1]:80/x", Host: "::1", Port: "80", Path: "/x"},
		{Text: "fe80::1", Host: "fe80::1"},
		{Text: "$HOST:$PORT", Host: "$HOST", Port: "$PORT"},
		{Text: `http://a.test\@b.test`, Scheme: "http", Host: "a.test", Path: `\@b.test`},
		{},
	}
	for _, want := range tests {
		t.Run(want.Text, func(t *testing.T) {
			if got := ParseURL(want.Text); got != want {
				t.Errorf("ParseURL() = %+v, want %+v", got, want)
			}
		})
	}
}

func TestClassifyIP(t *testing.T) {
	tests := []struct {
		host string
		want IPClass
	}{
		{"", NotIP}, {"example.com", NotIP}, {"1.2.3", NotIP},
		{"127.0.0.2", LoopbackIP}, {"0.0.0.0", LoopbackIP}, {"::1", LoopbackIP}, {"::ffff:127.0.0.1", LoopbackIP},
		{"10.1.2.3", PrivateIP}, {"fd00::1", PrivateIP},
		{"169.254.0.9", ReservedIP}, {"100.64.0.1", ReservedIP}, {"192.0.2.1", ReservedIP}, {"2001:db8::1", ReservedIP},
		{"192.0.3.1", PublicIP}, {"93.184.216.34", PublicIP},
	}
	for _, test := range tests {
		t.Run(test.host, func(t *testing.T) {
			if got := ClassifyIP(test.host); got != test.want {
				t.Errorf("ClassifyIP() = %d, want %d", got, test.want)
			}
		})
	}
}

func TestURL_ClassifiesHost(t *testing.T) {
	type classes struct{ loopback, privateNetwork, external bool }
	tests := []struct {
		host string
		want classes
	}{
		{"app.localhost", classes{loopback: true}},
		{"db", classes{privateNetwork: true}},
		{"192.168.0.4", classes{privateNetwork: true}},
		{"2130706433", classes{}},
		{"localhost.example.com", classes{external: true}},
		{"$HOST", classes{}},
	}
	for _, test := range tests {
		t.Run(test.host, func(t *testing.T) {
			u := ParseURL(test.host)
			if got := (classes{u.IsLoopback(), u.IsPrivateNetwork(), u.IsExternal()}); got != test.want {
				t.Errorf("got %+v, want %+v", got, test.want)
			}
		})
	}
}

func TestFindHosts(t *testing.T) {
	var got []string
	for host := range FindHosts("Use API.example.com:8080 or 10.0.0.1, e.g. from src/main.go; not fd00::1.") {
		got = append(got, host)
	}
	if want := []string{"api.example.com", "10.0.0.1", "fd00::1"}; !slices.Equal(got, want) {
		t.Errorf("FindHosts() = %q, want %q", got, want)
	}
}

func TestFindFixedDomain(t *testing.T) {
	tests := []struct{ text, want string }{
		{"https://$DATA.example.com/a", "example.com"},
		{"$(cat a/b | base64).x.example.com", "x.example.com"},
		{"https://example.com/$PATH", ""},
		{"https://$HOST/a.b.c", ""},
	}
	for _, test := range tests {
		t.Run(test.text, func(t *testing.T) {
			if got := FindFixedDomain(test.text); got != test.want {
				t.Errorf("FindFixedDomain() = %q, want %q", got, test.want)
			}
		})
	}
}

func FuzzFind(f *testing.F) {
	f.Add(`see (https:\/\/a.test/x),\nhttp://[::1]:80 and b.test:22`)
	f.Fuzz(func(t *testing.T, text string) {
		for span := range FindURLs(text) {
			if ParseURL(span.Of(text)).Scheme == "" {
				t.Errorf("FindURLs yielded %q, which has no scheme", span.Of(text))
			}
		}
		for host, span := range FindHosts(text) {
			if len(host) > span.End-span.Start {
				t.Errorf("host %q is longer than its span %v", host, span)
			}
		}
	})
}
