package hook

import "time"

// codexFormat is Codex's PreToolUse hook. supportsAsk is false because Codex runs the call after an
// "ask" reply.
var codexFormat = &Format{
	Name:            "codex",
	Title:           "Codex",
	PostInstallNote: "Codex skips a hook, silently, until you trust it: start Codex and review it under /hooks.",

	eventName:   "PreToolUse",
	timeoutUnit: time.Second,
	settings:    settingsLocation{homePath: ".codex/hooks.json", overrideEnv: "CODEX_HOME", overridePath: "hooks.json"},
	decodeInput: decodeToolUseInput,
	encodeReply: encodePermissionReply,
}
