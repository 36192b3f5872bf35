package scrub

import (
	"cmp"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
)

// A batch ends when it reaches either limit.
const maxBatchBytes, maxBatchUnits = 1 << 20, 1 << 13

// A batch is consecutive units of a text that one goroutine walks. It is written after the next batch has
// been walked, because a delta in that one may complete a secret in this one.
type batch struct {
	units  []*textUnit
	offset int64 // in its text
	walker walker
	result batchResult

	// The two steps that batches must take in text order.
	joinOrder, writeOrder sequencer
}

// A batchResult is what the walks of a batch add to their pass.
type batchResult struct {
	stats          redactionStats
	rescanOffsets  []int64
	hasFindings    bool
	hasTokenArrays bool
}

// A sequencer makes a batch wait until the previous batch has taken the same step.
type sequencer struct{ previous, own *sync.WaitGroup }

// newSuccessor returns the sequencer of the next batch. The successor of the zero sequencer does not wait.
func (s sequencer) newSuccessor() sequencer {
	own := new(sync.WaitGroup)
	own.Add(1)
	return sequencer{previous: s.own, own: own}
}

// runInOrder calls step after the previous batch's step has returned.
func (s sequencer) runInOrder(step func()) {
	defer s.own.Done()
	if s.previous != nil {
		s.previous.Wait()
	}
	step()
}

// A pipeline processes the batches of one text, on the workers that no other file needs.
type pipeline struct {
	pass       *filePass
	dst        io.Writer
	streams    deltaStreams
	candidates scanRanges // in the whole text, or nil if it has not been searched

	current, previous *batch
	endOffset         int64           // of the last unit
	running           []chan struct{} // one for each running batch, oldest first

	err       error // the first in text order
	hasFailed atomic.Bool
}

func (p *filePass) newPipeline(dst io.Writer) *pipeline {
	created := &pipeline{pass: p, dst: dst}
	created.current = created.newBatch(&batch{})
	return created
}

// newBatch returns an empty batch that follows previous.
func (p *pipeline) newBatch(previous *batch) *batch {
	b := &batch{offset: p.endOffset, joinOrder: previous.joinOrder.newSuccessor(), writeOrder: previous.writeOrder.newSuccessor()}
	b.walker = walker{scrubber: p.pass.scrubber, pass: p.pass, result: &b.result, counts: &b.result.stats.counts, joinsDeltas: true}
	return b
}

// addUnit appends unit to the current batch, and starts that batch if it is full.
func (p *pipeline) addUnit(unit *textUnit) {
	p.current.units, p.endOffset = append(p.current.units, unit), max(p.endOffset, unit.offset+int64(len(unit.text)))
	if p.endOffset-p.current.offset < maxBatchBytes && len(p.current.units) < maxBatchUnits {
		return
	}
	full, previous := p.current, p.previous
	p.current, p.previous = p.newBatch(full), full
	workerCount := p.pass.scrubber.countWorkersPerFile()
	p.waitForBatches(workerCount - 1)
	if workerCount == 1 {
		p.processBatch(full, previous)
		return
	}
	done := make(chan struct{})
	p.running = append(p.running, done)
	go func() {
		defer close(done)
		p.processBatch(full, previous)
	}()
}

// waitForBatches blocks until at most maxRunning batches are running.
func (p *pipeline) waitForBatches(maxRunning int) {
	for ; len(p.running) > maxRunning; p.running = p.running[1:] {
		<-p.running[0]
	}
}

// flushAll processes and writes the remaining batches, and returns the first error.
func (p *pipeline) flushAll() error {
	p.processBatch(p.current, p.previous)
	p.writeBatch(p.current)
	p.waitForBatches(0)
	p.pass.textOffset += p.endOffset
	return p.err
}

// processBatch walks b, and then writes previous, which is now complete. previous may be nil.
func (p *pipeline) processBatch(b, previous *batch) {
	s, w := p.pass.scrubber, &b.walker
	w.keyCache = s.keyCaches.Get().(keyCache)
	for _, unit := range b.units {
		if !s.isLearning() {
			unit.candidates = p.findUnitCandidates(unit)
			rescanSpans := p.pass.job.rescanBlocks.listSpans(p.pass.textOffset+unit.offset, len(unit.text))
			w.ranges = newScanRanges(append(rescanSpans, unit.candidates...))
		}
		w.walkUnit(unit)
	}
	s.keyCaches.Put(w.keyCache)
	b.joinOrder.runInOrder(func() { w.joinDeltas(&p.streams, b.offset) })
	if previous != nil {
		p.writeBatch(previous)
	}
}

// findUnitCandidates returns the ranges of unit in which a learned value may occur.
func (p *pipeline) findUnitCandidates(unit *textUnit) scanRanges {
	if p.candidates == nil {
		return p.pass.scrubber.findCandidates(unit.text)
	}
	return p.candidates.sliceRelative(int(unit.offset), len(unit.text))
}

// writeBatch finalizes b, and then in text order adds its result to the pass and writes its text.
func (p *pipeline) writeBatch(b *batch) {
	texts, err := b.finalizeUnits()
	b.writeOrder.runInOrder(func() {
		p.pass.addBatchResult(&b.result)
		for i := 0; i < len(texts) && p.err == nil; i++ {
			_, p.err = io.WriteString(p.dst, texts[i])
		}
		p.err = cmp.Or(p.err, err)
		p.hasFailed.Store(p.err != nil)
	})
}

func (p *filePass) addBatchResult(result *batchResult) {
	p.stats.mergePart(&result.stats)
	job := p.job
	job.hasFindings, job.hasTokenArrays = job.hasFindings || result.hasFindings, job.hasTokenArrays || result.hasTokenArrays
	for _, offset := range result.rescanOffsets {
		job.rescanBlocks.markOffset(offset)
	}
}

// finalizeUnits returns the verified texts whose concatenation is the batch's output. It returns nil in pass 1.
func (b *batch) finalizeUnits() ([]string, error) {
	w := &b.walker
	if w.scrubber.isLearning() {
		return nil, nil
	}
	w.keyCache = w.scrubber.keyCaches.Get().(keyCache)
	defer w.scrubber.keyCaches.Put(w.keyCache)
	texts := make([]string, 0, 2*len(b.units))
	for _, unit := range b.units {
		text, err := w.applyAndVerify(unit)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", unit.line, err)
		}
		texts = append(texts, unit.leadingSpace, text)
	}
	return texts, nil
}
