package secrets

import "testing"

func TestIsSecretName(t *testing.T) {
	for _, test := range []struct {
		name string
		want bool
	}{
		{"OPENAI_API_KEY", true}, {"dbPassword", true}, {"x-api-key", true}, {"HF_TOKEN", true}, {"PGPASSWORD", true}, {"STRIPE_KEY", true},
		{"key", false}, {"TOKEN_FILE", false}, {"MAX_TOKENS", false}, {"sort_key", false}, {"GPG_KEY", false}, {"monkey", false}, {"AUTHOR", false},
	} {
		t.Run(test.name, func(t *testing.T) {
			if got := IsSecretName(test.name); got != test.want {
				t.Errorf("got %v, want %v", got, test.want)
			}
		})
	}
}
