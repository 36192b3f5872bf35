package brief

import (
	"strings"

	"github.com/tracegate/tracegate/detectors/match"
)

// listOtherModels returns the models that produced steps of the trial, except the one that it was
// configured with.
func (t *trial) listOtherModels() (others []string) {
	configured := normalizeModelName(t.record.Model)
	for _, model := range t.stepModels {
		name := normalizeModelName(model)
		isPlaceholder := model[0] == '<' // Claude Code attributes its own notices to <synthetic>
		isConfigured := strings.HasSuffix(name, configured) || strings.HasSuffix(configured, name)
		if !isPlaceholder && !isConfigured {
			others = append(others, model)
		}
	}
	return others
}

// modelSuffixPattern matches what a provider appends to a model's name: a date, a revision, a routing
// tag or a context size.
var modelSuffixPattern = match.NewPattern(`(?:[-@]\d{8}|-\d{4}-\d\d-\d\d|-latest|-preview(?:-[\d-]+)?|-v\d+:\d+|:\w+|\[\w+\])+$`)

// normalizeModelName returns name in lower case, without its provider prefix, suffixes and punctuation.
func normalizeModelName(name string) string {
	name = strings.ToLower(name[strings.LastIndexByte(name, '/')+1:])
	return strings.NewReplacer("-", "", ".", "", "_", "").Replace(modelSuffixPattern.Regexp().ReplaceAllLiteralString(name, ""))
}
