package stored

import (
	"container/list"
	"errors"
	"sync"
)

// Cache keeps the decoded blocks that were used last. Whoever first needs a block decodes it,
// and the memory of an evicted block goes to the next, so reading makes no garbage.
type Cache struct {
	decode   func(block int, spare []byte) ([]byte, error)
	capacity int

	mu      sync.Mutex
	entries map[int]*entry
	recent  list.List // of *entry, the latest first
}

type entry struct {
	block   int
	users   int
	place   *list.Element
	decoded chan struct{} // closed once data and err are set
	data    []byte
	err     error
}

// NewCache returns a cache of so many blocks. decode may use the memory of spare.
func NewCache(capacity int, decode func(block int, spare []byte) ([]byte, error)) *Cache {
	return &Cache{decode: decode, capacity: capacity, entries: map[int]*entry{}}
}

// cacheBytes is what a page's cache may hold, unless two rows of its blocks are more.
// A page of up to twice that is kept whole, since every pass would otherwise decode it again.
const cacheBytes = 32 << 20

// CacheCapacity returns how many of a page's blocks to keep, if so many of them make a row.
func CacheCapacity(all, row int, blockBytes int64) int {
	if int64(all) <= 2*cacheBytes/blockBytes {
		return all
	}
	return min(all, max(1, min(2*row, int(MaxMemory/blockBytes)), int(cacheBytes/blockBytes)))
}

// Use lends a block's data to a function.
func (c *Cache) Use(block int, use func(data []byte)) error {
	e := c.acquire(block)
	defer c.release(e)
	if e.err == nil {
		use(e.data)
	}
	return e.err
}

// busy reports whether another goroutine is decoding a block.
func (c *Cache) busy(block int) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.entries[block]
	if e == nil {
		return false
	}
	select {
	case <-e.decoded:
		return false
	default:
		return true
	}
}

// acquire returns a block, whose data stay valid until it is released.
func (c *Cache) acquire(block int) *entry {
	c.mu.Lock()
	e, found := c.entries[block]
	if found {
		c.recent.MoveToFront(e.place)
	} else {
		e = &entry{block: block, decoded: make(chan struct{}), data: c.evict()}
		e.place = c.recent.PushFront(e)
		c.entries[block] = e
	}
	e.users++
	c.mu.Unlock()
	if !found {
		c.fill(e)
	}
	<-e.decoded
	return e
}

func (c *Cache) release(e *entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e.users--
}

// evict makes room for a block, unless all are in use, and returns any memory that this frees.
func (c *Cache) evict() (spare []byte) {
	for place := c.recent.Back(); place != nil && len(c.entries) >= c.capacity; {
		e := place.Value.(*entry)
		place = place.Prev()
		if e.users == 0 {
			c.recent.Remove(e.place)
			delete(c.entries, e.block)
			spare = e.data
		}
	}
	return spare
}

var errUnfinished = errors.New("the compressed data are damaged")

func (c *Cache) fill(e *entry) {
	e.err = errUnfinished // what the waiters see if a codec panics
	defer close(e.decoded)
	e.data, e.err = c.decode(e.block, e.data)
}
