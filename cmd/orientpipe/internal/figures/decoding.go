package figures

import (
	"cmp"
	"math"
	"strconv"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/channels"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/diagram"
	"github.com/orientpipe/orientpipe/decoders"
	"github.com/orientpipe/orientpipe/raster"
)

func decodingPaper() Paper {
	return Paper{
		Name:     "decoding",
		Citation: "Felsberg, Öfjäll and Lenz, Unbiased decoding of biologically motivated visual feature descriptors. Frontiers in Robotics and AI 2:20, 2015.",
		Figures: []Figure{
			{"decoding-1", "Tuning curves", "Eight cos² curves with overlap 3 and sixteen with overlap 6, and the eight channels of one stimulus and of noisy samples around it.", tuningCurves},
			{"decoding-2", "Curves in the simplex", "The path of the channel vector as the value turns, seen along the simplex's axis. Four channels are shown in two projections.", simplexCurves},
			{"decoding-7", "Window selection", "Random vectors of 7 channels, each a weighted sum of 10 random values, decoded by two windows and by brute-force least squares.", windowSelection},
			{"decoding-8", "Stationary points", "Three-channel vectors in the plane across the cone, under Denève's steps (beta = 0.1) and under equation 12.", stationaryPoints},
			{"decoding-9", "The bar", "A single bar with noise, and the orientation of its Scharr gradient at each pixel.", barStimulus.gradients},
			{"decoding-10", "The patchwork", "Tiles of oriented texture with noise, and the orientation of their Scharr gradient at each pixel.", patchworkStimulus.gradients},
			{"decoding-11", "The bar in three channels", "The averaged channels, decoded after 0, 5, 10 and 100 of Denève's steps. The error is taken over 24 rotations.", barStimulus.threeChannels},
			{"decoding-12", "The patchwork in three channels", "The averaged channels, decoded after 0, 5, 10 and 100 of Denève's steps. The error is taken over 24 patchworks.", patchworkStimulus.threeChannels},
			{"decoding-13", "Seven channels", "The basis, the flow table, and both stimuli under 100 of Denève's steps and under the flow.", sevenChannels},
			{"decoding-14", "Broad distributions", "Seven channels of samples from a Gaussian of 0.5 and 1.5 spacings, with its mean moved across one spacing.", broadDistributions},
			{"decoding-tensor", "Our comparison with the structure tensor", "The default and tensor presets, both at sigma 3, on patchworks of 64-pixel tiles; and the crossings preset against the tensor at sigma 8, on thin fibres 16 pixels apart.", againstTensor},
		},
	}
}

// must is for calls whose arguments are written in this package.
func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// encode returns the channel vectors of values, which are in spacings, from the product's encoder.
func encode(n int, values []float64) [][]float64 {
	squared := raster.NewRows(3, len(values))
	for i, x := range values {
		sin, cos := math.Sincos(2 * math.Pi * x / float64(n))
		squared.Row(0)[i], squared.Row(1)[i], squared.Row(2)[i] = float32(cos), float32(sin), 1
	}
	return columns(must(channels.EncodeRow(squared, len(values), n, 2)), len(values))
}

func columns(rows raster.Rows, width int) [][]float64 {
	vectors, all := make([][]float64, width), make([]float64, width*rows.Count)
	for i := range vectors {
		vectors[i] = all[i*rows.Count:][:rows.Count]
		for j := range rows.Count {
			vectors[i][j] = float64(rows.Row(j)[i])
		}
	}
	return vectors
}

// mix returns the weighted sum of the encoded values.
func mix(n int, values []float64, weight func(i int) float64) []float64 {
	sum := make([]float64, n)
	for i, c := range encode(n, values) {
		floats.AddScaled(sum, weight(i), c)
	}
	return sum
}

// decode returns the vectors' values in spacings and, from a recurrent decoder, the vectors that it ended on.
func decode(name string, vectors [][]float64) (values []float64, ends [][]float64) {
	n := len(vectors[0])
	decoder, rows := must(decoders.New(name, n)), raster.NewRows(n, len(vectors))
	for i, c := range vectors {
		for j, v := range c {
			rows.Row(j)[i] = float32(v)
		}
	}
	for _, degrees := range must(decoder.Decode(rows, len(vectors), false)).Orientation {
		values = append(values, math.Mod(float64(degrees)+180, 180)*float64(n)/180)
	}
	if last, isRecurrent := decoder.Last(); isRecurrent {
		ends = columns(last.Channels, len(vectors))
	}
	return values, ends
}

// plotCharts saves charts as one figure, with their points as its table, one row each.
func plotCharts(s *Sheet, x, y string, figure diagram.Figure, charts ...diagram.Chart) {
	for _, chart := range charts {
		figure.Panels = append(figure.Panels, chart)
	}
	s.Plot("", figure)
	s.Table("", "panel,series,"+x+","+y, func(table *batch.CSV) {
		for _, chart := range charts {
			for nth, series := range chart.Series {
				for i, v := range series.Y {
					if !math.IsNaN(v) {
						table.Text(chart.Title, cmp.Or(series.Name, strconv.Itoa(nth))).Float(series.X[i], 6).Float(v, 6).End()
					}
				}
			}
		}
	})
}
