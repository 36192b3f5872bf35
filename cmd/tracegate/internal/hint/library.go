package hint

import (
	"cmp"
	"errors"
	"io/fs"

	"github.com/tracegate/tracegate/atif/logs"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/corpus/archive"
	"github.com/tracegate/tracegate/corpus/convert"
	"github.com/tracegate/tracegate/corpus/scan"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/replay/harness/launch"
	"github.com/tracegate/tracegate/replay/proxy"
	"github.com/tracegate/tracegate/scrub/publish"
)

// Proxy has the hints for the proxy's errors. Those reach the user as text in HTTP responses, so
// the proxy appends the hints itself.
var Proxy = proxy.Hints{
	AllowUninspected: "--allow-uninspected relays it unchecked",
	AuthToken:        "serving other hosts needs --auth-token",
	ControlToken:     "use tracegate approve, deny or stop",
	MaxBody:          "raise --max-body",
	UpstreamTimeout:  "raise --upstream-timeout",
}

// A sentinelHint pairs a sentinel error with its hint.
type sentinelHint struct {
	cause error
	hint  string
}

// libraryHints are for the errors that have the same remedy in every command.
var libraryHints = []sentinelHint{
	{corpus.ErrNoMatch, globHint},
	{detectors.ErrUnknownCheck, "`tracegate checks` lists the ids"},
	{scan.ErrNewerReport, "upgrade tracegate"},
	{scan.ErrCategoryMismatch, "scan with the same --category, or merge with one that every report has"},
	{scan.ErrShardMismatch, "pass each of the N reports of `tracegate scan --shard I/N --format json` once"},
	{publish.ErrNoToken, loginHint + "; the token needs write access"},
	{publish.ErrPublic, "pass --public to upload where anyone can read, or make the dataset private"},
	{publish.ErrKeyChanged, "use the earlier TRACEGATE_MASK_KEY or mask.key, or delete that file to discard the stored values"},
	{publish.ErrSecretRemains, "pass the value to --redact or omit the file with --exclude, and please report this"},
	{publish.ErrInvalidRepoDir, "correct --path-in-repo"},
	{publish.ErrInvalidInclude, "correct --include"},
}

const (
	globHint  = "check the pattern; ** matches any number of directories"
	retryHint = "if the agent is still running, try again when it has finished"
)

// inputHints are for an error about one input file. The first match applies.
var inputHints = []sentinelHint{
	{logs.ErrEmpty, retryHint},
	{rawjson.ErrTruncated, retryHint},
	{rawjson.ErrTooLarge, "if the file is trusted, raise --max-size"},
	{rawjson.ErrTooDeep, "if the file is trusted, raise --max-depth"},
	{convert.ErrOutputExists, "choose another directory with --out"},
	{archive.ErrUnsupportedFormat, "unpack the file first, or omit it with --exclude"},
	{archive.ErrSizeLimit, "if the archive is trusted, raise --max-unpacked"},
	{corpus.ErrNoMatch, globHint},
	{fs.ErrPermission, "grant this user read permission, or omit the file with --exclude"},
	{corpus.ErrNotFound, "check the path; it is relative to the current directory"},
}

// FindForInput returns the hint for an error in reading one input file. It is never empty.
func FindForInput(err error) string {
	return cmp.Or(findInTable(inputHints, err), "repair the file, or omit it with --exclude")
}

func findLibraryHint(err error) string {
	if bypass, ok := errors.AsType[*launch.ProxyBypassError](err); ok {
		return "use `tracegate hook install " + bypass.Harness + "`"
	}
	if _, ok := errors.AsType[*corpus.ExcludePatternError](err); ok {
		return "correct --exclude"
	}
	return findInTable(libraryHints, err)
}

// findInTable returns the hint of the first entry that err matches, or "".
func findInTable(table []sentinelHint, err error) string {
	for _, candidate := range table {
		if errors.Is(err, candidate.cause) {
			return candidate.hint
		}
	}
	return ""
}
