package stored

import (
	"container/list"
	"errors"
	"sync"

	"github.com/orientpipe/orientpipe/internal/buffer"
)

// cache keeps the decoded blocks that were used last. Whoever first needs a block decodes it,
// and the memory of an evicted block goes to the next, so reading makes no garbage.
type cache struct {
	layout   *Layout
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

func newCache(l *Layout) *cache {
	return &cache{layout: l, capacity: l.cachedBlocks(), entries: map[int]*entry{}}
}

// busy reports whether another goroutine is decoding a block.
func (c *cache) busy(block int) bool {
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
func (c *cache) acquire(block int) *entry {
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

func (c *cache) release(e *entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e.users--
}

// evict makes room for a block, unless all are in use, and returns any memory that this frees.
func (c *cache) evict() (spare []byte) {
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

var (
	spareCompressed = sync.Pool{New: func() any { return new([]byte) }}
	errUnfinished   = errors.New("the compressed data are damaged")
)

func (c *cache) fill(e *entry) {
	e.err = errUnfinished // what the waiters see if a codec panics
	defer close(e.decoded)
	l, block := c.layout, c.layout.Blocks[e.block]
	spare := spareCompressed.Get().(*[]byte)
	if block.Length <= cacheBytes {
		defer spareCompressed.Put(spare)
	}
	src := buffer.Resize(spare, int(block.Length))
	if err := ReadAt(l.File, src, block.Offset); err != nil {
		e.err = err
		return
	}
	whole := int(l.BlockBytes())
	e.data = buffer.Resize(&e.data, whole)[:l.UsedBytes(e.block):whole]
	e.err = l.Decode(e.data, src)
}
