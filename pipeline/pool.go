package pipeline

import "github.com/orientpipe/orientpipe/internal/schedule"

// Pool is the workers and the scratch space that many pictures share. It is safe for concurrent use,
// and its zero value is NewPool(0, 0). Neither its size nor its memory budget ever changes a result.
type Pool schedule.Pool

// NewPool returns a pool. Zero workers means the cores allowed to the process, and zero memory a budget of 2 GiB.
func NewPool(workers int, memory int64) *Pool { return (*Pool)(schedule.New(workers, memory)) }

// Close frees the scratch space. Later calls on the pool give an error.
func (p *Pool) Close() {
	if p != nil {
		p.scheduler().Close()
	}
}

func (p *Pool) scheduler() *schedule.Pool { return (*schedule.Pool)(p) }
