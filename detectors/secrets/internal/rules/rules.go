// Package rules finds credentials and account ids in text that needs no decoding. Each rule starts
// from a keyword and reads a bounded number of bytes around it. Each file holds one family of rules,
// and keywords.txt holds the rules that differ only in their keyword and arguments.
package rules

import (
	"slices"
	"sync"

	"github.com/tracegate/tracegate/detectors/secrets/internal/search"
)

// Reportable returns the rules that are precise enough for scan findings. The caller must not modify the result.
func Reportable() []search.Rule { return loadReportable() }

var loadReportable = sync.OnceValue(func() []search.Rule {
	return slices.Concat(
		buildTokenRules(), buildPrivateKeyRules(), buildURLRules(), buildNameRules(), buildHTTPRules(),
		buildCommandRules(), buildAccountRules(),
	)
})

// MaskOnly returns the less precise rules, which justify masking a value but never reporting it.
func MaskOnly() []search.Rule {
	return slices.Concat(buildLoginRules(), buildCallRules(), buildTableRules(), buildFileFormatRules())
}
