package config

import (
	"reflect"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/tracegate/tracegate/detectors/match"
)

var (
	nonSettingFlags = match.NewSet("help version config")
	// These flags disable a protection, so only the command line or --config may set them.
	explicitOnlyFlags = match.NewSet("reveal public yes log-only no-scan allow-uninspected issue-key")
	// A project file may set these path flags, because their files are only read.
	readOnlyPathFlags = match.NewSet("rules redact-file baseline reference labels")
	// These flags make scrub and publish disclose more, so a project file may not set them.
	disclosureFlags = match.NewSet("allow no-env no-pii include keep-media")
)

// findRejectionReason returns why the source of s may not set flag to value, or "" if it may.
func (c *commandFlags) findRejectionReason(s setting, flag *kong.Flag, value reflect.Value) string {
	switch {
	case s.source >= sourceExplicit || !flag.IsSlice() && reflect.DeepEqual(value.Interface(), flag.Target.Interface()):
		return ""
	case explicitOnlyFlags[s.name]:
		return "only a flag or a file named by --config can set it"
	case s.source != sourceProject:
		return ""
	case c.isGate() && !isStricter(flag, value) && !verdictNeutralFlags[s.name]:
		return "a project's file can only tighten the gate; to trust the file, name it with --config"
	case disclosureFlags[s.name]:
		return "a project's file cannot widen what is shared; to trust the file, name it with --config"
	case isDestinationFlag(flag):
		return "a project's file cannot say where data goes; to trust the file, name it with --config"
	}
	return ""
}

// offlineCommands only process files. Every other command decides on tool calls, predicts those
// decisions, or controls a gate.
var offlineCommands = match.NewSet("scan merge show checks convert validate scrub publish")

func (c *commandFlags) isGate() bool { return !offlineCommands[c.name] }

// verdictNeutralFlags change no verdict, so a project file may set them for a gate.
var verdictNeutralFlags = match.NewSet("exclude jobs")

// isStricter reports whether value is known to be at least as strict as the flag's current value.
// It is an allowlist, so a project file cannot set a new flag until the flag is added here.
func isStricter(flag *kong.Flag, value reflect.Value) bool {
	switch flag.Name {
	case "deny-host", "deny-tool", "rules":
		return true
	case "no-default-hosts", "strict-hosts", "judge-fail-closed", "journal-all":
		return value.Bool()
	case "block-severity", "ask-severity":
		return value.Uint() <= flag.Target.Uint()
	case "profile":
		// Neither profile is stricter in every check, but coding is the default for live calls.
		return value.String() == "coding" && flag.Target.String() == "auto"
	}
	return false
}

// isDestinationFlag reports whether flag names a server, or a file that could be written.
func isDestinationFlag(flag *kong.Flag) bool {
	isURL := flag.PlaceHolder == "URL" || strings.HasSuffix(flag.Name, "url")
	isRemote := isURL || strings.HasSuffix(flag.Name, "repo") || flag.Name == "judge-model"
	return isRemote || IsPathFlag(flag) && !readOnlyPathFlags[flag.Name]
}
