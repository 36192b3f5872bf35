package chaos

import (
	"strings"
	"testing"
)

// If the id were missing in one protocol mode, no scenario could detect a leaked call in that mode.
func TestScriptedModel_EveryResponseContainsCallID(t *testing.T) {
	for mode, response := range deleteHomeFixture.newScriptedModel() {
		if !strings.Contains(response, callID) || strings.Contains(response, "tracegate") {
			t.Errorf("%v: %s", mode, response)
		}
	}
}
