package schedule

import (
	"context"

	"github.com/orientpipe/orientpipe/internal/fault"
)

// Parts describes a piece of work.
type Parts struct {
	Count int
	// Bytes is about what each part holds until it is written. Fewer run at once if the budget is short.
	Bytes int64
}

// Ordered runs compute for each of the parts on the pool's workers, and hands the results to write in order,
// on the caller's goroutine. It stops at the first error or panic in that order, and returns once no worker
// is busy with its parts. Neither function may itself wait for the pool.
func Ordered[T any](ctx context.Context, p *Pool, parts Parts,
	compute func(ctx context.Context, part int) (T, error), write func(part int, result T) error,
) error {
	if err := p.Check(); err != nil {
		return err
	}
	type outcome struct {
		result T
		err    error
	}
	n, bytes := parts.Count, p.fit(parts.Bytes)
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
		for part := 0; part < n && p.admit(working, bytes); part++ {
			if !take(working, p.running) {
				p.dismiss(bytes)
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
			p.dismiss(bytes)
		}
	}()
	for part := range n {
		done, ok := <-pending
		if !ok {
			return ctx.Err()
		}
		err := func() error {
			defer p.dismiss(bytes)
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

// admit waits until another part may be in flight, and reports whether that came before ctx ended.
func (p *Pool) admit(ctx context.Context, bytes int64) bool {
	if !take(ctx, p.ahead) {
		return false
	}
	if p.partMemory.Acquire(ctx, bytes) != nil {
		<-p.ahead
		return false
	}
	return true
}

func (p *Pool) dismiss(bytes int64) {
	p.partMemory.Release(bytes)
	<-p.ahead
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
func Each(ctx context.Context, p *Pool, parts Parts, compute func(ctx context.Context, part int) error) error {
	return Ordered(ctx, p, parts, func(ctx context.Context, part int) (struct{}, error) { return struct{}{}, compute(ctx, part) },
		func(int, struct{}) error { return nil })
}
