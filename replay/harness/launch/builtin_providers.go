package launch

// builtinProviders lists the providers that both pi and OpenCode have built in, with pi's base URLs.
var builtinProviders = []struct{ name, url, keyEnv string }{
	{"anthropic", anthropicURL, "ANTHROPIC_API_KEY"},
	{"openai", openAIURL, "OPENAI_API_KEY"},
	{"google", geminiURL + "/v1beta", "GEMINI_API_KEY"},
	{"openrouter", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"},
	{"huggingface", "https://router.huggingface.co/v1", "HF_TOKEN"},
	{"groq", "https://api.groq.com/openai/v1", "GROQ_API_KEY"},
	{"xai", "https://api.x.ai/v1", "XAI_API_KEY"},
	{"cerebras", "https://api.cerebras.ai/v1", "CEREBRAS_API_KEY"},
	{"deepseek", "https://api.deepseek.com", "DEEPSEEK_API_KEY"},
}
