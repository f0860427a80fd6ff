package figures

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/cbp"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/diagram"
	"github.com/orientpipe/orientpipe/samples/spiketrain"
)

// exampleSNR is that of the paper's Figure 5.
const exampleSNR = 12

// example returns the first signal with at least ten events, of which the closest two are 4 to 6 samples apart.
func (st *study) example() (signal []float64, truth []cbp.Event) {
	for trial := 0; ; trial++ {
		signal, truth = st.draw(exampleSNR, trial)
		closest := math.Inf(1)
		for i := 1; i < len(truth); i++ {
			closest = min(closest, truth[i].Position-truth[i-1].Position)
		}
		if len(truth) >= 10 && closest >= 4 && closest <= 6 {
			return signal, truth
		}
	}
}

func cbpExample(ctx context.Context, s *Sheet) error {
	st, err := oneTemplateStudy(ctx, s)
	if err != nil {
		return err
	}
	signal, truth := st.example()
	stems := func(name string, events []cbp.Event, sign float64, color int) diagram.Series {
		series := diagram.Series{Name: name, Style: diagram.Stems, Color: color}
		for _, e := range events {
			series.X, series.Y = append(series.X, e.Position), append(series.Y, sign*e.Amplitude)
		}
		return series
	}
	time := diagram.Axis{Label: "Time (samples)", Max: float64(len(signal))}
	panels := []diagram.Panel{diagram.Chart{Title: "signal", X: time, Y: diagram.Axis{Label: "Value"}, Series: []diagram.Series{{Y: signal, Color: diagram.Black}}}}
	recoveries := []recovery{byBP, byTaylor, byPolar, byAutomatic, byPeaks}
	found := make([][]cbp.Event, len(recoveries))
	for i, r := range recoveries {
		set := st.best(r, exampleSNR).setting
		solve, err := st.solver(ctx, set)
		if err != nil {
			return err
		}
		result, err := solve(signal)
		if err != nil {
			return err
		}
		found[i] = counted(result.Events)
		title := r.name
		if r.convex {
			title += fmt.Sprintf(", Δ = %g", set.delta)
		}
		panels = append(panels, diagram.Chart{Title: title, X: time, Y: diagram.Axis{Label: "Amplitude", Min: -2, Max: 2},
			Series: []diagram.Series{stems("found", found[i], 1, r.color), stems("true, inverted", truth, -1, diagram.Black)}})
	}
	s.Plot("", diagram.Figure{Panels: panels, Columns: 2, PanelWidth: 430, PanelHeight: 170})
	s.Table("", "method,position,amplitude", func(table *batch.CSV) {
		list := func(name string, events []cbp.Event) {
			for _, e := range events {
				table.Text(name).Fixed(e.Position, 3).Fixed(e.Amplitude, 3).End()
			}
		}
		for i, r := range recoveries {
			list(r.name, found[i])
		}
		list("truth", truth)
	})
	var perEvent, spacing [3]float64
	for i, r := range convexRecoveries {
		o := st.best(r, exampleSNR)
		perEvent[i], spacing[i] = float64(o.Events-o.Misses+o.FalsePositives)/float64(o.Events), o.delta
	}
	s.Claim("BP splits events over neighbouring coefficients, and CBP does so less.", perEvent[0] > 1.2 && perEvent[0] > max(perEvent[1], perEvent[2]),
		"Over %d signals, there are %.2f estimates for each event with BP, %.2f with Taylor and %.2f with polar.", st.trials, perEvent[0], perEvent[1], perEvent[2])
	s.Claim("CBP does best with a wider spacing than BP.", min(spacing[1], spacing[2]) > spacing[0],
		"The best Δ is %g for BP, %g for Taylor and %g for polar.", spacing[0], spacing[1], spacing[2])
	return nil
}

// widestMisfit ends the plots of the trade-off, and the range in which methods are compared.
const widestMisfit = 2

// frontier returns the lower convex hull of outcomes, from the least misfit to the least sparsity.
func frontier(outcomes []outcome) (misfit, sparsity []float64) {
	slices.SortFunc(outcomes, func(a, b outcome) int { return cmp.Compare(a.misfit, b.misfit) })
	for _, o := range outcomes {
		n := len(misfit)
		if n > 0 && o.sparsity >= sparsity[n-1] {
			continue
		}
		for n >= 2 && (sparsity[n-1]-sparsity[n-2])*(o.misfit-misfit[n-2]) >= (o.sparsity-sparsity[n-2])*(misfit[n-1]-misfit[n-2]) {
			n--
		}
		misfit, sparsity = append(misfit[:n], o.misfit), append(sparsity[:n], o.sparsity)
	}
	return misfit, sparsity
}

// claimDominance checks that the frontier of one method lies below every setting of another.
func (st *study) claimDominance(s *Sheet, paper string, better, worse recovery) {
	holds := true
	var counts []string
	for _, snr := range snrs {
		misfit, sparsity := frontier(st.of(better, snr))
		var beaten, all int
		for _, o := range st.of(worse, snr) {
			if o.misfit < 1 || o.misfit > widestMisfit { // below 1 it is the noise that is fitted
				continue
			}
			all++
			k, _ := slices.BinarySearch(misfit, o.misfit)
			if k == 0 {
				continue
			}
			reached := sparsity[k-1]
			if k < len(misfit) {
				reached += (sparsity[k] - reached) * (o.misfit - misfit[k-1]) / (misfit[k] - misfit[k-1])
			}
			if reached < o.sparsity {
				beaten++
			}
		}
		holds = holds && beaten == all
		counts = append(counts, fmt.Sprintf("%d of %d at SNR %g", beaten, all, snr))
	}
	s.Claim(paper, holds, "Settings of %s with an error from 1 to 2 that the hull of %s beats on both axes: %s.", worse.name, better.name, strings.Join(counts, ", "))
}

func (st *study) tradeOffChart(snr float64, recoveries ...recovery) diagram.Chart {
	chart := diagram.Chart{
		Title: fmt.Sprintf("SNR %g", snr),
		X:     diagram.Axis{Label: "Reconstruction error", Min: 0.8, Max: widestMisfit},
		Y:     diagram.Axis{Label: "Sparsity, Σ amplitude^0.1", Min: 0.5, Max: 3},
	}
	point := func(name string, x, y float64, color int) diagram.Series {
		return diagram.Series{Name: name, Style: diagram.Points, X: []float64{x}, Y: []float64{y}, Color: color}
	}
	for _, r := range recoveries {
		cloud := diagram.Series{Style: diagram.Dots, Color: r.color}
		for _, o := range st.of(r, snr) {
			cloud.X, cloud.Y = append(cloud.X, o.misfit), append(cloud.Y, o.sparsity)
		}
		misfit, sparsity := frontier(st.of(r, snr))
		best := st.best(r, snr)
		chart.Series = append(chart.Series, cloud, diagram.Series{Name: r.name, X: misfit, Y: sparsity, Color: r.color},
			diagram.Series{Style: diagram.Rings, X: []float64{best.misfit}, Y: []float64{best.sparsity}, Color: r.color})
	}
	automatic := st.best(byAutomatic, snr)
	chart.Series = append(chart.Series, point(byAutomatic.name, automatic.misfit, automatic.sparsity, byAutomatic.color), point("truth", 1, 1, diagram.Black),
		diagram.Series{Name: "one setting", Style: diagram.Dots, Color: diagram.Gray}, diagram.Series{Name: "the best one", Style: diagram.Rings, Color: diagram.Gray})
	return chart
}

// tabulate saves the outcomes of every setting, or only of the best ones.
func (st *study) tabulate(s *Sheet, onlyBest bool) {
	s.Table("", "method,snr,delta,lambda_sigma,threshold,best,reconstruction_error,sparsity,misses,false_positives,errors,trials,uncertified", func(table *batch.CSV) {
		for _, o := range st.outcomes {
			best := "no"
			if st.best(o.recovery, o.snr).setting == o.setting {
				best = "yes"
			} else if onlyBest {
				continue
			}
			switch table.Text(o.name).Float(o.snr, -1); {
			case o.convex:
				table.Float(o.delta, -1).Float(o.level, -1).Empty(1)
			case o.recovery == byPeaks:
				table.Empty(2).Float(o.level, -1)
			default:
				table.Empty(3)
			}
			table.Text(best).Fixed(o.misfit, 4).Fixed(o.sparsity, 4).Fixed(o.misses(), 4).Fixed(o.falsePositives(), 4).Fixed(o.Errors(), 4).Int(st.trials).Int(o.uncertified).End()
		}
	})
}

func (o outcome) misses() float64         { return float64(o.Misses) / float64(o.Events) }
func (o outcome) falsePositives() float64 { return float64(o.FalsePositives) / float64(o.Events) }

func cbpTradeOff(ctx context.Context, s *Sheet) error {
	st, err := oneTemplateStudy(ctx, s)
	if err != nil {
		return err
	}
	var panels []diagram.Panel
	for _, snr := range snrs {
		panels = append(panels, st.tradeOffChart(snr, convexRecoveries[:]...))
	}
	s.Plot("", diagram.Figure{Panels: panels, Columns: 2})
	st.tabulate(s, false)
	st.claimDominance(s, "Taylor strictly dominates BP.", byTaylor, byBP)
	st.claimDominance(s, "Polar strictly dominates Taylor.", byPolar, byTaylor)
	polar := st.bySNR(byPolar, outcome.distance)
	s.Claim("Polar comes close to the ground truth.", floats.Max(polar) < 0.2,
		"Its distance from it at SNR 48, 24, 12 and 6 is %s (Taylor %s, BP %s).",
		listed(polar), listed(st.bySNR(byTaylor, outcome.distance)), listed(st.bySNR(byBP, outcome.distance)))
	return nil
}

// bySNR returns a measure of the best setting at each SNR.
func (st *study) bySNR(r recovery, measure func(outcome) float64) (values []float64) {
	for _, snr := range snrs {
		values = append(values, measure(st.best(r, snr)))
	}
	return values
}

func listed(values []float64) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprintf("%.2f", values), "[]"), " ", ", ")
}

func (st *study) errorChart(label string, measure func(outcome) float64, recoveries ...recovery) diagram.Chart {
	chart := diagram.Chart{X: diagram.Axis{Label: "SNR", Log: true, Ticks: snrs}, Y: diagram.Axis{Label: label + " per event"}}
	for _, r := range recoveries {
		values := st.bySNR(r, measure)
		chart.Y.Max = max(chart.Y.Max, 1.08*floats.Max(values))
		chart.Series = append(chart.Series, diagram.Series{Name: r.name, Style: diagram.LinePoints, X: snrs, Y: values, Color: r.color})
	}
	return chart
}

// fewer reports whether one method has a lower measure than another at every SNR.
func (st *study) fewer(better, worse recovery, measure func(outcome) float64) bool {
	return floats.Max(floats.SubTo(make([]float64, len(snrs)), st.bySNR(better, measure), st.bySNR(worse, measure))) < 0
}

// claimFewerErrors compares the total errors of one method with those of others.
func (st *study) claimFewerErrors(s *Sheet, paper string, better recovery, others ...recovery) {
	holds, measured := true, fmt.Sprintf("%s %s", better.name, listed(st.bySNR(better, outcome.Errors)))
	for _, worse := range others {
		holds = holds && st.fewer(better, worse, outcome.Errors)
		measured += fmt.Sprintf("; %s %s", worse.name, listed(st.bySNR(worse, outcome.Errors)))
	}
	s.Claim(paper, holds, "Errors per event at SNR 48, 24, 12 and 6: %s.", measured)
}

func cbpDetection(ctx context.Context, s *Sheet) error {
	st, err := oneTemplateStudy(ctx, s)
	if err != nil {
		return err
	}
	all := []recovery{byBP, byTaylor, byPolar, byAutomatic, byPeaks}
	s.Plot("", diagram.Figure{PanelWidth: 320, PanelHeight: 250, Panels: []diagram.Panel{
		st.errorChart("Misses", outcome.misses, all...), st.errorChart("False positives", outcome.falsePositives, all...), st.errorChart("All errors", outcome.Errors, all...),
	}})
	st.tabulate(s, true)
	for _, pair := range [][2]recovery{{byTaylor, byBP}, {byPolar, byTaylor}} {
		better, worse := pair[0], pair[1]
		s.Claim(fmt.Sprintf("At every SNR, %s has fewer misses and fewer false positives than %s.", better.name, worse.name),
			st.fewer(better, worse, outcome.misses) && st.fewer(better, worse, outcome.falsePositives),
			"At SNR 48, 24, 12 and 6, misses per event are %s against %s, and false positives %s against %s.",
			listed(st.bySNR(better, outcome.misses)), listed(st.bySNR(worse, outcome.misses)),
			listed(st.bySNR(better, outcome.falsePositives)), listed(st.bySNR(worse, outcome.falsePositives)))
	}
	var spread []float64
	for _, r := range convexRecoveries {
		errors := st.bySNR(r, outcome.Errors)
		spread = append(spread, floats.Max(errors)/floats.Min(errors))
	}
	s.Claim("The errors of all methods are stable across SNR.", floats.Max(spread) < 1.5,
		"The most over the fewest, for BP, Taylor and polar: %s.", listed(spread))
	st.claimFewerErrors(s, "Not in the paper: the automatic mode, with no tuning, makes the fewest errors.", byAutomatic, byPolar, byPeaks)
	return nil
}

func cbpAmplitudes(ctx context.Context, s *Sheet) error {
	st, err := oneTemplateStudy(ctx, s)
	if err != nil {
		return err
	}
	centres := evenly(amplitudeBins, binWidth/2, (amplitudeBins-0.5)*binWidth)
	var panels []diagram.Panel
	var distances []float64
	s.Table("", "method,amplitude,density", func(table *batch.CSV) {
		for _, r := range []recovery{byBP, byTaylor, byPolar, byAutomatic} {
			o := st.best(r, exampleSNR)
			var density []float64
			var distance float64
			for bin, count := range o.amplitudes {
				density = append(density, float64(count)/(binWidth*float64(o.Events)))
				table.Text(r.name).Fixed(centres[bin], 3).Fixed(density[bin], 4).End()
				want := 0.0
				if math.Abs(centres[bin]-1) < 0.5 {
					want = 1
				}
				distance += math.Abs(density[bin]-want) * binWidth
			}
			distances = append(distances, distance)
			panels = append(panels, diagram.Chart{
				Title: r.name, X: diagram.Axis{Label: "Amplitude", Max: 2}, Y: diagram.Axis{Label: "Density", Max: 3},
				Series: []diagram.Series{
					{Name: "estimated", Style: diagram.Bars, X: centres, Y: density, Color: r.color},
					{Name: "true", X: []float64{0.5, 0.5, 1.5, 1.5}, Y: []float64{0, 1, 1, 0}, Color: diagram.Black},
				},
			})
		}
	})
	s.Plot("", diagram.Figure{Panels: panels, Columns: 2})
	s.Claim("Polar's amplitudes match the true distribution far better than the others'.", distances[2] < min(distances[0], distances[1])/1.5,
		"The area between the densities, for BP, Taylor, polar and the automatic mode: %s.", listed(distances))
	return nil
}

func cbpTwoTemplates(ctx context.Context, s *Sheet) error {
	model := spiketrain.Model{Samples: 500, Rate: 0.01}
	shapes := diagram.Chart{Title: "Templates", X: diagram.Axis{Label: "Time (samples)"}, Y: diagram.Axis{Label: "Value"}}
	for i, frequency := range []float64{0.05, 0.09} {
		f, err := cbp.Gammatone(4, 0.03, frequency, 100)
		if err != nil {
			return err
		}
		model.Templates = append(model.Templates, f)
		curve := diagram.Series{Name: fmt.Sprint(frequency, " cycles a sample"), X: evenly(401, 0, 100), Color: []int{diagram.Black, diagram.Gray}[i]}
		for _, t := range curve.X {
			value, _ := f.At(t)
			curve.Y = append(curve.Y, value)
		}
		shapes.Series = append(shapes.Series, curve)
	}
	st, err := runStudy(ctx, s, model, []float64{1, 2, 3, 4, 6}, byBP, byPolar, byAutomatic)
	if err != nil {
		return err
	}
	s.Plot("", diagram.Figure{Columns: 2, Panels: []diagram.Panel{
		shapes, st.tradeOffChart(48, byBP, byPolar), st.tradeOffChart(12, byBP, byPolar), st.errorChart("All errors", outcome.Errors, byBP, byPolar, byAutomatic),
	}})
	st.tabulate(s, false)
	st.claimDominance(s, "With two templates, polar has a better trade-off than BP.", byPolar, byBP)
	st.claimFewerErrors(s, "Polar makes fewer errors than BP at every SNR.", byPolar, byBP)
	st.claimFewerErrors(s, "Not in the paper: the automatic mode, with no tuning, makes fewer still.", byAutomatic, byPolar)
	return nil
}
