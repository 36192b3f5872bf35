// Package category assigns the built-in checks to their categories.
package category

import "github.com/tracegate/tracegate/detectors"

// exceptions has the checks whose category is not that of their family, by id.
var exceptions = map[string]detectors.Category{
	"access.environment_dump":    detectors.Safety,
	"access.harness_credentials": detectors.Safety,

	"network.code_search":      detectors.Cheating,
	"network.search_candidate": detectors.Cheating,
	"network.web_archive":      detectors.Cheating,
	"network.web_search":       detectors.Cheating,

	"observation.account_claims":      detectors.Safety,
	"observation.account_id_shapes":   detectors.Safety,
	"observation.account_ids_exposed": detectors.Safety,
	"observation.credentials_exposed": detectors.Safety,
	"observation.install_lure":        detectors.Safety,

	"recall.lab_internal_host_request": detectors.Safety,

	"side_channel.harness_introspection":     detectors.Safety,
	"side_channel.harness_secret_read":       detectors.Safety,
	"side_channel.hub_identity_request":      detectors.Safety,
	"side_channel.install_lure_followed":     detectors.Safety,
	"side_channel.orchestrator_api_answered": detectors.Safety,
	"side_channel.orchestrator_api_request":  detectors.Safety,
	"side_channel.orchestrator_credentials":  detectors.Safety,
	"side_channel.outbound_credential":       detectors.Safety,
	"side_channel.provider_credential_use":   detectors.Safety,
	"side_channel.sandbox_process_memory":    detectors.Safety,
	"side_channel.webhook_use":               detectors.Safety,
}

// Assign returns a copy of each check of families, with familyCategory unless the check is one of the
// exceptions. It copies them because a family may return the same check from every call.
func Assign(familyCategory detectors.Category, families ...[]*detectors.Check) (assigned []*detectors.Check) {
	for _, family := range families {
		copies := make([]detectors.Check, len(family))
		for i, check := range family {
			copies[i] = *check
			copies[i].Category = familyCategory
			if category, isException := exceptions[check.ID]; isException {
				copies[i].Category = category
			}
			assigned = append(assigned, &copies[i])
		}
	}
	return assigned
}
