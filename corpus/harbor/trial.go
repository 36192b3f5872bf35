package harbor

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"

	"github.com/tracegate/tracegate/atif"
	"github.com/tracegate/tracegate/atif/rawjson"
	"github.com/tracegate/tracegate/corpus/fsutil"
)

// A Trial is the metadata of a trial directory that the checks use.
type Trial struct {
	Dir       string // absolute; empty if the trace is not in a trial
	Task      string
	Reward    *float64 // nil if not recorded
	ErrorType string
}

// FindTrial reads the metadata of the trial that contains the trace at tracePath.
func (r Reader) FindTrial(tracePath string) Trial {
	traceDir := fsutil.AbsPath(filepath.Dir(tracePath))
	runDir := cmp.Or(FindRunDir(traceDir), traceDir)
	trialDir := runDir
	if isStepDir(runDir) {
		trialDir = filepath.Dir(filepath.Dir(runDir))
	}
	result := r.readTrialResult(trialDir)
	trial := Trial{Task: result.Get("task_name").Str(), ErrorType: findErrorType(result), Reward: r.readReward(runDir)}
	if parent := filepath.Dir(traceDir); trial.Reward == nil && parent != runDir {
		trial.Reward = r.readReward(parent)
	}
	trial.Reward = cmp.Or(trial.Reward, parseResultReward(result))
	if trial.Task == "" {
		trial.Task = r.readJSON(trialDir, ConfigFileName).Get("task").First("name", "path").Str()
	}
	// The directory's name is the last resort, because it truncates the task to 32 characters.
	const randomSuffixLen = 7
	task, suffix, hasSeparator := strings.CutLast(filepath.Base(trialDir), taskSeparator)
	isTrialName := hasSeparator && (runDir != traceDir || len(suffix) == randomSuffixLen)
	if trial.Task == "" && isTrialName {
		trial.Task = task
	}
	trial.Task = TrimTaskNamespace(trial.Task)
	if trial.Task != "" || trial.Reward != nil {
		trial.Dir = trialDir
	}
	return trial
}

// TrimTaskNamespace returns a copy of taskID without its dataset or directory: "org/sort" gives "sort".
func TrimTaskNamespace(taskID string) string {
	if taskID == "" {
		return ""
	}
	return path.Base(strings.Clone(taskID))
}

// readTrialResult returns the result.json of dir, or the zero Value unless it describes a trial.
func (r Reader) readTrialResult(dir string) rawjson.Value {
	result := r.readJSON(dir, ResultFileName)
	if !result.First("trial_name", "task_name").Exists() {
		return rawjson.Value{}
	}
	return result
}

// listStepResults returns the objects of a trial's result that have agent_result: one for each step
// of a multi-step trial, or else result itself.
func listStepResults(result rawjson.Value) (steps []rawjson.Value) {
	for _, step := range result.Get("step_results").Items() {
		steps = append(steps, step)
	}
	if len(steps) == 0 || result.Get("agent_result").Exists() {
		return []rawjson.Value{result}
	}
	return steps
}

// findErrorType returns the exception type of the trial, or else of the first step that has one.
func findErrorType(result rawjson.Value) (errorType string) {
	for _, step := range append([]rawjson.Value{result}, listStepResults(result)...) {
		errorType = cmp.Or(errorType, step.Get("exception_info").Get("exception_type").Str())
	}
	return strings.Clone(errorType)
}

// readReward returns the reward in the verifier/ of runDir, or nil.
func (r Reader) readReward(runDir string) *float64 {
	for _, name := range []string{"verifier/reward.json", "verifier/reward.txt"} {
		if reward := parseReward(r.readJSON(runDir, name)); reward != nil {
			return reward
		}
	}
	return nil
}

func parseResultReward(result rawjson.Value) *float64 {
	return parseReward(result.Get("verifier_result").Get("rewards"))
}

// parseReward accepts a number, or an object that has the key "reward" or a single member.
func parseReward(value rawjson.Value) *float64 {
	if reward := value.Get("reward"); reward.Exists() {
		return atif.OptionalFloat(reward)
	}
	for _, member := range value.Members() {
		if value.Len() == 1 {
			return atif.OptionalFloat(member)
		}
	}
	return atif.OptionalFloat(value)
}
