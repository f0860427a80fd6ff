package stored

import (
	"image"
	"math"

	"github.com/orientpipe/orientpipe/raster"
)

// Rescaled returns the picture whose values are intercept + slope times p's. A slope of 0 or NaN changes nothing.
func (p Picture) Rescaled(slope, intercept float64) Picture {
	if slope == 0 || slope-slope != 0 || intercept-intercept != 0 {
		return p
	}
	open := p.Open
	p.Open = func(request Request) (raster.Source, error) {
		src, err := open(request)
		if err != nil {
			return nil, err
		}
		info := src.Info()
		info.Offset, info.Unit = intercept+slope*info.Offset, math.Abs(slope)*info.Unit
		if slope < 0 {
			src = negated{src}
		}
		return raster.WithInfo(src, info), nil
	}
	return p
}

type negated struct{ raster.Source }

func (n negated) Read(r image.Rectangle, dst []float32, stride int) error {
	err := n.Source.Read(r, dst, stride)
	for y := 0; err == nil && y < r.Dy(); y++ {
		row := dst[y*stride:][:r.Dx()]
		for x, v := range row {
			row[x] = -v
		}
	}
	return err
}
