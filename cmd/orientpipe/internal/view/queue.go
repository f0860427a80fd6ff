package view

import (
	"context"
	"slices"
	"sync"
)

// queue lets a few requests work at once, the newest first: that is where the user is looking.
type queue struct {
	mu      sync.Mutex
	free    int
	waiting []chan struct{}
}

// enter waits for a turn, which leave ends.
func (q *queue) enter(ctx context.Context) error {
	turn := make(chan struct{})
	q.mu.Lock()
	if q.free > 0 {
		q.free--
		close(turn)
	} else {
		q.waiting = append(q.waiting, turn)
	}
	q.mu.Unlock()
	select {
	case <-turn:
		return nil
	case <-ctx.Done():
	}
	q.mu.Lock()
	i := slices.Index(q.waiting, turn)
	if i >= 0 {
		q.waiting = slices.Delete(q.waiting, i, i+1)
	}
	q.mu.Unlock()
	if i < 0 { // its turn had just come
		q.leave()
	}
	return ctx.Err()
}

func (q *queue) leave() {
	q.mu.Lock()
	defer q.mu.Unlock()
	if last := len(q.waiting) - 1; last < 0 {
		q.free++
	} else {
		close(q.waiting[last])
		q.waiting = q.waiting[:last]
	}
}
