package hook

import "encoding/json/v2"

// encodePermissionReply encodes a reply whose decision is in hookSpecificOutput.permissionDecision.
func encodePermissionReply(format *Format, decision, reason string) ([]byte, error) {
	type permissionOutput struct {
		EventName string `json:"hookEventName"`
		Decision  string `json:"permissionDecision"`
		Reason    string `json:"permissionDecisionReason"`
	}
	return json.Marshal(struct {
		Output permissionOutput `json:"hookSpecificOutput"`
	}{permissionOutput{format.eventName, decision, reason}})
}

// encodeDecisionReply encodes a reply with the top-level keys decision and reason.
func encodeDecisionReply(_ *Format, decision, reason string) ([]byte, error) {
	return json.Marshal(struct {
		Decision string `json:"decision"`
		Reason   string `json:"reason"`
	}{decision, reason})
}
