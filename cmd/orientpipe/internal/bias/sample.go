package bias

import (
	"image"

	"github.com/orientpipe/orientpipe/raster"
)

// A large photo is measured on a mosaic of patchesEach by patchesEach patches, which are spread evenly over it.
// The seams turn with the mosaic like any other edge, so they cancel over the sweep.
const patchesEach = 5

// sampleSize returns that of the picture that is measured: the photo's own, unless it is large.
func (s *Settings) sampleSize(width, height int) image.Point {
	const leastPatch, reachesPerPatch = 204, 8
	side := patchesEach * max(leastPatch, reachesPerPatch*s.controlRecipe().Reach())
	if s.AllPixels || 4*min(width, height) <= 5*side {
		return image.Pt(width, height)
	}
	return image.Pt(side, side)
}

// loadSample reads the photo, or its mosaic of that size.
func loadSample(src raster.Source, size image.Point) (*raster.Plane, error) {
	whole := src.Info().Bounds().Size()
	if size == whole {
		return raster.Load(src)
	}
	mosaic, patch := raster.NewPlane(size.X, size.Y), size.X/patchesEach
	for i := range patchesEach * patchesEach {
		column, row := i%patchesEach, i/patchesEach
		corner := image.Pt(((2*column+1)*whole.X/patchesEach-patch)/2, ((2*row+1)*whole.Y/patchesEach-patch)/2)
		if err := src.Read(image.Rect(0, 0, patch, patch).Add(corner), mosaic.Pix[(row*size.X+column)*patch:], size.X); err != nil {
			return nil, err
		}
	}
	return mosaic, nil
}
