package zarr

import (
	"fmt"
	"io"
	"sync"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
	"github.com/orientpipe/orientpipe/raster"
)

// plane is one picture of an array.
type plane struct {
	*array
	roles
	at     stored.Position
	caches *sharedCache
}

// checkPlane refuses a plane whose list of chunks would take too much memory.
func (a *array) checkPlane(r roles) error {
	const mostChunks = 1 << 24
	if stored.Product(a.chunks(r.x), a.chunks(r.y)) > mostChunks {
		return fmt.Errorf("a plane has more than the limit of %d chunks: save it with larger ones", mostChunks)
	}
	return stored.CheckSize(a.chunk[r.x], a.chunk[r.y])
}

// direct reports whether a plane's rows can be read from the files as they lie.
func (p plane) direct() bool { return p.codecs.plain() && p.index == nil && p.contiguous() }

func (p plane) contiguous() bool {
	return p.strides[p.x] == p.number.Bits/8 && p.strides[p.y] == p.chunk[p.x]*p.strides[p.x]
}

// capacity returns how many decoded chunks to keep, and whether the next planes will need them too.
func (p plane) capacity() (chunks int, shared bool) {
	const mostShared = 512 << 20
	all := p.chunks(p.x) * p.chunks(p.y)
	if along(p.chunk, p.slice)*along(p.chunk, p.time) > 1 { // the channels come in turn
		if slab := stored.Product(all, p.chunks(p.channel)); stored.Product(slab, p.chunkBytes()) <= mostShared {
			return int(slab), true
		}
	}
	chunks = stored.CacheCapacity(all, p.chunks(p.x), p.chunkBytes())
	return chunks, chunks == all && along(p.chunk, p.channel) > 1
}

// sharedCache is that of the array which was opened last.
type sharedCache struct {
	mu    sync.Mutex
	array *array
	cache *stored.Cache
}

func (p plane) cache() *stored.Cache {
	capacity, shared := p.capacity()
	if !shared {
		return stored.NewCache(capacity, p.decodeChunk)
	}
	s := p.caches
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.array != p.array {
		s.array, s.cache = p.array, stored.NewCache(capacity, p.decodeChunk)
	}
	return s.cache
}

func (p plane) picture() stored.Picture {
	l := stored.Layout{
		Width: p.shape[p.x], Height: p.shape[p.y], BlockWidth: p.chunk[p.x], BlockHeight: p.chunk[p.y],
		Number: p.number, Colour: stored.Consecutive(stored.Grey, 0, false), Interleaved: 1,
	}
	picture := l.Picture()
	if capacity, _ := p.capacity(); !p.direct() {
		picture.Memory += int64(capacity+1) * p.chunkBytes()
	}
	picture.Open = func(request stored.Request) (raster.Source, error) {
		l := l
		l.File, l.Blocks = tiles{p, p.cache(), l.BlockBytes()}, make([]stored.Block, l.BlocksPerPlane())
		for i := range l.Blocks {
			l.Blocks[i] = stored.Block{Offset: int64(i) * l.BlockBytes(), Length: l.BlockBytes()}
		}
		return l.Open(request)
	}
	return picture
}

// tiles makes a plane look like a file of uncompressed tiles. A read must lie within one.
type tiles struct {
	plane
	decoded   *stored.Cache
	tileBytes int64
}

func (t tiles) ReadAt(dst []byte, offset int64) (int, error) {
	tile, within := int(offset/t.tileBytes), int(offset%t.tileBytes)
	indices, start := make([]int, len(t.shape)), 0
	indices[t.x], indices[t.y] = tile%t.chunks(t.x), tile/t.chunks(t.x)
	for _, place := range [...][2]int{{t.channel, t.at.Channel}, {t.slice, t.at.Slice}, {t.time, t.at.Time}} {
		if axis := place[0]; axis >= 0 {
			indices[axis], start = place[1]/t.chunk[axis], start+place[1]%t.chunk[axis]*t.strides[axis]
		}
	}
	var written bool
	var err error
	if t.direct() {
		written, err = t.withChunk(indices, func(file *io.SectionReader) error { return stored.ReadAt(file, dst, int64(start+within)) })
	} else {
		number := 0
		for axis, index := range indices {
			number = number*t.chunks(axis) + index
		}
		err = t.decoded.Use(number, func(data []byte) {
			if written = len(data) > 0; written {
				t.gather(dst, data[start:], within)
			}
		})
	}
	if err != nil {
		return 0, err
	}
	for filled := 0; !written && filled < len(dst); {
		if filled == 0 {
			filled = copy(dst, t.fill)
		}
		filled += copy(dst[filled:], dst[:filled])
	}
	return len(dst), nil
}

// gather copies the bytes of a tile from an offset on, out of a chunk.
func (t tiles) gather(dst, chunk []byte, offset int) {
	if t.contiguous() {
		copy(dst, chunk[offset:])
		return
	}
	size, width := t.number.Bits/8, t.chunk[t.x]
	for i, x, y := 0, offset/size%width, offset/size/width; i < len(dst); i += size {
		copy(dst[i:i+size], chunk[x*t.strides[t.x]+y*t.strides[t.y]:])
		if x++; x == width {
			x, y = 0, y+1
		}
	}
}
