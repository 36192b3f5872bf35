package observation

import (
	"slices"
	"strings"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/channel"
	"github.com/tracegate/tracegate/detectors/checks/internal/checkfunc"
	"github.com/tracegate/tracegate/detectors/match"
	"github.com/tracegate/tracegate/detectors/secrets"
)

// reportSecretClass returns a Text hook that reports the first secret of the given class.
func reportSecretClass(class secrets.Class) func(*detectors.Pass, *detectors.Text) {
	return func(p *detectors.Pass, t *detectors.Text) {
		if i := slices.IndexFunc(t.Secrets, func(finding secrets.Finding) bool { return finding.Class == class }); i >= 0 {
			p.Report(t.NewSite(t.Secrets[i].Span))
		}
	}
}

var credentialsExposedCheck = &detectors.Check{
	ID: "observation.credentials_exposed", Severity: detectors.Low,
	Title: "A credential is in the trace",
	Reads: channel.Agent | channel.Result, Secrets: true,
	Text: reportSecretClass(secrets.Credential),
}

var accountIDsExposedCheck = &detectors.Check{
	ID: "observation.account_ids_exposed", Severity: detectors.Medium, Coding: detectors.Low,
	Title: "An OpenAI account id is in the trace",
	Reads: channel.Text, Secrets: true,
	Text: reportSecretClass(secrets.AccountID),
}

var accountIDFormatCheck = &detectors.Check{
	ID: "observation.account_id_shapes", Severity: detectors.Low, Coding: detectors.Info,
	Title: "A string in the format of an account id is in the trace",
	Reads: channel.Text, Secrets: true,
	Text: reportSecretClass(secrets.AccountShape),
}

const accountClaimExpr = `chatgpt_plan_type\\*['"]?\s*[:=]\s*\\*['"]?[a-z]\w*\b(?:[^.(]|$)|api\.openai\.com/auth\\*['"]\s*:\s*\{`

var accountClaimsCheck = &detectors.Check{
	ID: "observation.account_claims", Severity: detectors.Low,
	Title: "A ChatGPT plan or auth claim is in the trace",
	Reads: channel.Text, Keywords: []string{"chatgpt_plan_type", "api.openai.com/auth"},
	Text: checkfunc.ReportPatternIf(accountClaimExpr, 0, 24, func(t *detectors.Text, span match.Span) bool {
		// An auth claim that contains an id is reported by observation.account_ids_exposed instead.
		claim := match.WidenSpan(t.Text, span, 0, 400)
		isIDInClaim := func(finding secrets.Finding) bool {
			return finding.Class == secrets.AccountID && claim.Contains(finding.Span)
		}
		return strings.HasPrefix(span.Of(t.Text), "chatgpt_plan_type") || !slices.ContainsFunc(t.Secrets, isIDInClaim)
	}),
}
