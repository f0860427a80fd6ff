package cbp_test

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/orientpipe/orientpipe/cbp"
)

// picture returns rows of 8-bit pixels with noise.
func picture(seed, width, height int, noise float64, intensity func(x float64) float64) (rows [][]float64) {
	random := seeded(seed)
	for range height {
		row := make([]float64, width)
		for x := range row {
			row[x] = math.Round(intensity(float64(x)) + noise*random.NormFloat64())
		}
		rows = append(rows, row)
	}
	return rows
}

func step(x, blur float64) float64 { return distuv.UnitNormal.CDF(x / blur) }

// sharpened is a step as a camera leaves it, with an overshoot.
func sharpened(x float64) float64 { return step(x, 0.8) + 0.7*(step(x, 0.8)-step(x, 1.8)) }

func TestARampHasNoEdges(t *testing.T) {
	long(t)
	for _, noise := range []float64{0, 0.5, 3} {
		for _, slope := range []float64{0.03, 0.2, 0.5, 1, 2.5, 7} {
			for name, edge := range map[string]func(float64) float64{
				"bare": nil, "blurred": func(x float64) float64 { return step(x, 1.2) }, "sharpened": sharpened,
			} {
				_, results := scanAll(t, picture(61, 400, 30, noise, func(x float64) float64 {
					if edge == nil {
						return slope * x
					}
					return slope*x + 120*edge(x-200.3)
				}), cbp.ScanOptions{})
				found, spurious := 0, 0
				for _, r := range results {
					for _, e := range r.Events {
						if edge != nil && math.Abs(e.Position-200.3) < 0.5 && math.Abs(e.Amplitude-130) < 45 {
							found++
						} else {
							spurious++
						}
					}
				}
				if spurious > 3 || edge != nil && found != len(results) {
					t.Errorf("a %s ramp of %g in noise of %g: %d false edges in 12,000 pixels, and %d true", name, slope, noise, spurious, found)
				}
			}
		}
	}
}

func TestWidthsOfFibres(t *testing.T) {
	t.Parallel()
	widths := []float64{3, 4.5, 7, 12, 25}
	for name, c := range map[string]struct {
		edge   func(float64) float64
		within float64
	}{"blurred": {func(x float64) float64 { return step(x, 1) }, 0.03}, "sharpened": {sharpened, 0.35}} {
		o, results := scanAll(t, picture(62, 320, 200, 2, func(x float64) float64 {
			level := 40.0
			for k, width := range widths {
				start := 30.3 + 55.2*float64(k)
				level += 120 * (c.edge(x-start) - c.edge(x-start-width))
			}
			return level
		}), cbp.ScanOptions{})
		found, errors := make([][]float64, len(widths)), make([][]float64, len(widths))
		extra := 0
		for _, r := range results {
			extra += len(r.Events) - 2*len(widths)
			for _, e := range r.Events {
				if k := int(math.Round((e.Position - 30.3) / 55.2)); e.Amplitude > 60 {
					found[k], errors[k] = append(found[k], e.Width), append(errors[k], e.WidthError)
				}
			}
		}
		if (o.Contrast > 0) != (name == "sharpened") || extra > 5 {
			t.Errorf("%s: %d extra edges with %+v", name, extra, o)
		}
		for k, want := range widths {
			mean, sd := stat.MeanStdDev(found[k], nil)
			ratio, report := rms(errors[k])/sd, t.Logf
			if len(found[k]) != len(results) || math.Abs(mean-want) > c.within || ratio < 0.7 || ratio > 1.5 {
				report = t.Errorf
			}
			report("%s: a width of %g reads %.3f ± %.3f, with standard errors %.2f times that", name, want, mean, sd, ratio)
		}
	}
}

func TestBothSolversFindAPhotographsEdges(t *testing.T) {
	rows := picture(63, 200, 20, 1.5, func(x float64) float64 {
		return 50 + 130*(sharpened(x-40.2)-sharpened(x-43.4)+sharpened(x-90.7)) - 5*step(x-150, 0.7)
	})
	for _, settings := range []cbp.Settings{{}, {Delta: 1}} {
		_, results := scanAll(t, rows, cbp.ScanOptions{Settings: settings})
		for _, r := range results {
			if len(r.Events) != 3 || r.Stop != cbp.Certified || math.Abs(r.Events[2].Position-90.7) > 0.1 || math.Abs(r.Fit[120]-180) > 3 {
				t.Fatalf("%+v: %+v, %v, a fit of %.1f", settings, r.Events, r.Stop, r.Fit[120])
			}
		}
	}
}
