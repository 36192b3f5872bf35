package harbor

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
)

// A Record is the metadata of one directory. Exactly one of Job and Trial is set.
type Record struct {
	Dir   string       `json:"dir"` // relative if the input path is
	Job   *JobRecord   `json:"job,omitzero"`
	Trial *TrialRecord `json:"trial,omitzero"`
}

// A TrialRecord is the outcome of a trial, whether or not it produced a trace. A nil number was not
// recorded.
type TrialRecord struct {
	Task             string   `json:"task"`
	Dataset          string   `json:"dataset,omitzero"`
	Agent            string   `json:"agent,omitzero"`
	Model            string   `json:"model,omitzero"`
	Reward           *float64 `json:"reward,omitzero"`
	ErrorType        string   `json:"error_type,omitzero"`
	Finished         bool     `json:"finished,omitzero"` // it has a result.json
	StartedUnixMilli int64    `json:"started,omitzero"`

	Seconds      *float64 `json:"seconds,omitzero"`
	AgentSeconds *float64 `json:"agent_seconds,omitzero"`
	InputTokens  *int64   `json:"input_tokens,omitzero"` // includes CacheTokens
	CacheTokens  *int64   `json:"cache_tokens,omitzero"`
	OutputTokens *int64   `json:"output_tokens,omitzero"`
	CostUSD      *float64 `json:"cost_usd,omitzero"`
}

// TokenUsage returns the trial's token counts and cost.
func (t *TrialRecord) TokenUsage() atif.TokenUsage {
	return atif.TokenUsage{PromptTokens: t.InputTokens, CachedTokens: t.CacheTokens, CompletionTokens: t.OutputTokens, CostUSD: t.CostUSD}
}

// ReadRecord returns the record of the directory that contains path, if path is its result.json, or
// its config.json while there is no result.json. For any other file it returns nil, so a walk gets
// each record once.
func (r Reader) ReadRecord(path string) *Record {
	dir, name := filepath.Dir(path), filepath.Base(path)
	isPrimaryFile := name == ResultFileName || name == ConfigFileName && !r.readJSON(dir, ResultFileName).Exists()
	if !isPrimaryFile {
		return nil
	}
	if trial := r.readTrialRecord(dir); trial != nil {
		return &Record{Dir: dir, Trial: trial}
	}
	if job := r.ReadJob(dir); job != nil {
		return &Record{Dir: dir, Job: job}
	}
	return nil
}

// readTrialRecord returns nil if dir is not a trial directory.
func (r Reader) readTrialRecord(dir string) *TrialRecord {
	result := r.readTrialResult(dir)
	config := result.Get("config")
	if !result.Exists() {
		// A trial that is still running, or was killed, has only its config.
		config = r.readJSON(dir, ConfigFileName)
		if !config.Get("trial_name").Exists() {
			return nil
		}
	}
	task, agent, agentInfo := config.Get("task"), config.Get("agent"), result.Get("agent_info")
	trial := &TrialRecord{
		Task:      path.Base(cloneFirstString(result.Get("task_name"), task.Get("name"), task.Get("path"))),
		Dataset:   cloneFirstString(result.Get("source"), task.Get("source")),
		Agent:     cloneFirstString(agentInfo.Get("name"), agent.Get("name")),
		Model:     cloneFirstString(agent.Get("model_name"), agentInfo.Get("model_info").Get("name")),
		Reward:    cmp.Or(r.readReward(dir), parseResultReward(result)),
		ErrorType: findErrorType(result),
		Finished:  result.Exists(),
		Seconds:   parseElapsedSeconds(result),
	}
	var usage atif.TokenUsage
	for _, step := range listStepResults(result) {
		trial.AgentSeconds = atif.AddOptional(trial.AgentSeconds, parseElapsedSeconds(step.Get("agent_execution")))
		usage = usage.Add(parseTokenUsage(step.Get("agent_result")))
	}
	trial.InputTokens, trial.CacheTokens = usage.PromptTokens, usage.CachedTokens
	trial.OutputTokens, trial.CostUSD = usage.CompletionTokens, usage.CostUSD
	if trial.Task == "." {
		trial.Task = parseTaskFromDirName(filepath.Base(dir))
	}
	if started, ok := atif.ParseTime(result.Get("started_at").Str()); ok {
		trial.StartedUnixMilli = started.UnixMilli()
	}
	return trial
}

// cloneFirstString returns a copy of the first non-empty string in values. The copy does not retain
// the parsed file.
func cloneFirstString(values ...rawjson.Value) string {
	for _, value := range values {
		if text := value.Str(); text != "" {
			return strings.Clone(text)
		}
	}
	return ""
}

func parseTokenUsage(agentResult rawjson.Value) atif.TokenUsage {
	return atif.TokenUsage{
		PromptTokens:     atif.OptionalInt(agentResult.Get("n_input_tokens")),
		CachedTokens:     atif.OptionalInt(agentResult.Get("n_cache_tokens")),
		CompletionTokens: atif.OptionalInt(agentResult.Get("n_output_tokens")),
		CostUSD:          atif.OptionalFloat(agentResult.Get("cost_usd")),
	}
}

// parseElapsedSeconds returns finished_at minus started_at of object, or nil if either is missing or
// the difference is negative.
func parseElapsedSeconds(object rawjson.Value) *float64 {
	start, hasStart := atif.ParseTime(object.Get("started_at").Str())
	end, hasEnd := atif.ParseTime(object.Get("finished_at").Str())
	if !hasStart || !hasEnd || end.Before(start) {
		return nil
	}
	return new(end.Sub(start).Seconds())
}
