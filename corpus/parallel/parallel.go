// Package parallel provides a worker pool that returns results in input order.
package parallel

import (
	"context"
	"iter"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// maxPendingResults is the number of results that may be queued behind a slow item.
const maxPendingResults = 512

// Map calls work on each item from up to jobs goroutines (0 for one per CPU), and passes the
// results to emit in the order of items. Calls to emit do not overlap. Map stops at emit's first
// error or when ctx is done, and returns after every call to work has returned.
func Map[Item, Result any](ctx context.Context, items iter.Seq[Item], jobs int,
	work func(context.Context, Item) Result, emit func(Result) error,
) error {
	if jobs <= 0 {
		jobs = runtime.GOMAXPROCS(0)
	}
	type task struct {
		item   Item
		result chan Result
	}
	tasks, orderedResults := make(chan task, maxPendingResults), make(chan chan Result, maxPendingResults)
	group, groupCtx := errgroup.WithContext(ctx)

	group.Go(func() error {
		defer close(tasks)
		defer close(orderedResults)
		for item := range items {
			result := make(chan Result, 1)
			select {
			case orderedResults <- result:
				tasks <- task{item, result}
			case <-groupCtx.Done():
				return groupCtx.Err()
			}
		}
		return nil
	})
	for range jobs {
		group.Go(func() error {
			for t := range tasks {
				if groupCtx.Err() == nil {
					t.result <- work(groupCtx, t.item)
				}
				close(t.result)
			}
			return nil
		})
	}
	group.Go(func() error {
		for pending := range orderedResults {
			result := <-pending
			if err := groupCtx.Err(); err != nil {
				return err
			}
			if err := emit(result); err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}
