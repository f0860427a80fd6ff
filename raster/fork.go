package raster

import "image"

// Fork returns two stages that give src's rows, each for its own area and at its own pace. Each row is made once,
// and held until both have passed it. Start both, or only one, before pulling from either.
func Fork(src Stage) (Stage, Stage) {
	branches := Branches(src, 2)
	return branches[0], branches[1]
}

// Branches is [Fork] for any number of readers.
func Branches(src Stage, count int) (stages []Stage) {
	if src == nil {
		src = Refuse(nil)
	}
	f := &fork{src: src, planes: src.Layout().Planes}
	for range count {
		f.branches = append(f.branches, &branch{fork: f})
		stages = append(stages, f.branches[len(stages)])
	}
	return stages
}

type fork struct {
	src      Stage
	branches []*branch
	// area holds the areas of all branches that are started.
	area   image.Rectangle
	planes int
	pulled bool
	// held[head:] are the rows from top down.
	held      []heldRow
	head, top int
	// ended are the last rows of branches, which no further call will release.
	spare, ended []Rows
}

type heldRow struct {
	Rows
	// borrowed says that the memory is the fork's, and will hold another row.
	borrowed bool
}

type branch struct {
	*fork
	own     image.Rectangle
	y       int
	started bool
	// earlier is how many rows before its latest its reader may still be using.
	earlier int
}

// Retain asks that src's latest count rows all last with no keep, and reports whether they will.
// That spares a filter the copying of a fork's rows.
func Retain(src Stage, count int) bool {
	b, ok := src.(*branch)
	if ok {
		b.earlier = max(0, count-1)
	}
	return ok
}

func (b *branch) Layout() Layout { return b.src.Layout() }

// Start may come several times before the first pull, since the branches of a later fork each start what is before it.
func (b *branch) Start(area image.Rectangle) error {
	b.own, b.y, b.area = area, area.Min.Y, image.Rectangle{}
	for _, other := range b.branches {
		if other.started = other == b || other.started && !b.pulled; other.started {
			b.area = b.area.Union(other.own)
		}
	}
	b.drop(len(b.held) - b.head)
	b.top, b.pulled = b.area.Min.Y, false
	b.spare, b.ended = append(b.spare, b.ended...), b.ended[:0]
	return b.src.Start(b.area)
}

func (b *branch) Next(keep Rows) Rows {
	b.pulled = true
	b.y++
	for b.top+len(b.held)-b.head < b.y {
		b.pull()
	}
	held := &b.held[b.head+b.y-1-b.top]
	if b.y+b.earlier >= b.own.Max.Y && held.borrowed {
		held.borrowed, b.ended = false, append(b.ended, held.Rows)
	}
	row := held.Rows
	row.Data = row.Data[b.own.Min.X-b.area.Min.X:]
	if held.borrowed && keep.Data != nil {
		return keep.CopyFrom(row, b.own.Dx())
	}
	return row
}

// pull drops the rows that no branch can still be reading, and holds the next.
func (f *fork) pull() {
	passed := len(f.held) - f.head
	for _, b := range f.branches {
		if b.started && b.y < b.own.Max.Y {
			passed = min(passed, max(b.y-1-b.earlier, b.own.Min.Y)-f.top)
		}
	}
	f.drop(passed)
	if len(f.spare) == 0 {
		f.spare = append(f.spare, Rows{})
	}
	slot := &f.spare[len(f.spare)-1]
	slot.Resize(f.planes, f.area.Dx())
	row := heldRow{Rows: f.src.Next(*slot)}
	if row.borrowed = row.is(*slot); row.borrowed {
		f.spare = f.spare[:len(f.spare)-1]
	}
	f.held = append(f.held, row)
}

func (f *fork) drop(rows int) {
	for _, row := range f.held[f.head:][:rows] {
		if row.borrowed {
			f.spare = append(f.spare, row.Rows)
		}
	}
	f.head, f.top = f.head+rows, f.top+rows
	if 2*f.head >= len(f.held) {
		f.held, f.head = f.held[:copy(f.held, f.held[f.head:])], 0
	}
}
