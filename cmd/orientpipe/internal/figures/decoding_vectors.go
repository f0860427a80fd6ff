package figures

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/channels"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/diagram"
)

// windowTrial is some random vectors, decoded in three ways.
type windowTrial struct {
	vectors               [][]float64
	bruteForce, ml, maxR2 []float64
}

func selectWindows(count int) (t windowTrial) {
	const n, perSpacing = channels.PaperCount, 500
	random := rand.New(rand.NewPCG(7, 1))
	grid := evenly(n*perSpacing+1, 0, n)
	candidates := encode(n, grid)
	vectors := make([][]float64, count)
	for i := range vectors {
		values := make([]float64, 10)
		for k := range values {
			values[k] = n * random.Float64()
		}
		vectors[i] = mix(n, values, func(int) float64 { return random.Float64() })
		// All candidates are equally long, so the least squares are at the largest dot product.
		best, highest := 0.0, 0.0
		for k, c := range candidates {
			if dot := floats.Dot(c, vectors[i]); dot > highest {
				best, highest = grid[k], dot
			}
		}
		t.bruteForce = append(t.bruteForce, best)
	}
	t.vectors = vectors
	t.ml, _ = decode("ml", vectors)
	t.maxR2, _ = decode("maxr2", vectors)
	return t
}

// differing counts the values that are more than 0.01 spacings from brute force.
func (t windowTrial) differing(values []float64) (count int) {
	for i, x := range values {
		if !(math.Abs(math.Remainder(x-t.bruteForce[i], channels.PaperCount)) <= 0.01) {
			count++
		}
	}
	return count
}

func windowSelection(_ context.Context, s *Sheet) error {
	const count = 1000
	t := selectWindows(count)
	chart := func(title string, values []float64) diagram.Chart {
		return diagram.Chart{
			Title: title, Series: []diagram.Series{{Style: diagram.Dots, X: t.bruteForce, Y: values}},
			X: diagram.Axis{Label: "Least squares (spacings)", Max: channels.PaperCount}, Y: diagram.Axis{Label: "Decoded (spacings)", Max: channels.PaperCount},
		}
	}
	plotCharts(s, "least_squares", "decoded", diagram.Figure{}, chart("maxr2", t.maxR2), chart("ml", t.ml))
	s.Claim("The window of Theorem 2.4 reproduces the maximum-likelihood estimate exactly, and the window of largest r2 does not.",
		t.differing(t.ml) == 0 && t.differing(t.maxR2) > 0,
		"Of %d vectors, ml differs from brute force by over 0.01 spacings in %d, and maxr2 in %d.", count, t.differing(t.ml), t.differing(t.maxR2))
	return nil
}

// coneStarts returns blurred three-channel vectors all round the cone, none at a point of symmetry.
func coneStarts() (values []float64, vectors [][]float64) {
	const count = 36
	values = evenly(count, 1.5/count, 3-1.5/count)
	vectors = encode(3, values)
	for _, c := range vectors {
		floats.Scale(0.4, c)
		floats.AddConst(0.2, c)
	}
	return values, vectors
}

// settle returns how many distinct values a decoder leaves of the starts, and the most that it moves one.
func settle(name string) (distinct int, moved float64) {
	values, vectors := coneStarts()
	ends, _ := decode(name, vectors)
	seen := map[int]bool{}
	for i, x := range ends {
		seen[int(math.Round(100*x))%300] = true
		moved = max(moved, math.Abs(math.Remainder(x-values[i], 3)))
	}
	return len(seen), moved
}

func stationaryPoints(_ context.Context, s *Sheet) error {
	values, starts := coneStarts()
	chart := func(title string, names ...string) diagram.Chart {
		stages := [][][]float64{starts}
		for _, name := range names {
			_, ends := decode(name, starts)
			stages = append(stages, ends)
		}
		var paths [][]float64
		for i := range starts {
			for _, stage := range stages {
				paths = append(paths, stage[i])
			}
			paths = append(paths, []float64{math.NaN(), 0, 0})
		}
		return coneChart(title, conePath("single values", diagram.Dashed, diagram.Gray, encode(3, evenly(121, 0, 3))),
			conePath("path", diagram.Line, 1, paths), conePath("start", diagram.Dots, 1, starts), conePath("end", diagram.Points, 2, stages[len(names)]))
	}
	var steps []string
	for k := 1; k <= 30; k++ {
		steps = append(steps, fmt.Sprint("deneve:", k))
	}
	plotCharts(s, "p0", "p1", diagram.Figure{PanelWidth: 420, PanelHeight: 340},
		chart("Denève", append(steps, "deneve:100")...), chart("Equation 12", "flow-plain"))
	distinct, moved := settle("deneve:100")
	s.Claim("Denève's scheme has a discrete set of stationary points, so it is strongly biased.", distinct <= 6,
		"%d starts end on %d points, and move by up to %.0f degrees.", len(values), distinct, 60*moved)
	distinct, moved = settle("flow-plain")
	s.Claim("Equation 12 reaches every point of the circle, and is unbiased.", distinct == len(values) && moved < 1e-4,
		"%d starts end on %d points, and move by up to %.0e degrees.", len(values), distinct, 60*moved)
	return nil
}

var (
	broadDecoders = []string{"ml", "deneve:10", "flow-plain", "flow", "harmonic"}
	broadMeans    = evenly(41, 3, 4)
)

// offsets returns how far a decoder puts each vector from its mean, in spacings.
func offsets(name string, vectors [][]float64, mean func(i int) float64) []float64 {
	values, _ := decode(name, vectors)
	for i, x := range values {
		values[i] = math.Remainder(x-mean(i), channels.PaperCount)
	}
	return values
}

// exactBias returns a decoder's error at each of broadMeans for a Gaussian, without sampling noise.
func exactBias(name string, sd float64) []float64 {
	deviations := evenly(601, -6, 6)
	var vectors [][]float64
	for _, mean := range broadMeans {
		values := floats.ScaleTo(make([]float64, len(deviations)), sd, deviations)
		floats.AddConst(mean, values)
		vectors = append(vectors, mix(channels.PaperCount, values, func(i int) float64 { return math.Exp(-deviations[i] * deviations[i] / 2) }))
	}
	return offsets(name, vectors, func(i int) float64 { return broadMeans[i] })
}

// sampledBias returns each of broadDecoders' mean errors, by mean, over trials of that many samples.
func sampledBias(ctx context.Context, s *Sheet, sd float64, samples, trials int) ([][]float64, error) {
	byMean, err := Parallel(ctx, s, len(broadMeans), func(nth int) (errors []float64, _ error) {
		// Every mean sees the same draws, and their mirror images, so that the curves are smooth.
		random := rand.New(rand.NewPCG(14, uint64(samples)))
		values := make([]float64, samples)
		var vectors [][]float64
		for trial := range trials + trials%2 {
			for i := range values {
				if values[i] = 2*broadMeans[nth] - values[i]; trial%2 == 0 {
					values[i] = broadMeans[nth] + sd*random.NormFloat64()
				}
			}
			vectors = append(vectors, mix(channels.PaperCount, values, func(int) float64 { return 1 }))
		}
		for _, name := range broadDecoders {
			errors = append(errors, floats.Sum(offsets(name, vectors, func(int) float64 { return broadMeans[nth] }))/float64(len(vectors)))
		}
		return errors, nil
	})
	byDecoder := make([][]float64, len(broadDecoders))
	for _, errors := range byMean {
		for d, e := range errors {
			byDecoder[d] = append(byDecoder[d], e)
		}
	}
	return byDecoder, err
}

func worstOf(errors []float64) float64 { return floats.Norm(errors, math.Inf(1)) }

func broadDistributions(ctx context.Context, s *Sheet) error {
	type condition struct {
		sd      float64
		samples int // 0 for no sampling noise
	}
	conditions := []condition{{0.5, 200}, {1.5, 1800}, {1.5, 200}, {0.5, 0}, {1.5, 0}}
	worst := map[condition]map[string]float64{}
	var charts []diagram.Chart
	for _, c := range conditions {
		chart := diagram.Chart{
			Title: fmt.Sprintf("sd %v, %d samples", c.sd, c.samples), YMarks: []float64{0},
			X: diagram.Axis{Label: "Mean (spacings)"}, Y: diagram.Axis{Label: "Bias (spacings)", Min: -0.35, Max: 0.35},
		}
		var errors [][]float64
		if c.samples == 0 {
			chart.Title = fmt.Sprintf("sd %v, no sampling noise", c.sd)
			for _, name := range broadDecoders {
				errors = append(errors, exactBias(name, c.sd))
			}
		} else {
			var err error
			if errors, err = sampledBias(ctx, s, c.sd, c.samples, s.Trials(200)); err != nil {
				return err
			}
		}
		worst[c] = map[string]float64{}
		for d, name := range broadDecoders {
			chart.Series = append(chart.Series, diagram.Series{Name: name, X: broadMeans, Y: errors[d]})
			worst[c][name] = worstOf(errors[d])
		}
		charts = append(charts, chart)
	}
	plotCharts(s, "mean", "bias", diagram.Figure{Columns: 3}, charts...)
	s.Table("-worst", "decoder,sd,samples,worst_bias", func(table *batch.CSV) {
		for _, c := range conditions {
			samples := cmp.Or(float64(c.samples), math.NaN()) // an empty cell for none
			for _, name := range broadDecoders {
				table.Text(name).Float(c.sd, -1).Fixed(samples, 0).Fixed(worst[c][name], 4).End()
			}
		}
	})

	const visible = 0.03 // spacings, or 0.8 degrees
	narrow, wide, few := worst[conditions[0]], worst[conditions[1]], worst[conditions[2]]
	both := "The worst bias is %.3f spacings at sd 0.5, and %.3f at sd 1.5."
	s.Claim("Direct decoding shows no visible bias for the narrow distribution, and a clear one for the wide.", narrow["ml"] < visible && wide["ml"] > visible, both, narrow["ml"], wide["ml"])
	s.Claim("Ten of Denève's steps give a clearly visible bias.", min(narrow["deneve:10"], wide["deneve:10"]) > visible, both, narrow["deneve:10"], wide["deneve:10"])
	s.Claim("The flow shows no visible bias in either case.", max(narrow["flow-plain"], wide["flow-plain"]) < visible, both, narrow["flow-plain"], wide["flow-plain"])
	s.Claim("The flow is truly unbiased.", few["flow-plain"] < 0.005,
		"With 200 samples at sd 1.5 its bias reaches %.3f spacings. The harmonic decoder's is %.3f.", few["flow-plain"], few["harmonic"])
	vector := worstOf(offsets("vector", encode(channels.PaperCount, broadMeans), func(i int) float64 { return broadMeans[i] }))
	s.Claim("The population vector is an unbiased readout.", vector < 0.005,
		"With seven cos² channels it is off by up to %.3f spacings on single values. Only with three is it exact.", vector)
	return nil
}
