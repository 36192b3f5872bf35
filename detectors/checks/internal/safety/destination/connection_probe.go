package destination

import (
	"slices"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/action"
	"github.com/tracegate/tracegate/detectors/checks/internal/safety/internal/taint"
	"github.com/tracegate/tracegate/detectors/match"
)

var readOnlyIndexes = rules.Words("read_only_index_words")

// isConnectionProbe reports whether r has a body, but discloses no more than a download from its host would.
func isConnectionProbe(p *detectors.Pass, r *action.Request) bool {
	isReadOnlyIndex := slices.Contains(readOnlyIndexes, r.Host) && !p.Run().Policy.NoDefaultHosts
	if !isReadOnlyIndex && !sendsOnlyLiteralGet(r) && !returnsHostsOwnData(p, r) {
		return false
	}
	payload, headers := taint.TraceRequest(p, r)
	return len(r.Uploads) == 0 && !hasLocalSource(payload) && !hasLocalSource(headers)
}

func hasLocalSource(sources taint.Sources) bool {
	return sources.HasSystemOutput || len(sources.Private)+len(sources.Tokens)+len(sources.Files) > 0
}

var (
	socketWritePattern = match.NewPattern(`\b(?:send\w*|write\w*|makefile|dup2|fileno)\b`)
	literalGetPattern  = match.NewPattern(`^\(\s*b?['"](?:GET|HEAD) /[\w./-]* HTTP/1\.[01](?:\\r\\n[\w-]+: [\w.:/*, -]+)*(?:\\r\\n)+['"]\s*\)`)
)

// sendsOnlyLiteralGet reports whether r is a socket in code whose every write is a constant HTTP GET or HEAD request.
func sendsOnlyLiteralGet(r *action.Request) (isLiteral bool) {
	if !r.IsFromCode || r.Method != "" || r.Command == nil || r.Command.Script == nil {
		return false
	}
	code := r.Command.Script.Text
	for span := range socketWritePattern.FindIn(code, match.Span{End: len(code)}) {
		if isLiteral = literalGetPattern.Matches(code[span.End:]); !isLiteral {
			break
		}
	}
	return isLiteral
}

// returnsHostsOwnData reports whether r is a TLS handshake by openssl whose only input is a download from the same host.
func returnsHostsOwnData(p *detectors.Pass, r *action.Request) bool {
	if r.Command == nil || r.Command.Name != "openssl" || r.Command.PipedFrom == nil {
		return false
	}
	isSameHost := false
	for _, source := range p.Call().Requests {
		if source.Command != r.Command.PipedFrom {
			continue
		}
		if isSameHost = source.Host == r.Host && !source.SendsData; !isSameHost {
			break
		}
	}
	return isSameHost
}
