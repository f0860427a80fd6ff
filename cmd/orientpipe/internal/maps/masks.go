package maps

import (
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/masks"
	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/regions"
)

// mask is the open mask of one input.
type mask interface {
	// on returns the mask of the nth view. It has the size of the whole page, or of the part that is cropped.
	on(nth int, v view) (pageMask, error)
	// memory is what on will hold, and sequential says that it must be called in order.
	memory(nth int) int64
	sequential() bool
	Close() error
}

type pageMask struct {
	labels raster.Source
	// layers are those of regions that overlap, and drawn has the regions by label.
	layers []raster.Source
	drawn  map[float32]*regions.Region
	notes  []string
}

// findMask opens an input's mask, and returns nil if the run has none. A file of drawn regions counts only if drawn is set.
func findMask(finder masks.Finder, in batch.Input, image *imageio.Dataset, views []view, drawn bool) (mask, error) {
	path, err := finder.Find(in)
	switch {
	case path == "" || regions.IsFile(path) && !drawn:
		return nil, err
	case regions.IsFile(path):
		return openDrawing(path, image)
	}
	return openMask(path, len(image.Pages), views)
}
