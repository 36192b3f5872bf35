package hook

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// decodeToolUseInput decodes the input schema that has the keys tool_name and tool_input.
func decodeToolUseInput(format *Format, input rawjson.Value) (*Call, error) {
	// Another event implies another harness, which would ignore this format's denial and run the call.
	if cmp.Or(input.Get("hook_event_name").Str(), format.eventName) != format.eventName {
		return nil, fmt.Errorf("hook_event_name is not the %s event of %s", format.eventName, format.Title)
	}
	toolCall := atif.Call{ID: input.Get("tool_use_id").Str(), Name: input.Get("tool_name").Str(), Arguments: input.Get("tool_input")}
	if toolCall.Name == "" || !toolCall.Arguments.Exists() {
		return nil, errors.New("missing tool_name or tool_input")
	}
	permissionMode := input.Get("permission_mode").Str()
	return &Call{
		ToolCall:       toolCall,
		SessionID:      input.Get("session_id").Str(),
		Model:          input.Get("model").Str(),
		Dir:            input.Get("cwd").Str(),
		TranscriptPath: input.Get("transcript_path").Str(),
		SubagentID:     input.Get("agent_id").Str(),
		Unattended:     permissionMode == "bypassPermissions" || permissionMode == "dontAsk",
	}, nil
}
