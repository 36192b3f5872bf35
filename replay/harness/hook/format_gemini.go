package hook

import "time"

// geminiFormat is Gemini CLI's BeforeTool hook. supportsAsk is false because an "ask" reply is not
// documented to stop the call.
var geminiFormat = &Format{
	Name:            "gemini",
	Title:           "Gemini CLI",
	ProjectDirEnv:   "GEMINI_PROJECT_DIR",
	PostInstallNote: "Restart the sessions that are open.",

	eventName:   "BeforeTool",
	timeoutUnit: time.Millisecond,
	settings:    settingsLocation{homePath: ".gemini/settings.json", overrideEnv: "GEMINI_CLI_HOME", overridePath: ".gemini/settings.json"},
	decodeInput: decodeToolUseInput,
	encodeReply: encodeDecisionReply,
}
