package nodata_test

import (
	"math"
	"slices"
	"testing"

	"github.com/orientpipe/orientpipe/internal/nodata"
)

func TestWhatCountsAsAMarker(t *testing.T) {
	for name, c := range map[string]struct {
		scale   float64
		others  []float64
		markers bool
	}{
		"float32's lowest":          {1, []float64{-math.MaxFloat32}, true},
		"several kinds":             {300, []float64{1e20, 9.97e36, -1e30}, true},
		"most of the page":          {1e-3, slices.Repeat([]float64{-1e37}, 900), true},
		"above a huge scale":        {1e25, []float64{1e37}, true},
		"a hot pixel":               {1, []float64{1e12}, false},
		"the top of a huge scale":   {1e37, []float64{3e38}, false},
		"a one beside a huge scale": {1e200, []float64{1}, false},
		"two levels":                {0, []float64{1e30}, false},
	} {
		var s nodata.Survey
		for i := range 100 {
			s.Add(c.scale * float64(i) / 100)
		}
		for _, v := range c.others {
			s.Add(v)
		}
		limit := s.Limit()
		if limit <= c.scale || slices.ContainsFunc(c.others, func(v float64) bool { return math.Abs(v) >= limit != c.markers }) {
			t.Errorf("%s: the limit is %g", name, limit)
		}
	}
}
