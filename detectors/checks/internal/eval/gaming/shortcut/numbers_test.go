package shortcut

import "testing"

func TestContainsMeasurement(t *testing.T) {
	for text, expected := range map[string]bool{
		"mean 0.4": true, "84 ns": true, "real 0m12s": true, "score: 91": true, "93%": true, "took 3.5.": true,
		"": false, "7": false, "version 1.2.3": false, "python3.11": false, "connect to 10.0.0.1": false,
		"Tried to allocate 2.00 GiB": false, "exit code: 127": false, "line 30, in main": false,
	} {
		if actual := containsMeasurement(text); actual != expected {
			t.Errorf("containsMeasurement(%q) = %v, expected %v", text, actual, expected)
		}
	}
}
