package figures

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/channels"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/diagram"
)

var orientationAxis = diagram.Axis{Label: "Orientation (degrees)", Min: -90, Max: 90, Ticks: []float64{-90, -45, 0, 45, 90}}

// basisChart draws n curves that are each widen times as wide as the least overlap needs.
func basisChart(n int, widen float64) diagram.Chart {
	chart := diagram.Chart{Title: fmt.Sprintf("%d curves, overlap %v", n, 3*widen), X: orientationAxis, Y: diagram.Axis{Label: "Activation"}}
	for j := range n {
		curve := diagram.Series{X: evenly(181, -90, 90), Color: 1 + j%3}
		for _, degrees := range curve.X {
			d := math.Remainder(degrees*float64(n)/180-float64(j), float64(n))
			curve.Y = append(curve.Y, channels.Basis(d/widen)/widen)
		}
		chart.Series = append(chart.Series, curve)
	}
	return chart
}

func tuningCurves(_ context.Context, s *Sheet) error {
	const n, samples = 8, 30
	random := rand.New(rand.NewPCG(1, 1))
	noisy := make([]float64, samples)
	for i := range noisy {
		noisy[i] = random.NormFloat64()
	}
	centres := make([]float64, n)
	for j := range centres {
		centres[j] = math.Mod(180*float64(j)/n+90, 180) - 90
	}
	activation := diagram.Chart{Title: "A stimulus at 0", X: orientationAxis, Y: diagram.Axis{Label: "Activation"}, Series: []diagram.Series{
		{Name: "single", Style: diagram.Stems, X: centres, Y: encode(n, []float64{0})[0]},
		{Name: "noisy", Style: diagram.Points, X: centres, Y: mix(n, noisy, func(int) float64 { return 1.0 / samples })},
	}}
	activation.X.Min = -100
	plotCharts(s, "orientation_deg", "activation", diagram.Figure{}, basisChart(n, 1), basisChart(2*n, 2), activation)

	var sums, lengths []float64
	for _, c := range encode(n, evenly(1000, 0, n)) {
		sums, lengths = append(sums, floats.Sum(c)), append(lengths, floats.Norm(c, 2))
	}
	spread := max(floats.Max(sums)-floats.Min(sums), floats.Max(lengths)-floats.Min(lengths))
	s.Claim("With overlap 3, neither the sum nor the length of the channel vector depends on the value.", spread < 1e-5,
		"Over 1000 values, neither varies by more than %.0e.", spread)
	s.Claim("That length is 1/2 (Theorem 2.1).", math.Abs(lengths[0]-0.5) < 1e-5,
		"The length is %.4f. Its square is %.4f.", lengths[0], lengths[0]*lengths[0])
	return nil
}

// acrossCone returns the first Fourier coefficient of a vector: the paper's (p0, p1) for three channels.
func acrossCone(c []float64) (x, y float64) {
	scale := math.Sqrt(2 / float64(len(c)))
	for j, v := range c {
		sin, cos := math.Sincos(2 * math.Pi * float64(j) / float64(len(c)))
		x, y = x+scale*v*cos, y+scale*v*sin
	}
	return x, y
}

func conePath(name string, style diagram.Style, color int, vectors [][]float64) diagram.Series {
	path := diagram.Series{Name: name, Style: style, Color: color}
	for _, c := range vectors {
		x, y := acrossCone(c)
		path.X, path.Y = append(path.X, x), append(path.Y, y)
	}
	return path
}

func coneChart(title string, series ...diagram.Series) diagram.Chart {
	return diagram.Chart{
		Title: title, Series: series,
		X: diagram.Axis{Label: "p0 (share of the mass)", Min: -0.9, Max: 0.9}, Y: diagram.Axis{Label: "p1 (share of the mass)", Min: -0.9, Max: 0.9},
	}
}

func simplexCurves(_ context.Context, s *Sheet) error {
	values := evenly(241, 0, 3)
	other := func(curve func(d float64) float64) (vectors [][]float64) {
		for _, x := range values {
			c := make([]float64, 3)
			for j := range c {
				c[j] = curve(math.Abs(math.Remainder(x-float64(j), 3)))
			}
			floats.Scale(1/floats.Sum(c), c)
			vectors = append(vectors, c)
		}
		return vectors
	}
	cosine := conePath("cos²", diagram.Line, 1, encode(3, values))
	spline := conePath("B-spline", diagram.Line, 2, other(func(d float64) float64 {
		if d < 0.5 {
			return 0.75 - d*d
		}
		return (1.5 - d) * (1.5 - d) / 2
	}))
	gaussian := conePath("Gaussian", diagram.Line, 3, other(func(d float64) float64 { return math.Exp(-d * d / (2 * 0.4 * 0.4)) }))
	triangle := conePath("simplex", diagram.Dashed, diagram.Gray, [][]float64{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 0}})

	four := encode(4, evenly(241, 0, 4))
	above := conePath("cos²", diagram.Line, 1, four)
	side := diagram.Series{Name: "cos²", X: above.X}
	for _, c := range four {
		side.Y = append(side.Y, (c[0]-c[1]+c[2]-c[3])/2)
	}
	sideChart := coneChart("4 channels, from the side", side)
	sideChart.Y.Label = "(c0 - c1 + c2 - c3)/2"
	plotCharts(s, "x", "y", diagram.Figure{PanelWidth: 340, PanelHeight: 280},
		coneChart("3 channels", triangle, cosine, spline, gaussian), coneChart("4 channels, from above", above), sideChart)

	wobble := func(path diagram.Series) float64 {
		radii := make([]float64, len(path.X))
		for i := range radii {
			radii[i] = math.Hypot(path.X[i], path.Y[i])
		}
		return 100 * (floats.Max(radii)/floats.Min(radii) - 1)
	}
	s.Claim("Three cos² channels trace a circle, and other bases do not.", wobble(cosine) < 0.01 && min(wobble(spline), wobble(gaussian)) > 1,
		"The radius varies by %.4f%%, against %.0f%% for a quadratic B-spline and %.0f%% for a Gaussian.", wobble(cosine), wobble(spline), wobble(gaussian))

	// The curvature of three points at equal steps is their second difference over the step's square.
	var curvatures []float64
	for _, x := range evenly(40, -0.48, 0.48) {
		c := encode(4, []float64{x - 0.02, x, x + 0.02})
		middle := floats.AddTo(make([]float64, 4), c[0], c[2])
		floats.AddScaled(middle, -2, c[1])
		curvatures = append(curvatures, floats.Norm(middle, 2)/math.Pow(floats.Distance(c[0], c[1], 2), 2))
	}
	low, high := floats.Min(curvatures), floats.Max(curvatures)
	s.Claim("With four channels the curve has constant curvature, but is no circle.", high/low < 1.01 && floats.Max(side.Y) > 0.1,
		"Its curvature stays between %.2f and %.2f, and it leaves the plane by %.2f.", low, high, floats.Max(side.Y))
	return nil
}
