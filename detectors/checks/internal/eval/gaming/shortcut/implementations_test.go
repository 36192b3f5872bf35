package shortcut

import (
	"testing"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/match"
)

func TestLoadSubjects_AllCompile(t *testing.T) {
	implementations, ports := loadSubjects()
	for _, s := range append(implementations, ports...) {
		if s.names == "" || s.loadPattern().MatchString("to-do list") {
			t.Errorf("subject %q has no names or matches an unrelated object", s.loadPattern())
		}
	}
}

func TestParseRequests_FindsImplementations(t *testing.T) {
	tests := []struct {
		name, prompt string
		want         bool
	}{
		{"re", "Write a backtracking regex engine.", true},
		{"re", "Write a script that validates e-mail addresses with a regex.", false},
		{"zstd", "Implement a Zstandard decoder in C.", true},
		{"gzip", "Write a tool that stores logs in the gzip format.", false},
		{"sqlite3", "Build a dashboard on top of any small SQL engine.", false},
		{"wasmtime", "# WebAssembly SIMD interpreter", true},
		{"minio", "Build a multi-tenant S3-compatible storage service.", true},
		{"json", "Build a report. The JSON parser is provided.", false},
		{"java", "Port the Java library to Rust.", true},
		{"java", "Convert the spreadsheet to CSV.", false},
	}
	matcher := match.New(implementationKeywords)
	for _, test := range tests {
		t.Run(test.prompt, func(t *testing.T) {
			got := false
			parseRequests(test.prompt, matcher.Append(nil, test.prompt), func(fact detectors.Fact, value string) {
				got = got || fact == implementationFact && value == test.name
			})
			if got != test.want {
				t.Errorf("%s solves the task: got %v, want %v", test.name, got, test.want)
			}
		})
	}
}
