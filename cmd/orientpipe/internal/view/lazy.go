package view

import (
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"
)

// lazy is a value that one request makes while the others wait. It outlasts that request, so it must not take its context.
type lazy[T any] struct {
	mu    sync.Mutex
	made  bool
	value T
	err   error
}

func (l *lazy[T]) get(create func() (T, error)) (T, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.made {
		l.value, l.err = create()
		l.made = true
	}
	return l.value, l.err
}

// recent keeps the latest few lazy values, by all that they depend on.
type recent[T any] struct{ values *lru.Cache[string, *lazy[T]] }

func newRecent[T any](count int) recent[T] {
	values, _ := lru.New[string, *lazy[T]](count) // it fails only for a count below 1
	return recent[T]{values}
}

func (r recent[T]) get(key string, create func() (T, error)) (T, error) {
	value, found := r.values.Get(key)
	if !found {
		value = new(lazy[T])
		if other, found, _ := r.values.PeekOrAdd(key, value); found {
			value = other
		}
	}
	return value.get(create)
}
