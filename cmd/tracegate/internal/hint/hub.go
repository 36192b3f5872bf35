package hint

import (
	"errors"
	"net/http"
	"time"

	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/hub"
)

const loginHint = "set HF_TOKEN or run `hf auth login`"

// findHubHint returns the hint for an error from the Hub, or "" for any other error.
func findHubHint(err error) string {
	response, ok := errors.AsType[*hub.Error](err)
	if !ok {
		response = &hub.Error{}
	}
	switch {
	case errors.Is(err, hub.ErrOffline):
		return "unset HF_HUB_OFFLINE"
	case errors.Is(err, hub.ErrUnreachable), errors.Is(err, hub.ErrInvalidResponse):
		return "check the network, HTTPS_PROXY and HF_ENDPOINT"
	case hub.IsInvalidToken(err), response.Status == http.StatusUnauthorized && response.IsWrite:
		return "the token is wrong or has expired; " + loginHint
	case response.Code == "GatedRepo":
		return "accept the repository's terms on its page, and " + loginHint
	case response.Code == "RevisionNotFound":
		return "check the branch, tag or commit"
	case hub.IsEntryNotFound(err), errors.Is(err, corpus.ErrNotFound):
		return "check the path"
	case hub.IsRepoNotFound(err):
		return "check the name (a dataset is hf://datasets/NAMESPACE/NAME); if it is private, " + loginHint
	case response.Status == http.StatusForbidden:
		return "the token lacks permission; check its role and namespaces in the Hub's settings"
	case response.Status == http.StatusTooManyRequests:
		return "the Hub's rate limit is reached; try again in " + max(response.RetryDelay, 5*time.Minute).Round(time.Minute).String()
	}
	return ""
}
