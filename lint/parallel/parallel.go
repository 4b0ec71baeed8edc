// Package parallel spreads a loop over the cores.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// For calls do for each of 0 to n-1, on every core. It stops at a failure and returns the
// one with the lowest index, which does not depend on the scheduling, since indexes are handed out
// in order.
func For(ctx context.Context, n int, do func(i int) error) error {
	return ForCores(ctx, runtime.GOMAXPROCS(0), n, do)
}

// ForCores is For on at most the given number of cores.
func ForCores(ctx context.Context, cores, n int, do func(i int) error) error {
	var (
		next     atomic.Int64
		mu       sync.Mutex
		failedAt = n
		failure  error
	)
	work := func() {
		for i := int(next.Add(1) - 1); i < n && ctx.Err() == nil; i = int(next.Add(1) - 1) {
			if err := do(i); err != nil {
				next.Store(int64(n))
				mu.Lock()
				if i < failedAt {
					failedAt, failure = i, err
				}
				mu.Unlock()
			}
		}
	}
	var workers sync.WaitGroup
	for range min(n, cores) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
	if failure != nil {
		return failure
	}
	return ctx.Err()
}
