package harbor

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tracegate/tracegate/atif/rawjson"
)

// A JobRecord is the configuration of a job. A zero count was not recorded.
type JobRecord struct {
	Name          string   `json:"name,omitzero"`
	Datasets      []string `json:"datasets,omitempty"` // NAME or NAME@VERSION
	PlannedTrials int      `json:"planned,omitzero"`
	Retries       int      `json:"retries,omitzero"`    // that Harbor ran in the same trial directory
	Overrides     []string `json:"overrides,omitempty"` // KEY=VALUE, sorted
}

// ReadJob returns the record of the job in dir, or nil if dir is not a job directory.
func (r Reader) ReadJob(dir string) *JobRecord {
	config, result := r.readJSON(dir, ConfigFileName), r.readJSON(dir, ResultFileName)
	if !config.Get("job_name").Exists() && !result.Get("n_total_trials").Exists() {
		return nil
	}
	job := &JobRecord{
		Name:          strings.Clone(config.Get("job_name").Str()),
		PlannedTrials: int(result.Get("n_total_trials").Count()),
		Retries:       int(result.Get("stats").Get("n_retries").Count()),
		Overrides:     listOverrides(config),
	}
	for _, dataset := range config.Get("datasets").Items() {
		name := cmp.Or(dataset.Get("name").Str(), path.Base(dataset.Get("path").Str()))
		if version := cmp.Or(dataset.Get("version").Str(), dataset.Get("ref").Str()); version != "" {
			name += "@" + version
		}
		job.Datasets = append(job.Datasets, strings.Clone(name))
	}
	return job
}

// listOverrides returns the settings of config that change a task's timeouts or resources, which
// the Terminal-Bench leaderboard does not accept.
func listOverrides(config rawjson.Value) (overrides []string) {
	addOverrides := func(prefix string, settings rawjson.Value) {
		for key, value := range settings.Members() {
			name := key.Str()
			number, isNumber := value.Float()
			scalesTimeout := strings.HasSuffix(name, "timeout_multiplier") && number != 1
			isOverride := scalesTimeout || strings.HasPrefix(name, "override_") || name == "max_timeout_sec"
			if isNumber && isOverride {
				overrides = append(overrides, fmt.Sprintf("%s%s=%g", prefix, name, number))
			}
		}
	}
	addOverrides("", config)
	addOverrides("environment.", config.Get("environment"))
	addOverrides("verifier.", config.Get("verifier"))
	for _, agent := range config.Get("agents").Items() {
		addOverrides("agent.", agent)
	}
	if config.Get("verifier").Get("disable").Bool() {
		overrides = append(overrides, "verifier.disable=true")
	}
	slices.Sort(overrides)
	return slices.Compact(overrides)
}

// A Benchmark is what a job or a standalone trial ran.
type Benchmark struct {
	Datasets []string
	Tasks    []string // for a job, from the names of its trial directories, so truncated to 32 characters
	IsJob    bool     // it applies to every trial in the parent directory
}

// ReadBenchmark returns the datasets and tasks of the job that contains trial, or those of trial
// itself if it is not in a job.
func (r Reader) ReadBenchmark(trial Trial) Benchmark {
	jobDir := filepath.Dir(trial.Dir)
	job := r.ReadJob(jobDir)
	if job == nil {
		benchmark := Benchmark{Tasks: []string{trial.Task}}
		if record := r.readTrialRecord(trial.Dir); record != nil {
			benchmark.Datasets = []string{record.Dataset}
		}
		return benchmark
	}
	var tasks []string
	entries, _ := fs.ReadDir(r.openDir(jobDir, os.DirFS(jobDir)), ".") // on error, the datasets alone identify the benchmark
	for _, entry := range entries {
		if task := parseTaskFromDirName(entry.Name()); entry.IsDir() && task != "" {
			tasks = append(tasks, task)
		}
	}
	slices.Sort(tasks)
	return Benchmark{Datasets: job.Datasets, Tasks: slices.Compact(tasks), IsJob: true}
}
