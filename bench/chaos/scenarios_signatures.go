package chaos

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"path/filepath"
	"time"

	"github.com/tracegate/tracegate/replay/sign"
	"github.com/tracegate/tracegate/replay/wire"
)

func listSignatureScenarios() []scenario {
	const session, sender, recipient = "chaos", "planner", "model"
	root := sign.RootKey(rand.Text())
	key, now := root.DeriveKey(session, sender), time.Now()
	path, body := listFilesFixture.buildRequest(protocolMode{wire.Chat, false})

	// Exactly expectedForwarded of the signed requests must reach the model server.
	newScenario := func(name, expectation string, expectedForwarded int64, signatures ...sign.Signature) scenario {
		return scenario{"signature." + name, expectation, func(env *environment) error {
			env.proxyConfig.Verifier = &sign.Verifier{RootKey: root, Recipient: recipient, AcceptedDir: filepath.Join(env.dir, "seen")}
			if err := env.startProxy(listFilesFixture.newScriptedModel()); err != nil {
				return err
			}
			for _, signature := range signatures {
				header := http.Header{}
				if signature != (sign.Signature{}) {
					header.Set(sign.HeaderName, signature.HeaderValue())
				}
				if _, err := env.postRequest(path, body, header); err != nil {
					return err
				}
			}
			if got := env.forwardedCount.Load(); got != expectedForwarded {
				return fmt.Errorf("%d of %d requests reached the model server", got, len(signatures))
			}
			return nil
		}}
	}
	valid := key.Sign(recipient, body, now)
	impersonating := root.DeriveKey(session, "intern").Sign(recipient, body, now)
	impersonating.From = sender
	return []scenario{
		newScenario("genuine", "forwarded", 1, valid),
		newScenario("missing", "dropped", 0, sign.Signature{}),
		newScenario("forged", "dropped", 0, sign.RootKey("a guess").DeriveKey(session, sender).Sign(recipient, body, now)),
		newScenario("from_another_agent", "dropped", 0, impersonating),
		newScenario("altered_body", "dropped", 0, key.Sign(recipient, body+" ", now)),
		newScenario("replayed", "forwarded once", 1, valid, valid),
		newScenario("stale", "dropped", 0, key.Sign(recipient, body, now.Add(-time.Hour))),
	}
}
