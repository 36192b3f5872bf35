package atif

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"strings"

	"github.com/tracegate/tracegate/atif/rawjson"
)

// LatestV1 is the newest v1 schema version, which a Builder writes.
const LatestV1 = "ATIF-v1.8"

// A Trajectory is one ATIF document of any v1 version. In this type and those that it contains, a
// nil number was not recorded, which differs from zero.
type Trajectory struct {
	SchemaVersion string        `json:"schema_version"`
	SessionID     string        `json:"session_id,omitzero"`
	TrajectoryID  string        `json:"trajectory_id,omitzero"`
	Agent         AgentInfo     `json:"agent"`
	Steps         []Step        `json:"steps"`
	Notes         string        `json:"notes,omitzero"`
	FinalMetrics  *FinalMetrics `json:"final_metrics,omitzero"`
	ContinuedIn   string        `json:"continued_trajectory_ref,omitzero"`
	Subagents     []*Trajectory `json:"subagent_trajectories,omitempty"`
	Extra         rawjson.Value `json:"extra,omitzero"`

	redactedLine int // the line of an unquoted [REDACTED], or 0
}

// AgentInfo names the harness and its model.
type AgentInfo struct {
	Name            string        `json:"name"`
	Version         string        `json:"version"`
	Model           string        `json:"model_name,omitzero"`
	ToolDefinitions rawjson.Value `json:"tool_definitions,omitzero"`
	Extra           rawjson.Value `json:"extra,omitzero"`
}

// Source is the role that a step was recorded under.
type Source string

// The three sources.
const (
	SourceSystem Source = "system"
	SourceUser   Source = "user"
	SourceAgent  Source = "agent"
)

// A Step is one message, or one model response with its calls and their results.
type Step struct {
	ID              int           `json:"step_id"`
	Timestamp       string        `json:"timestamp,omitzero"`
	Source          Source        `json:"source"`
	Model           string        `json:"model_name,omitzero"`
	ReasoningEffort rawjson.Value `json:"reasoning_effort,omitzero"`
	Message         Content       `json:"message"`
	Reasoning       string        `json:"reasoning_content,omitzero"`
	Calls           []Call        `json:"tool_calls,omitempty"`
	Observation     *Observation  `json:"observation,omitzero"`
	Metrics         *Metrics      `json:"metrics,omitzero"`
	Copied          bool          `json:"is_copied_context,omitzero"`
	LLMCalls        *int64        `json:"llm_call_count,omitzero"`
	Extra           rawjson.Value `json:"extra,omitzero"`

	Line              int  `json:"-"`
	hasUnreadableCall bool // an element of tool_calls was not an object
}

// A Call is one tool call.
type Call struct {
	ID   string `json:"tool_call_id"`
	Name string `json:"function_name"`
	// Arguments is an object in valid ATIF. Real traces also have a string
	// that contains JSON or free text.
	Arguments rawjson.Value `json:"arguments"`
	Extra     rawjson.Value `json:"extra,omitzero"`

	Line int `json:"-"`
}

// An Observation contains the results of a step.
type Observation struct {
	Results []Result `json:"results"`
}

// A Result is one output of a tool, or of the harness.
type Result struct {
	CallID    string        `json:"source_call_id,omitzero"`
	Content   Content       `json:"content,omitzero"`
	Subagents []SubagentRef `json:"subagent_trajectory_ref,omitempty"`
	Extra     rawjson.Value `json:"extra,omitzero"`

	Line int `json:"-"`
}

// A SubagentRef refers to an embedded trajectory by ID, or to a file by path.
type SubagentRef struct {
	TrajectoryID string        `json:"trajectory_id,omitzero"`
	Path         string        `json:"trajectory_path,omitzero"`
	SessionID    string        `json:"session_id,omitzero"`
	Extra        rawjson.Value `json:"extra,omitzero"`
}

// Metrics is the usage of one model response.
type Metrics struct {
	PromptTokens       *int64        `json:"prompt_tokens,omitzero"` // includes CachedTokens
	CompletionTokens   *int64        `json:"completion_tokens,omitzero"`
	CachedTokens       *int64        `json:"cached_tokens,omitzero"`
	CostUSD            *float64      `json:"cost_usd,omitzero"`
	Logprobs           rawjson.Value `json:"logprobs,omitzero"`
	CompletionTokenIDs rawjson.Value `json:"completion_token_ids,omitzero"`
	PromptTokenIDs     rawjson.Value `json:"prompt_token_ids,omitzero"`
	Extra              rawjson.Value `json:"extra,omitzero"`
}

// FinalMetrics is the usage of a whole run, as its producer reported it.
type FinalMetrics struct {
	PromptTokens     *int64        `json:"total_prompt_tokens,omitzero"`
	CompletionTokens *int64        `json:"total_completion_tokens,omitzero"`
	CachedTokens     *int64        `json:"total_cached_tokens,omitzero"`
	CostUSD          *float64      `json:"total_cost_usd,omitzero"`
	Steps            *int64        `json:"total_steps,omitzero"`
	Extra            rawjson.Value `json:"extra,omitzero"`
}

// Content is a message or a result: text, or parts that may be media.
type Content []Part

// A Part has Text if its Type is "text", else Source.
type Part struct {
	Type   string `json:"type"`
	Text   string `json:"text,omitzero"`
	Source *Media `json:"source,omitzero"`
}

// Media refers to an image or a recording.
type Media struct {
	Type     string   `json:"media_type"`
	Path     string   `json:"path"`
	Duration *float64 `json:"duration_sec,omitzero"`
}

// Text returns content with one text part.
func Text(text string) Content { return Content{{Type: "text", Text: text}} }

// String joins the text parts with newlines.
func (c Content) String() string {
	if len(c) == 1 {
		return c[0].Text
	}
	var texts []string
	for _, part := range c {
		if part.Text != "" {
			texts = append(texts, part.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// HasMedia reports whether some part is not text.
func (c Content) HasMedia() bool {
	for _, part := range c {
		if part.Source != nil {
			return true
		}
	}
	return false
}

// MarshalJSONTo writes c as a string, or as an array of parts if it has media.
func (c Content) MarshalJSONTo(enc *jsontext.Encoder) error {
	if c.HasMedia() {
		return json.MarshalEncode(enc, []Part(c))
	}
	return enc.WriteToken(jsontext.String(c.String()))
}
