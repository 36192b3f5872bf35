package corpus

import "github.com/tracegate/tracegate/atif"

// minPipelineBytes is the file size from which a second goroutine is faster than one.
const minPipelineBytes = 2 << 20

// runEventPipeline calls produce, and passes copies of its events, in order, to consume on another
// goroutine, so that one long file uses two cores. It returns after consume has received every
// event. A panic in consume is raised again on the calling goroutine.
func runEventPipeline(produce func(sink func(*atif.Event)), consume func(*atif.Event)) {
	const maxBatchEvents, maxBatchBytes, maxQueuedBatches = 512, 256 << 10, 4
	batches, consumerPanic := make(chan []atif.Event, maxQueuedBatches), make(chan any, 1)
	go func() {
		defer func() {
			consumerPanic <- recover()
			for range batches { //nolint:revive // drained so that the producer does not block
			}
		}()
		for batch := range batches {
			for i := range batch {
				consume(&batch[i])
			}
		}
	}()

	batch, batchBytes := make([]atif.Event, 0, maxBatchEvents), 0
	defer func() {
		batches <- batch
		close(batches)
		if panicValue := <-consumerPanic; panicValue != nil {
			panic(panicValue)
		}
	}()
	produce(func(e *atif.Event) {
		batch = append(batch, e.Clone())
		batchBytes += len(e.Text)
		if e.Call != nil {
			batchBytes += len(e.Call.Arguments.Raw())
		}
		if len(batch) == maxBatchEvents || batchBytes >= maxBatchBytes {
			batches <- batch
			batch, batchBytes = make([]atif.Event, 0, maxBatchEvents), 0
		}
	})
}
