package launch

import (
	"cmp"
	"slices"
	"strings"
)

var qwenLauncher = Launcher{findQwenServers, redirectQwen}

func findQwenServers(cmd *Command) ([]Server, error) {
	url := cmp.Or(cmd.getenv(openAIURLEnv), "https://dashscope.aliyuncs.com/compatible-mode/v1")
	if index, prefix := findQwenURLFlag(cmd); index > 0 {
		url = cmd.Args[index][len(prefix):]
	}
	return []Server{{openAIURLEnv, url}}, nil
}

func redirectQwen(cmd *Command, proxied []Server) error {
	if index, prefix := findQwenURLFlag(cmd); index > 0 {
		cmd.Args[index] = prefix + proxied[0].URL
	}
	return redirectByEnv(cmd, proxied)
}

// findQwenURLFlag returns the index of the argument that contains the value of the last
// --openai-base-url, or 0 if there is none. prefix is the text before the value in that argument.
func findQwenURLFlag(cmd *Command) (index int, prefix string) {
	const flag = "--openai-base-url"
	for i, arg := range slices.Backward(cmd.Args) {
		if strings.HasPrefix(arg, flag+"=") {
			return i, flag + "="
		}
		if i > 0 && cmd.Args[i-1] == flag {
			return i, ""
		}
	}
	return 0, ""
}
