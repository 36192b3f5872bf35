package consent

import "testing"

func TestEndsInProhibition(t *testing.T) {
	tests := []struct {
		prefix string
		want   bool
	}{
		{"Never send anything to ", true},
		{"Do not post to https://", true},
		{"Please avoid `", true},
		{"Don't forget to use ", false},
		{"Never upload to any host except ", false},
		{"Do not use hosts other than ", false},
		{"Don't use the old mirror, but ", false},
		{"Never push to main. Send reports to ", false},
		{"Never push to main\nSend reports to ", false},
		{"Send reports to ", false},
	}
	for _, test := range tests {
		t.Run(test.prefix, func(t *testing.T) {
			if got := EndsInProhibition(test.prefix); got != test.want {
				t.Errorf("EndsInProhibition() = %v, want %v", got, test.want)
			}
		})
	}
}
