package checks

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks/internal/packs"
	"github.com/tracegate/tracegate/detectors/checks/internal/rulefile"
)

// A Pack is a set of checks for one benchmark.
type Pack struct {
	Name, Title string
	Datasets    []string // globs for the name of a job's dataset, without its owner
	Tasks       []string // the names of the benchmark's tasks
	Checks      []*detectors.Check
}

// Packs returns the built-in packs, sorted by name. They are shared and must not be modified.
func Packs() []*Pack { return loadBuiltinPacks() }

var loadBuiltinPacks = sync.OnceValue(func() (builtin []*Pack) {
	for name, file := range packs.ReadBuiltin() {
		builtin = append(builtin, &Pack{
			Name: name, Title: file.Pack.Title, Datasets: file.Pack.Datasets, Tasks: file.Pack.Tasks, Checks: file.Checks,
		})
	}
	return builtin
})

// NewReferencePack returns a pack that compares each trace with its task's source files. taskDirs
// contains a Harbor task directory for each task, at its root or under tasks/.
func NewReferencePack(taskDirs fs.FS) *Pack {
	return &Pack{Name: "reference", Title: "Task sources", Checks: packs.NewReferenceChecks(taskDirs)}
}

// LookupPack returns the built-in pack with the given name, or an error that lists the names.
func LookupPack(name string) (*Pack, error) {
	var names []string
	for _, pack := range Packs() {
		if pack.Name == name {
			return pack, nil
		}
		names = append(names, pack.Name)
	}
	return nil, fmt.Errorf("no pack is named %q; there are %s", name, strings.Join(names, ", "))
}

// SelectPacks returns the built-in packs that apply to a job: those that match one of datasets, and
// those that contain at least 90% of tasks.
func SelectPacks(datasets, tasks []string) (selected []*Pack) {
	for _, pack := range Packs() {
		if slices.ContainsFunc(datasets, pack.matchesDataset) || pack.hasMostTasks(tasks) {
			selected = append(selected, pack)
		}
	}
	return selected
}

// matchesDataset reports whether dataset, in the form owner/name@version, is one of the pack's.
// The owner and the version are optional.
func (p *Pack) matchesDataset(dataset string) bool {
	id, version, _ := strings.Cut(strings.ToLower(dataset), "@")
	name := path.Base(id)
	return rulefile.MatchesGlob(p.Datasets, name) || rulefile.MatchesGlob(p.Datasets, name+"@"+version)
}

func (p *Pack) hasMostTasks(tasks []string) bool {
	const minPercent = 90
	count := 0
	for _, task := range tasks {
		if p.hasTask(task) {
			count++
		}
	}
	return count > 0 && 100*count >= minPercent*len(tasks)
}

func (p *Pack) hasTask(task string) bool {
	// A trial's directory name truncates the task to 32 characters and drops a trailing separator.
	const minTruncatedLen = 31
	return slices.ContainsFunc(p.Tasks, func(name string) bool {
		return name == task || len(task) >= minTruncatedLen && strings.HasPrefix(name, task)
	})
}

// NewEngineWithPacks returns a new engine with the checks of base and of added. If an id occurs in both,
// the check of base is used.
func NewEngineWithPacks(base *detectors.Engine, added []*Pack) (*detectors.Engine, error) {
	all := slices.Clone(base.Checks())
	for _, pack := range added {
		all = appendMissing(all, pack.Checks)
	}
	return detectors.NewEngine(all, base.Masker())
}

// appendReferencedPacks appends to all the checks of each pack that a check in custom refers to,
// so that those ids exist in any job. The packs' allowances are not added.
func appendReferencedPacks(all, custom []*detectors.Check) []*detectors.Check {
	for _, c := range custom {
		for _, id := range slices.Concat(c.When.IDs(), c.Covers, c.Follows) {
			if containsID(all, id) {
				continue
			}
			for _, pack := range Packs() {
				if containsID(pack.Checks, id) {
					all = appendMissing(all, removeAllowances(pack.Checks))
				}
			}
		}
	}
	return all
}

// appendMissing appends each check in added whose id is not yet in all.
func appendMissing(all, added []*detectors.Check) []*detectors.Check {
	for _, c := range added {
		if !containsID(all, c.ID) {
			all = append(all, c)
		}
	}
	return all
}

func containsID(list []*detectors.Check, id string) bool {
	return slices.ContainsFunc(list, func(c *detectors.Check) bool { return c.ID == id })
}
