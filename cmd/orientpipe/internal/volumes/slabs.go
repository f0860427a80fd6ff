package volumes

import (
	"cmp"
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"sync"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/volume"
)

// mostVoxelsAtOnce is about a quarter of a minute's work. An input with more is done in slabs that are stored, so that it can be resumed.
var mostVoxelsAtOnce int64 = 1 << 31

// slab is some slices of a volume.
type slab struct {
	*measured
	cells volume.Box
	// name is that of its checkpoint.
	name string
}

func count(b volume.Box) int64 {
	return int64(b.Len(volume.X)) * int64(b.Len(volume.Y)) * int64(b.Len(volume.Z))
}

// cut gives a volume at least one slab, and its share of a multiple of the pieces.
func cut(volumes []*measured, pieces int) (slabs []slab, voxels int64) {
	const thinnest = 8 // slices of cells
	for _, m := range volumes {
		whole, own := m.prepared.Cells(), count(volume.Box{Max: m.Size})
		each := (pieces + len(volumes) - 1) / len(volumes)
		n := min(max(1, whole.Len(volume.Z)/thinnest), each*int((own-1)/(int64(each)*mostVoxelsAtOnce)+1))
		for i := range n {
			cells := whole
			cells.Min[volume.Z], cells.Max[volume.Z] = i*whole.Len(volume.Z)/n, (i+1)*whole.Len(volume.Z)/n
			slabs = append(slabs, slab{m, cells, fmt.Sprintf("%d-%d-%t%s", cells.Min[volume.Z], cells.Max[volume.Z], m.Pictured, m.Suffix)})
		}
		voxels += own
	}
	return slabs, voxels
}

// sweepAll does this shard's part of the volumes, and completes them if no other part is left.
func sweepAll(ctx context.Context, task *batch.Task, volumes []*measured) error {
	piece := task.Piece()
	slabs, voxels := cut(volumes, piece.Count)
	own := slabs[(piece.Index-1)*len(slabs)/piece.Count : piece.Index*len(slabs)/piece.Count]
	var total, finished int64
	for _, s := range own {
		total += count(s.cells)
	}
	progress := func(cells volume.Box) {
		finished += count(cells)
		task.Progress(float64(finished) / float64(total))
	}
	direct := piece.Count == 1 && voxels <= mostVoxelsAtOnce
	var names []string
	for _, s := range slabs {
		names = append(names, s.name)
	}
	for i := 0; i < len(own) && !direct; i++ {
		before := finished
		if err := task.Checkpoint(own[i].name, func(w io.Writer) error { return own[i].record(ctx, task, w, progress) }); err != nil {
			return err
		}
		finished = before + count(own[i].cells)
	}
	if !direct {
		if err := task.Join(names); err != nil {
			return err
		}
	}
	files := outputFiles{task, map[string]*batch.File{}}
	for i, s := range slabs {
		if s.cells.Min[volume.Z] == 0 {
			s.start(s.measured)
		}
		var err error
		if direct {
			err = s.sweep(ctx, task, s.cells, &s.sums, files.open, progress)
		} else {
			err = s.replay(ctx, task, files)
		}
		if err == nil && (i+1 == len(slabs) || slabs[i+1].measured != s.measured) {
			err = cmp.Or(files.close(), s.conclude(task))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// outputFiles are those of one volume at a time.
type outputFiles struct {
	task     *batch.Task
	bySuffix map[string]*batch.File
}

func (o outputFiles) open(suffix string) (_ io.WriterAt, err error) {
	if o.bySuffix[suffix] == nil {
		o.bySuffix[suffix], err = o.task.Create(suffix)
	}
	return o.bySuffix[suffix], err
}

func (o outputFiles) close() (err error) {
	for _, file := range o.bySuffix {
		err = cmp.Or(err, file.Close())
	}
	clear(o.bySuffix)
	return err
}

// entry is a write to an output, or else the Sums that end a checkpoint.
type entry struct {
	Suffix string
	Offset int64
	Data   []byte
	Sums   *sums
}

// journal is an output whose writes go to a checkpoint, which several share.
type journal struct {
	suffix string
	*sync.Mutex
	*gob.Encoder
}

func (j journal) WriteAt(data []byte, offset int64) (int, error) {
	j.Lock()
	defer j.Unlock()
	return len(data), j.Encode(entry{Suffix: j.suffix, Offset: offset, Data: data})
}

func (s slab) record(ctx context.Context, task *batch.Task, w io.Writer, progress func(volume.Box)) error {
	var own sums
	own.start(s.measured)
	lock, encoder := new(sync.Mutex), gob.NewEncoder(w)
	err := s.sweep(ctx, task, s.cells, &own, func(suffix string) (io.WriterAt, error) { return journal{suffix, lock, encoder}, nil }, progress)
	if err != nil {
		return err
	}
	return encoder.Encode(entry{Sums: &own})
}

func (s slab) replay(ctx context.Context, task *batch.Task, files outputFiles) (err error) {
	reading := task.ReadCheckpoint(s.name, func(r io.Reader) error {
		var e entry
		for decoder := gob.NewDecoder(r); err == nil; err = cmp.Or(err, ctx.Err()) {
			e = entry{Data: e.Data[:0]}
			if damage := decoder.Decode(&e); damage != nil {
				return damage
			}
			if e.Sums != nil {
				s.Sections.merge(&e.Sums.Sections)
				err = s.Tally.Merge(&e.Sums.Tally)
				break
			}
			var file io.WriterAt
			if file, err = files.open(e.Suffix); err == nil {
				_, err = file.WriteAt(e.Data, e.Offset)
			}
		}
		return nil
	})
	return cmp.Or(reading, err)
}
