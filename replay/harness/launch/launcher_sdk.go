package launch

// sdkLauncher redirects any program that uses a vendor's SDK with its default configuration.
var sdkLauncher = newEnvLauncher(
	Server{openAIURLEnv, openAIURL},
	Server{anthropicURLEnv, anthropicURL},
	Server{geminiURLEnv, geminiURL},
)
