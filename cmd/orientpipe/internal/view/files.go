package view

import (
	"context"
	"fmt"
	"os"
	"sync"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/maps"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/volumes"
	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/internal/fault"
	"github.com/orientpipe/orientpipe/internal/schedule"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/visualize"
)

// fileKey changes when a file does.
type fileKey struct {
	path           string
	size, modified int64
}

// openFile is a dataset with what has been made of its latest pages. Requests hold its lock for reading.
type openFile struct {
	sync.RWMutex
	key     fileKey
	dataset func() (*imageio.Dataset, error)
	pages   recent[*openPage]
	volumes recent[volumes.Live]
}

func (f *openFile) close() {
	f.Lock()
	defer f.Unlock()
	if file, err := f.dataset(); err == nil {
		_ = file.Close() // it was only read
	}
}

// open returns the request's file, which stays open until that is answered.
func (s *Server) open(r *request) (batch.Input, *openFile, error) {
	in, err := s.input(r)
	if err != nil {
		return in, nil, err
	}
	info, err := os.Stat(in.Path)
	if err != nil {
		return in, nil, fault.WithoutPath(err)
	}
	key := fileKey{in.Path, info.Size(), info.ModTime().UnixNano()}
	s.opening.Lock()
	defer s.opening.Unlock()
	f, found := s.files.Get(key)
	if !found {
		const mostPages = 2
		f = &openFile{key: key, dataset: sync.OnceValues(func() (*imageio.Dataset, error) { return imageio.Open(in.Path) })}
		f.pages, f.volumes = newRecent[*openPage](mostPages), newRecent[volumes.Live](mostPages)
		s.files.Add(key, f)
	}
	f.RLock()
	r.release = append(r.release, f.RUnlock)
	return in, f, nil
}

// shown is the view that a request is about.
type shown struct {
	maps.LiveView
	*openPage
	input batch.Input
	file  *openFile
	all   []maps.LiveView
}

func (s *Server) show(r *request) (v shown, err error) {
	if v.input, v.file, err = s.open(r); err != nil {
		return v, err
	}
	dataset, err := v.file.dataset()
	if err != nil {
		return v, err
	}
	if v.all, err = r.live.Views(v.input, dataset); err != nil {
		return v, err
	}
	nth, err := r.index("plane", len(v.all))
	if err != nil {
		return v, err
	}
	v.LiveView = v.all[nth]
	v.openPage, _ = v.file.pages.get(fmt.Sprint(nth, r.live.Component), func() (*openPage, error) {
		return &openPage{view: v.LiveView, pool: s.pool, exposures: newRecent[visualize.Exposure](2 * mostLevels), placed: newRecent[*maps.Placed](3)}, nil
	})
	return v, v.Err
}

// openPage holds a page at each level, which counts the halvings. Each is made when it is first needed.
type openPage struct {
	view    maps.LiveView
	pool    *schedule.Pool
	sources [mostLevels]lazy[raster.Source]
	// surveyed has a page for each value of --as-is.
	surveyed  [mostLevels][2]lazy[*pipeline.Prepared]
	exposures recent[visualize.Exposure]
	// placed leaves its masks' files for the collector to close, since a tile may still read one that it has dropped.
	placed recent[*maps.Placed]
}

const mostLevels = 16

// levels returns how many a page is shown at. A small one is always shown in full.
func levels(width, height int) (count int) {
	const mostUnreduced, mostCoarsest = 4_300_000, 2 * tileSide
	if width*height <= mostUnreduced && max(width, height) <= 4096 {
		return 1
	}
	for count < mostLevels-1 && max(width, height)>>count > mostCoarsest {
		count++
	}
	return count + 1
}

// source returns a level. Small ones are kept, and the rest of those are made from the largest.
func (p *openPage) source(ctx context.Context, level int) (raster.Source, error) {
	return p.sources[level].get(func() (src raster.Source, err error) {
		if level == 0 {
			return p.view.Source(ctx)
		}
		const mostKept = 10_000_000
		isKept := func(level int) bool { return (p.view.Width>>level)*(p.view.Height>>level) <= mostKept }
		src, from := p.view.Pyramid(level)
		if src == nil {
			if isKept(level - 1) {
				from = level - 1
			}
			if src, err = p.source(ctx, from); err != nil {
				return nil, err
			}
		}
		if src = reduce(src, level-from, false); isKept(level) {
			return keep(ctx, p.pool, src)
		}
		return src, nil
	})
}

// survey returns a level that is ready for any mask, rotation and noise.
func (p *openPage) survey(ctx context.Context, level int, asIs bool) (*pipeline.Prepared, error) {
	return p.surveyed[level][map[bool]int{true: 1}[asIs]].get(func() (*pipeline.Prepared, error) {
		src, err := p.source(ctx, level)
		if err != nil {
			return nil, err
		}
		return (*pipeline.Pool)(p.pool).Prepare(ctx, src, nil, pipeline.Disturbance{AsIs: asIs})
	})
}
