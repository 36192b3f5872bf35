package corpus

import (
	"fmt"
	"iter"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// A Shard is one of Count disjoint parts of a corpus, for machines that see the same paths. The zero
// Shard is the whole corpus.
type Shard struct {
	Index int `json:"index"` // from 1
	Count int `json:"count"`
}

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index, s.Count) }

// ParseShard parses "INDEX/COUNT", such as "2/8". Index 0 means the last shard, so that a job array
// may count from 0 or from 1.
func ParseShard(text string) (Shard, error) {
	indexText, countText, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(indexText)
	count, countErr := strconv.Atoi(countText)
	isInRange := count >= 1 && index >= 0 && index <= count
	if indexErr != nil || countErr != nil || !isInRange {
		return Shard{}, fmt.Errorf("expected I/N with 0 <= I <= N and N >= 1, such as 2/8, but got %q", text)
	}
	if index == 0 {
		index = count
	}
	return Shard{index, count}, nil
}

// filterInputs yields the inputs that belong to the shard, each with its GroupNumber. A trial's logs
// go to one shard, and so does an archive. Groups are assigned by a hash of their path: about every
// sixth file of a job is a trace, so round-robin could give one shard all the work.
func (s Shard) filterInputs(inputs iter.Seq[Input], isWalkOrder bool) iter.Seq[Input] {
	if s.Count == 0 {
		return inputs
	}
	return func(yield func(Input) bool) {
		groupNumber := 0
		for group := range groupByRun(inputs, isWalkOrder) {
			groupNumber++
			pathHash := xxhash.Sum64String(filepath.ToSlash(DisplayPath(group[0].Path)))
			if int(pathHash%uint64(s.Count)) != s.Index-1 {
				continue
			}
			for _, in := range group {
				in.GroupNumber = groupNumber
				if !yield(in) {
					return
				}
			}
		}
	}
}
