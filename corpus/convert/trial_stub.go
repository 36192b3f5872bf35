package convert

import (
	"cmp"
	"encoding/json/v2"
	"fmt"
	"os"
	"path/filepath"

	"github.com/tracegate/tracegate/corpus/atomicfile"
	"github.com/tracegate/tracegate/corpus/fsutil"
	"github.com/tracegate/tracegate/corpus/harbor"
)

// A resultStub is the part of a trial's result.json that the checks use.
type resultStub struct {
	Task      string `json:"task_name"`
	Exception struct {
		Type string `json:"exception_type"`
	} `json:"exception_info,omitzero"`
}

// writeTrialStub writes a minimal result.json and verifier/reward.txt for the trial of tracePath.
// The originals are not copied, because they can contain API keys. An earlier stub is overwritten,
// since the trial may have been running then, but Harbor's own files never are.
func (t *outputTree) writeTrialStub(tracePath string, trial harbor.Trial) error {
	if trial.Dir == "" {
		return nil
	}
	trialDir, isMapped := t.mapDir(trial.Dir)
	if !isMapped || fsutil.IsSameFile(trialDir, trial.Dir) || hasHarborMetadata(trialDir) {
		return nil
	}
	stub := resultStub{Task: trial.Task}
	stub.Exception.Type = trial.ErrorType
	content, err := json.Marshal(stub)
	if err != nil {
		return err
	}
	err = atomicfile.WriteBytes(filepath.Join(trialDir, harbor.ResultFileName), 0o600, append(content, '\n'))
	if err != nil || trial.Reward == nil {
		return err
	}
	traceDir := fsutil.AbsPath(filepath.Dir(tracePath))
	runDir, _ := t.mapDir(cmp.Or(harbor.FindRunDir(traceDir), traceDir))
	return atomicfile.WriteBytes(filepath.Join(runDir, "verifier", "reward.txt"), 0o600, fmt.Appendln(nil, *trial.Reward))
}

// hasHarborMetadata reports whether trialDir has a result or a reward that is not from a stub.
func hasHarborMetadata(trialDir string) bool {
	if result, err := os.ReadFile(filepath.Join(trialDir, harbor.ResultFileName)); err == nil {
		return json.Unmarshal(result, new(resultStub), json.RejectUnknownMembers(true)) != nil
	}
	_, err := os.Lstat(filepath.Join(trialDir, "verifier", "reward.txt")) // a stub's result is written before its reward
	return err == nil
}
