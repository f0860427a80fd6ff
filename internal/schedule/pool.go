// Package schedule shares cores, memory and scratch space among the parts of many pages.
// Nothing in it changes a result.
package schedule

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// DefaultMemory is the budget for images in flight when none is given.
const DefaultMemory = 2 << 30

// Pool bounds the work in flight. It is safe for concurrent use, and its zero value has the default limits.
type Pool struct {
	workers int
	budget  int64

	start sync.Once
	// running holds a token for each part being computed, and ahead for each that has not been written.
	running, ahead chan struct{}
	// Pages and parts each have half of the budget, so that neither can wait for the other.
	pageMemory, partMemory *semaphore.Weighted
	closed                 atomic.Bool

	mu     sync.Mutex
	spares map[any][]any
}

// New returns a pool. Zero workers means the cores allowed to the process, and zero memory DefaultMemory bytes.
func New(workers int, memory int64) *Pool { return &Pool{workers: workers, budget: memory} }

func (p *Pool) ready() *Pool {
	p.start.Do(func() {
		if p.workers <= 0 {
			p.workers = runtime.GOMAXPROCS(0)
		}
		if p.budget <= 0 {
			p.budget = DefaultMemory
		}
		p.running, p.ahead = make(chan struct{}, p.workers), make(chan struct{}, 2*p.workers+1)
		p.pageMemory, p.partMemory = semaphore.NewWeighted(p.budget/2), semaphore.NewWeighted(p.budget/2)
	})
	return p
}

// Workers returns how many parts are computed at once.
func (p *Pool) Workers() int { return p.ready().workers }

// Budget returns the bytes for all pages and parts in flight.
func (p *Pool) Budget() int64 { return p.ready().budget }

// Close frees the scratch space. Later work is refused.
func (p *Pool) Close() {
	p.closed.Store(true)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.spares = nil
}

// Check returns an error if the pool takes no work.
func (p *Pool) Check() error {
	if p == nil || p.closed.Load() {
		return errors.New("the pool is nil or closed")
	}
	return nil
}

// Reserve waits until bytes of the budget for pages are free, and holds them until release is called.
// A request above the budget waits for all of it, so that image runs alone. Hold one reservation at a time.
func (p *Pool) Reserve(ctx context.Context, bytes int64) (release func(), err error) {
	bytes = min(bytes, p.Budget()/2)
	if err := p.pageMemory.Acquire(ctx, bytes); err != nil {
		return nil, err
	}
	return func() { p.pageMemory.Release(bytes) }, nil
}

// fit returns what a part of so many bytes takes of the budget. It drops the scratch space
// that smaller parts have left, since all of that would otherwise grow to the new size.
func (p *Pool) fit(bytes int64) int64 {
	bytes = min(bytes, p.Budget()/2)
	p.mu.Lock()
	defer p.mu.Unlock()
	for key, spares := range p.spares {
		if most := p.budget / 2 / max(1, bytes); int64(len(spares)) > most {
			p.spares[key] = slices.Delete(spares, 0, len(spares)-int(most))
		}
	}
	return bytes
}

// WithScratch lends use a T that starts as the zero value and is kept for later calls, unless use panics.
// The latest to come back goes out first, so there are no more than were ever in use at once.
func WithScratch[T any](p *Pool, use func(scratch *T) error) error {
	var key, scratch *T
	p.mu.Lock()
	if spares := p.spares[key]; len(spares) > 0 {
		scratch, p.spares[key] = spares[len(spares)-1].(*T), spares[:len(spares)-1]
	} else {
		scratch = new(T)
	}
	p.mu.Unlock()
	err := use(scratch)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.spares == nil {
		p.spares = map[any][]any{}
	}
	p.spares[key] = append(p.spares[key], scratch)
	return err
}
