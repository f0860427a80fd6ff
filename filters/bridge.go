package filters

import (
	"image"
	"math"

	"github.com/orientpipe/orientpipe/raster"
)

// widestGap is the most missing pixels in a row that Bridge fills.
const widestGap = 3

// Bridge returns src with gaps of up to three missing pixels filled in, by a straight line down the column or else along
// the row. A filter with a wide stencil would otherwise lose all the pixels around each dead one.
func Bridge(src raster.Source) raster.Source {
	if _, err := raster.Describe(src); err != nil {
		return src // whoever reads it is told why
	}
	return bridged{src}
}

type bridged struct{ raster.Source }

func (b bridged) Read(r image.Rectangle, dst []float32, stride int) error {
	window := footprints.Get().(*raster.Window)
	defer footprints.Put(window)
	if err := window.Load(b.Source, r.Inset(-widestGap)); err != nil {
		return err
	}
	for y := range r.Dy() {
		start := (y+widestGap)*window.Stride + widestGap
		row := dst[y*stride:][:r.Dx()]
		copy(row, window.Data[start:])
		for x, v := range row {
			if v-v == 0 {
				continue
			}
			if row[x] = between(window.Data, start+x, window.Stride); math.IsNaN(float64(row[x])) {
				row[x] = between(window.Data, start+x, 1)
			}
		}
	}
	return nil
}

// between interpolates the missing pixel at i from the nearest ones before and after it, or is NaN if they are too far apart.
func between(pixels []float32, i, step int) float32 {
	nearest := func(step int) (distance int) {
		for distance = 1; distance <= widestGap && pixels[i+distance*step]-pixels[i+distance*step] != 0; {
			distance++
		}
		return distance
	}
	if before := nearest(-step); before <= widestGap {
		if after := nearest(step); before+after <= widestGap+1 {
			a, b := pixels[i-before*step], pixels[i+after*step]
			return a + (b-a)*float32(before)/float32(before+after)
		}
	}
	return float32(math.NaN())
}
