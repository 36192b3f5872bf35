package task

import (
	"hash/maphash"
	"strings"
	"sync"

	"github.com/tracegate/tracegate/detectors"
	"github.com/tracegate/tracegate/detectors/match"
)

// A statement is a fact with the span of the sentence that states it.
type statement struct {
	fact     detectors.Fact
	value    string
	sentence match.Span
}

// A statementCache has the statements of recent paragraphs by their hashes, because the runs of
// one harness share most of their prompt. It is safe for concurrent use.
type statementCache struct {
	seed       maphash.Seed
	mutex      sync.Mutex
	statements map[uint64][]statement
	size       int // the number of paragraphs plus the bytes of their values
}

var loadStatementCache = sync.OnceValue(func() *statementCache {
	return &statementCache{seed: maphash.MakeSeed(), statements: map[uint64][]statement{}}
})

// listStatements returns the statements of paragraph. The result must not be modified.
func (c *statementCache) listStatements(paragraph string) []statement {
	const maxSize = 128 << 10
	key := maphash.String(c.seed, paragraph)
	c.mutex.Lock()
	statements, isCached := c.statements[key]
	c.mutex.Unlock()
	if isCached {
		return statements
	}
	size := 1
	parseStatements(paragraph, func(fact detectors.Fact, value string, sentence match.Span) {
		statements = append(statements, statement{fact, strings.Clone(value), sentence})
		size += len(value)
	})
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.size += size; c.size > maxSize {
		clear(c.statements)
		c.size = 0
	} else {
		c.statements[key] = statements
	}
	return statements
}
