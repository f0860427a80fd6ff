package schedule

import (
	"context"

	"github.com/orientpipe/orientpipe/internal/fault"
)

// Ordered runs compute for parts 0 to n-1 on the pool's workers, and hands the results to write in order,
// on the caller's goroutine. It stops at the first error or panic in that order, and returns once no worker
// is busy with its parts. Neither function may itself wait for the pool.
func Ordered[T any](ctx context.Context, p *Pool, n int,
	compute func(ctx context.Context, part int) (T, error), write func(part int, result T) error,
) error {
	if err := p.Check(); err != nil {
		return err
	}
	type outcome struct {
		result T
		err    error
	}
	working, stop := context.WithCancel(ctx)
	pending := make(chan chan outcome, cap(p.ready().ahead))
	work := func(part int, done chan<- outcome) {
		var o outcome
		defer func() {
			<-p.running
			done <- o
		}()
		defer fault.Recover(&o.err)
		if o.err = working.Err(); o.err == nil {
			o.result, o.err = compute(working, part)
		}
	}
	go func() {
		defer close(pending)
		// Places are taken in order, so later parts cannot starve the writer.
		for part := 0; part < n && take(working, p.ahead); part++ {
			if !take(working, p.running) {
				<-p.ahead
				return
			}
			done := make(chan outcome, 1)
			pending <- done
			go work(part, done)
		}
	}()
	defer func() {
		stop()
		for done := range pending {
			<-done
			<-p.ahead
		}
	}()
	for part := range n {
		done, ok := <-pending
		if !ok {
			return ctx.Err()
		}
		err := func() error {
			defer func() { <-p.ahead }()
			o := <-done
			if o.err != nil {
				return o.err
			}
			return write(part, o.result)
		}()
		if err != nil {
			return err
		}
	}
	return nil
}

// take waits for a place, and reports whether it got one before ctx ended.
func take(ctx context.Context, places chan<- struct{}) bool {
	select {
	case places <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

// Each is Ordered for parts that have no result.
func Each(ctx context.Context, p *Pool, n int, compute func(ctx context.Context, part int) error) error {
	return Ordered(ctx, p, n, func(ctx context.Context, part int) (struct{}, error) { return struct{}{}, compute(ctx, part) },
		func(int, struct{}) error { return nil })
}
