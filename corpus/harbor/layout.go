package harbor

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/corpus/fsutil"
)

// The metadata files of a job or trial directory.
const (
	ResultFileName = "result.json"
	ConfigFileName = "config.json"
)

// taskSeparator separates the task from the random suffix in the name of a trial directory.
const taskSeparator = "__"

// TrimRetrySuffix returns the name of the original trial, given that of a retry (NAME__retry_N).
// It returns any other name unchanged.
func TrimRetrySuffix(trialName string) string {
	original, _, _ := strings.Cut(trialName, "__retry_")
	return original
}

// parseTaskFromDirName returns the task in the name of a trial directory, which Harbor truncates to
// 32 characters, or "" if there is none.
func parseTaskFromDirName(dirName string) string {
	task, _, found := strings.CutLast(TrimRetrySuffix(dirName), taskSeparator)
	if !found {
		return ""
	}
	return task
}

// FindRunDir returns the parent of the nearest directory named agent among dir and its five closest
// ancestors, or "" if there is none. It does not access the file system.
func FindRunDir(dir string) string {
	const maxLogDepth = 6
	for range maxLogDepth {
		if filepath.Base(dir) == "agent" {
			return filepath.Dir(dir)
		}
		dir = filepath.Dir(dir)
	}
	return ""
}

// IsRunDir distinguishes a trial, or one of its steps, from any other directory that contains
// agent/, such as ~/.pi.
func (r Reader) IsRunDir(dir string) bool {
	if strings.Contains(filepath.Base(dir), taskSeparator) || isStepDir(dir) {
		return true
	}
	return r.readReward(dir) != nil || r.readTrialResult(dir).Exists() || r.readJSON(dir, ConfigFileName).Get("task").Exists()
}

func isStepDir(dir string) bool { return filepath.Base(filepath.Dir(dir)) == "steps" }

// IsJobDir reports whether dir, on disk, is the directory of a job.
func IsJobDir(dir string) bool { return Reader{}.ReadJob(dir) != nil }

// IsMetadataFile reports whether path, on disk, is the result, config or reward file of a job or a trial.
func IsMetadataFile(path string) bool {
	dir, name := filepath.Split(path)
	switch name {
	case ResultFileName, ConfigFileName:
		return Reader{}.readJSON(filepath.Clean(dir), name).First("job_name", "n_total_trials", "trial_name", "task_name", "task").Exists()
	case "reward.json", "reward.txt":
		return filepath.Base(fsutil.AbsPath(dir)) == "verifier"
	}
	return false
}

// IsNonTracePath reports whether path names a file that Harbor or a task wrote, which is not a trace
// even if it is malformed. It does not access the file system.
func IsNonTracePath(path string) bool {
	if slices.Contains([]string{ResultFileName, ConfigFileName, "lock.json"}, filepath.Base(path)) {
		return true
	}
	dirs := strings.Split(filepath.ToSlash(filepath.Dir(path)), "/")
	for i := 1; i < len(dirs); i++ {
		if strings.Contains(dirs[i-1], taskSeparator) && (dirs[i] == "verifier" || dirs[i] == "artifacts") {
			return true
		}
	}
	return false
}
