package secrets

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/tracegate/tracegate/detectors/secrets/internal/finding"
	"github.com/tracegate/tracegate/detectors/secrets/internal/lex"
	"github.com/tracegate/tracegate/detectors/secrets/internal/tokenformat"
)

// FormatHint describes value well enough to recognize it, but not to use it. name is the name that
// identified the value, or empty.
func FormatHint(kind, name, value string) string {
	first, _ := utf8.DecodeRuneInString(value)
	switch kind {
	case finding.KindPrivateKey:
		return fmt.Sprintf("%d lines", strings.Count(value, "\n")+1)
	case finding.KindEmail:
		return fmt.Sprintf("%c…%s", first, value[max(strings.LastIndexByte(value, '@'), 0):])
	case finding.KindIP:
		return value[:lex.Hex.RunEnd(value, 0)] + "…"
	case finding.KindUser, finding.KindName:
		name = fmt.Sprintf("%c…", first)
	}
	if _, prefixLen := tokenformat.Lookup(value); prefixLen > 0 && !finding.IsGenericKind(kind) && kind != finding.KindRedacted {
		name = strings.TrimLeft(name+" "+value[:prefixLen]+"…", " ")
	}
	return strings.TrimPrefix(fmt.Sprintf("%s, %d characters", name, utf8.RuneCountInString(value)), ", ")
}
