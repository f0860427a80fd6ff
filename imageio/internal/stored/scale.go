package stored

import (
	"image"
	"math"
	"slices"

	"github.com/orientpipe/orientpipe/internal/buffer"
	"github.com/orientpipe/orientpipe/internal/nodata"
)

// survey gathers what choosing a scale needs to know about a page's finite values.
type survey struct {
	rounded, zero, large bool
	// kept is every stride-th value that is not 0, since 0 is so often a blank border.
	kept         []float64
	stride, wait int
}

func (v *survey) add(values []float64) {
	const enough = 4096
	for _, x := range values {
		if x-x != 0 { // NaN or infinite
			continue
		}
		if x == 0 {
			v.zero = true
			continue
		}
		v.rounded = v.rounded || float64(float32(x)) != x
		v.large = v.large || math.Abs(x) > 1<<24
		if v.wait--; v.wait > 0 {
			continue
		}
		if len(v.kept) == enough {
			for i := range enough / 2 {
				v.kept[i] = v.kept[2*i]
			}
			v.kept, v.stride = v.kept[:enough/2], 2*v.stride
		}
		v.kept, v.wait = append(v.kept, x), v.stride
	}
}

// findScale chooses the Offset and Unit at which float32 keeps the page's contrast. It goes by
// quantiles, so that a few wild pixels cannot flatten the rest.
func (s *source) findScale() error {
	buffers := spareScratch.Get().(*scratch)
	defer spareScratch.Put(buffers)
	v := survey{stride: 1}
	// Nobody else reads yet, so the spans come in a fixed order.
	err := s.visit(image.Rect(0, 0, s.info.Width, s.info.Height), buffers, func(p span) {
		values := buffer.Resize(&buffers.wide[0], p.width)
		convert(s, values, p, &buffers.wide, 0)
		v.add(values)
	})
	integers := s.layout.Kind != Float
	s.info.Narrow = integers && !v.large
	// Large integers may have been rounded before the survey saw them, so they always go on.
	if err != nil || s.info.Narrow || len(v.kept) == 0 || !integers && !v.rounded {
		return err
	}

	var markers nodata.Survey
	for _, x := range v.kept {
		markers.Add(x)
	}
	limit := markers.Limit()
	v.kept = slices.DeleteFunc(v.kept, func(x float64) bool { return math.Abs(x) >= limit })
	slices.Sort(v.kept)
	low, median, high := v.kept[len(v.kept)/4], v.kept[len(v.kept)/2], v.kept[len(v.kept)*3/4]
	size := max(math.Abs(low), math.Abs(high))
	if exponent := math.Ilogb(size); !integers && (exponent < -60 || exponent > 60) {
		s.info.Unit = math.Ldexp(1, max(exponent, -1022))
	}
	if high-low < size/256 {
		s.info.Offset = median
		if v.zero { // which must come back as exactly 0, since it marks what is outside a mask
			s.info.Offset = s.info.Unit * float64(float32(median/s.info.Unit))
		}
	}
	return nil
}
