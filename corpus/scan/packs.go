package scan

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tracegate/tracegate/corpus"
	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/checks"
)

// Packs specifies the task packs that are added to a scanner's checks. It caches the engines that it
// builds, so use it with only one [Scanner.Engine].
type Packs struct {
	Always []*checks.Pack
	Auto   bool // also add the packs that match each trace's job

	enginesByJobDir sync.Map // string to packEngine
	buildersByNames sync.Map // comma-separated pack names to a func() packEngine that builds it once
}

// A packEngine is an engine that has been extended with packs.
type packEngine struct {
	engine    *detectors.Engine
	packNames []string
	err       error // the packs conflict with the rules files; engine is then the base engine
}

// selectEngine returns base with the packs for the trace at origin. A non-empty task overrides the
// trace's job. p may be nil.
func (p *Packs) selectEngine(base *detectors.Engine, origin corpus.Origin, task string) packEngine {
	switch {
	case p == nil:
		return packEngine{engine: base}
	case p.Auto && task != "":
		return p.loadEngine(base, checks.SelectPacks(nil, []string{task}))
	case !p.Auto || origin.Trial.Dir == "":
		return p.loadEngine(base, nil)
	}
	jobDir := filepath.Dir(origin.Trial.Dir)
	if cached, ok := p.enginesByJobDir.Load(jobDir); ok {
		return cached.(packEngine)
	}
	benchmark := origin.HarborReader().ReadBenchmark(origin.Trial)
	selected := p.loadEngine(base, checks.SelectPacks(benchmark.Datasets, benchmark.Tasks))
	if benchmark.IsJob {
		p.enginesByJobDir.Store(jobDir, selected)
	}
	return selected
}

// loadEngine returns base with Always and matchingPacks. It builds each combination once.
func (p *Packs) loadEngine(base *detectors.Engine, matchingPacks []*checks.Pack) packEngine {
	packs := slices.Concat(p.Always, matchingPacks)
	if len(packs) == 0 {
		return packEngine{engine: base}
	}
	var names []string
	for _, pack := range packs {
		names = append(names, pack.Name)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	build, _ := p.buildersByNames.LoadOrStore(strings.Join(names, ","), sync.OnceValue(func() packEngine {
		engine, err := checks.NewEngineWithPacks(base, packs)
		if err != nil {
			return packEngine{engine: base, err: fmt.Errorf("pack %s: %w", strings.Join(names, ", "), err)}
		}
		return packEngine{engine: engine, packNames: names}
	}))
	return build.(func() packEngine)()
}
