package cbp_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/orientpipe/orientpipe/cbp"
)

// barCode is a row of edges that alternate between heights of 1 and -1.
type barCode struct {
	edges []float64
	blur  float64
}

const barPixels = 300

func newBarCode(random *rand.Rand, blur, narrowest, widest float64) barCode {
	b := barCode{blur: blur}
	for x := 15 + random.Float64(); x < barPixels-15; x += narrowest + (widest-narrowest)*random.Float64() {
		b.edges = append(b.edges, x)
	}
	return b
}

func (b barCode) height(k int) float64 { return float64(1 - k%2*2) }

func (b barCode) pixels(random *rand.Rand, noise float64) []float64 {
	row := make([]float64, barPixels)
	for i := range row {
		row[i] = 3 + noise*random.NormFloat64()
		for k, x := range b.edges {
			row[i] += b.height(k) * distuv.Normal{Mu: x, Sigma: b.blur}.CDF(float64(i))
		}
	}
	return row
}

// bounds returns the Cramér-Rao bound of each position, with the heights and the offset unknown.
func (b barCode) bounds(noise float64) []float64 {
	jacobian := mat.NewDense(barPixels, 2*len(b.edges)+1, nil)
	for i := range barPixels {
		jacobian.Set(i, 2*len(b.edges), 1)
		for k, x := range b.edges {
			profile := distuv.Normal{Mu: x, Sigma: b.blur}
			jacobian.Set(i, 2*k, profile.Prob(float64(i)))
			jacobian.Set(i, 2*k+1, profile.CDF(float64(i)))
		}
	}
	var information, covariance mat.Dense
	information.Mul(jacobian.T(), jacobian)
	if err := covariance.Inverse(&information); err != nil {
		panic(err)
	}
	bounds := make([]float64, len(b.edges))
	for k := range bounds {
		bounds[k] = noise * math.Sqrt(covariance.At(2*k, 2*k))
	}
	return bounds
}

func scanAll(t *testing.T, rows [][]float64, o cbp.ScanOptions) (cbp.ScanOptions, []*cbp.Result) {
	o = must(cbp.Calibrate(t.Context(), rows, o))
	scanner := must(cbp.NewScanner(o))
	var results []*cbp.Result
	for _, row := range rows {
		results = append(results, must(scanner.Scan(t.Context(), row)))
	}
	return o, results
}

func TestBarCodesWithUnknownBlur(t *testing.T) {
	long(t)
	const noise = 1.0 / 48
	for _, c := range []struct{ blur, narrowest, widest float64 }{
		{0.7, 2, 8}, {0.7, 4, 16}, {0.7, 12, 40}, {1, 2, 8}, {1, 3, 12}, {1.5, 3, 12}, {1.5, 4, 16}, {2, 4, 16}, {2, 6, 24}, {2, 12, 40},
	} {
		random := seeded(6)
		var codes []barCode
		var rows [][]float64
		for range 16 {
			code := newBarCode(random, c.blur, c.narrowest, c.widest)
			codes, rows = append(codes, code), append(rows, code.pixels(random, noise))
		}
		o, results := scanAll(t, rows, cbp.ScanOptions{})
		var edges, mistakes int
		var misses, bounds, scores, heights []float64
		for i, code := range codes {
			matched := 0
			for k, bound := range code.bounds(noise) {
				for _, e := range results[i].Events {
					if miss := e.Position - code.edges[k]; math.Abs(miss) < 1 && e.Amplitude*code.height(k) > 0 {
						misses, bounds, scores = append(misses, miss), append(bounds, bound), append(scores, miss/e.PositionError)
						heights = append(heights, e.Amplitude-code.height(k))
						matched++
						break
					}
				}
			}
			edges, mistakes = edges+len(code.edges), mistakes+len(code.edges)+len(results[i].Events)-2*matched
		}
		report := t.Logf
		if mistakes > edges/50 || rms(misses) > 1.25*rms(bounds) || math.Abs(o.Blur/c.blur-1) > 0.05 || rms(scores) > 1.25 || rms(heights) > 0.2 {
			report = t.Errorf
		}
		report("%v: blur %.3f, noise %.2f σ, %d mistakes in %d edges, %.2f times the bound, %.2f standard errors, heights within %.3f",
			c, o.Blur, o.Noise/noise, mistakes, edges, rms(misses)/rms(bounds), rms(scores), rms(heights))
	}
}

func TestSharpCleanBars(t *testing.T) {
	row := make([]float64, 200)
	for i := range row {
		row[i] = float64(255 * (i / 7 % 2))
	}
	_, results := scanAll(t, [][]float64{row}, cbp.ScanOptions{})
	if len(results[0].Events) != 28 {
		t.Fatalf("%d events: %+v", len(results[0].Events), results[0].Events)
	}
	for k, e := range results[0].Events {
		if math.Abs(e.Position-(6.5+7*float64(k))) > 0.05 || math.Abs(math.Abs(e.Amplitude)-255) > 25 {
			t.Errorf("edge %d: %+v", k, e)
		}
	}
}

func TestLinesEdgesAndMissingPixels(t *testing.T) {
	const blur = 1.2
	truth := []cbp.Event{{Position: 20.3, Amplitude: 50, Template: cbp.Line}, {Position: 45.6, Amplitude: 80}, {Position: 110.8, Amplitude: -30, Template: cbp.Line}, {Position: 130.1, Amplitude: -60}}
	random, row := seeded(7), make([]float64, 160)
	for i := range row {
		row[i] = 100 + 0.5*random.NormFloat64()
		for _, e := range truth {
			if z := (float64(i) - e.Position) / blur; e.Template == cbp.Line {
				row[i] += e.Amplitude * math.Exp(-z*z/2)
			} else {
				row[i] += e.Amplitude * distuv.UnitNormal.CDF(z)
			}
		}
		if i > 80 {
			row[i] += 500 // hidden by the gap
		}
	}
	row[0], row[78], row[80] = math.NaN(), math.Inf(1), math.NaN()
	o, results := scanAll(t, [][]float64{row}, cbp.ScanOptions{Lines: true})
	r := results[0]
	if len(r.Events) != len(truth) || math.Abs(o.Blur-blur) > 0.05 || !math.IsNaN(r.Fit[80]) || math.Abs(r.Fit[60]-180) > 1 {
		t.Fatalf("blur %g: %+v", o.Blur, r.Events)
	}
	for i, e := range r.Events {
		if want := truth[i]; e.Template != want.Template || math.Abs(e.Position-want.Position) > 0.1 || math.Abs(e.Amplitude-want.Amplitude) > 2 {
			t.Errorf("got %+v, want %+v", e, want)
		}
	}
}

func TestScanlinesWithoutEdges(t *testing.T) {
	random, noise := seeded(8), make([]float64, 20000)
	for i := range noise {
		noise[i] = 1e-30 * random.NormFloat64()
	}
	for name, row := range map[string][]float64{"empty": nil, "one pixel": {1}, "flat": make([]float64, 50), "missing": {math.NaN(), math.NaN()}, "noise": noise} {
		for _, lines := range []bool{false, true} {
			if _, results := scanAll(t, [][]float64{row}, cbp.ScanOptions{Lines: lines}); len(results[0].Events) > 2 || results[0].Stop != cbp.Certified {
				t.Errorf("%s: %d events, %v", name, len(results[0].Events), results[0].Stop)
			}
		}
	}
}
