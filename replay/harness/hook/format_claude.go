package hook

import "time"

// claudeFormat is Claude Code's PreToolUse hook.
var claudeFormat = &Format{
	Name:            "claude",
	Title:           "Claude Code",
	ProjectDirEnv:   "CLAUDE_PROJECT_DIR",
	PostInstallNote: "Restart the sessions that are open.",

	eventName:      "PreToolUse",
	timeoutUnit:    time.Second,
	settings:       settingsLocation{homePath: ".claude/settings.json", overrideEnv: "CLAUDE_CONFIG_DIR", overridePath: "settings.json"},
	supportsAsk:    true,
	transcriptLags: true,
	decodeInput:    decodeToolUseInput,
	encodeReply:    encodePermissionReply,
}
