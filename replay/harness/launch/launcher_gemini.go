package launch

// geminiLauncher redirects Gemini CLI's public API and Code Assist endpoints.
var geminiLauncher = newEnvLauncher(
	Server{geminiURLEnv, geminiURL},
	Server{"CODE_ASSIST_ENDPOINT", "https://cloudcode-pa.googleapis.com"},
)
