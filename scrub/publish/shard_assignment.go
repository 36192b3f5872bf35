package publish

import (
	"fmt"
	"path"
)

// The events table has every trace in one schema, because `datasets` loads neither indented JSON nor
// files with different schemas. A file's rows stay in the shard that they were first assigned to, so a
// run rewrites only the shards whose rows have changed.
const (
	eventsDirName = "tracegate-events"
	maxShardBytes = 64 << 20 // before compression; one file's rows are never split
)

func formatShardPath(repoDir string, number int) string {
	return path.Join(repoDir, eventsDirName, fmt.Sprintf("%05d.jsonl.gz", number))
}

// A shardUpdate lists the rows of a shard that must be rewritten.
type shardUpdate struct {
	newCopies     []*Copy
	retainedFiles map[string]bool // the dataset paths of the files whose published rows stay in the shard
}

// shardUpdates maps a shard number to its update.
type shardUpdates map[int]*shardUpdate

func (s shardUpdates) findOrCreate(number int) *shardUpdate {
	if s[number] == nil {
		s[number] = &shardUpdate{retainedFiles: map[string]bool{}}
	}
	return s[number]
}

// assignShards sets the shard of each copy, and returns the shards that change. publishedEntries is
// the published manifest by path, and untouched holds the entries of it that this run does not
// replace.
func (p *Plan) assignShards(publishedEntries map[string]Entry, untouched []Entry) shardUpdates {
	updates, isCurrent := shardUpdates{}, map[string]bool{}
	for _, entry := range untouched {
		isCurrent[entry.Path] = true
	}
	allocator := shardAllocator{usedBytes: maxShardBytes}
	for _, entry := range publishedEntries {
		allocator.number = max(allocator.number, entry.Events.Shard)
	}
	for _, c := range p.Copies {
		previous := publishedEntries[c.Path].Events
		if c.Events.Hash == previous.Hash {
			c.Events, c.rowFiles, isCurrent[c.Path] = previous, nil, true
		} else if len(c.rowFiles) > 0 {
			c.Events.Shard = previous.Shard
			if previous.Shard == 0 {
				c.Events.Shard = allocator.allocateSpace(c.Events.Size)
			}
			s := updates.findOrCreate(c.Events.Shard)
			s.newCopies = append(s.newCopies, c)
		}
	}
	// The rows of a file that was deleted on the Hub must be removed too.
	for name, entry := range publishedEntries {
		if entry.Events.Shard > 0 && !isCurrent[name] {
			updates.findOrCreate(entry.Events.Shard)
		}
	}
	for name := range isCurrent {
		if s := updates[publishedEntries[name].Events.Shard]; s != nil {
			s.retainedFiles[path.Join(p.options.RepoDir, name)] = true
		}
	}
	return updates
}

// A shardAllocator assigns rows to new shards.
type shardAllocator struct {
	number    int
	usedBytes int64
}

// allocateSpace reserves size bytes and returns the shard number. It starts a new shard if the
// current one would overflow.
func (a *shardAllocator) allocateSpace(size int64) (number int) {
	a.usedBytes += size
	if a.usedBytes > maxShardBytes {
		a.number, a.usedBytes = a.number+1, size
	}
	return a.number
}
