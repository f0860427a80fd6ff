package figures

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/cbp"
	"github.com/orientpipe/orientpipe/samples/spiketrain"
)

const (
	usualTrials = 100
	// The paper does not count amplitudes below leastAmplitude.
	leastAmplitude = 0.01
	// Amplitudes are tallied in bins from 0 to 2.
	amplitudeBins, binWidth = 40, 0.05
)

var snrs = []float64{48, 24, 12, 6}

// setting is one way to solve the signals of one SNR.
type setting struct {
	recovery
	snr, delta float64
	// level is λσ for a convex method, and the least amplitude for peak picking.
	level float64
}

// outcome is how a setting did, over all trials.
type outcome struct {
	setting
	// misfit is the residual sum of squares and sparsity is Σ amplitude^0.1, each over that of the true events.
	misfit, sparsity float64
	spiketrain.Score
	amplitudes  [amplitudeBins]int
	uncertified int
}

// study is one kind of signal, solved in many ways.
type study struct {
	model    spiketrain.Model
	trials   int
	outcomes []outcome
}

func oneTemplateStudy(ctx context.Context, s *Sheet) (*study, error) {
	return Shared(s, "cbp, one template", func() (*study, error) {
		f, err := paperTemplate()
		if err != nil {
			return nil, err
		}
		return runStudy(ctx, s, spiketrain.Model{Templates: []*cbp.Template{f}, Samples: 500, Rate: 0.02},
			[]float64{0.5, 1, 2, 3, 4, 6, 8}, byBP, byTaylor, byPolar, byAutomatic, byPeaks)
	})
}

func runStudy(ctx context.Context, s *Sheet, model spiketrain.Model, spacings []float64, recoveries ...recovery) (*study, error) {
	var settings []setting
	for _, snr := range snrs {
		for _, r := range recoveries {
			switch r {
			case byAutomatic:
				settings = append(settings, setting{recovery: r, snr: snr})
			case byPeaks:
				for _, threshold := range []float64{0.2, 0.3, 0.4, 0.5, 0.6, 0.7} {
					settings = append(settings, setting{r, snr, 0, threshold})
				}
			default:
				for _, delta := range spacings {
					for _, level := range []float64{1, 2, 3, 4, 5, 7, 10} {
						settings = append(settings, setting{r, snr, delta, level})
					}
				}
			}
		}
	}
	st := &study{model: model, trials: s.Trials(usualTrials)}
	var err error
	st.outcomes, err = Parallel(ctx, s, len(settings), func(i int) (outcome, error) { return st.try(ctx, settings[i]) })
	return st, err
}

// draw returns a trial's signal. Every setting sees the same events, and the same noise but for its size.
func (st *study) draw(snr float64, trial int) (signal []float64, truth []cbp.Event) {
	model := st.model
	model.SNR = snr
	return model.Draw(rand.New(rand.NewPCG(uint64(trial), 2011)))
}

// solver returns the function that finds events with a setting.
func (st *study) solver(ctx context.Context, set setting) (func([]float64) (*cbp.Result, error), error) {
	if set.recovery == byPeaks {
		return func(signal []float64) (*cbp.Result, error) {
			events := slices.DeleteFunc(spiketrain.PickPeaks(signal, st.model.Templates[0]), func(e cbp.Event) bool { return e.Amplitude < set.level })
			return &cbp.Result{Events: events, Fit: st.model.Clean(events)}, nil
		}, nil
	}
	options := cbp.Options{Templates: st.model.Templates}
	if set.convex {
		model := st.model
		model.SNR = set.snr
		options.Settings = cbp.Settings{Raw: true, Method: set.method, Delta: set.delta, Noise: model.Noise(), Lambda: set.level / model.Noise()}
	}
	solver, err := cbp.NewSolver(options)
	return func(signal []float64) (*cbp.Result, error) { return solver.Solve(ctx, signal) }, err
}

func (st *study) try(ctx context.Context, set setting) (outcome, error) {
	o := outcome{setting: set}
	solve, err := st.solver(ctx, set)
	if err != nil {
		return o, err
	}
	var trueMisfit, trueSparsity float64
	for trial := range st.trials {
		signal, truth := st.draw(set.snr, trial)
		r, err := solve(signal)
		if err != nil {
			return o, err
		}
		o.misfit += math.Pow(floats.Distance(signal, r.Fit, 2), 2)
		trueMisfit += math.Pow(floats.Distance(signal, st.model.Clean(truth), 2), 2)
		o.sparsity += sparsity(r.Events)
		trueSparsity += sparsity(truth)
		events := counted(r.Events)
		o.Add(spiketrain.Match(truth, events))
		for _, e := range events {
			o.amplitudes[min(int(e.Amplitude/binWidth), amplitudeBins-1)]++
		}
		if r.Stop != cbp.Certified {
			o.uncertified++
		}
	}
	o.misfit /= trueMisfit
	o.sparsity /= trueSparsity
	return o, nil
}

func counted(events []cbp.Event) []cbp.Event {
	return slices.DeleteFunc(events, func(e cbp.Event) bool { return e.Amplitude < leastAmplitude })
}

func sparsity(events []cbp.Event) (sum float64) {
	for _, e := range events {
		sum += math.Pow(e.Amplitude, 0.1)
	}
	return sum
}

func (st *study) of(r recovery, snr float64) []outcome {
	return slices.DeleteFunc(slices.Clone(st.outcomes), func(o outcome) bool { return o.recovery != r || o.snr != snr })
}

// distance is how far the outcome is from the truth, in the plane of misfit and sparsity.
func (o outcome) distance() float64 { return math.Hypot(o.misfit-1, o.sparsity-1) }

// best returns the setting nearest the truth, as the paper chooses it, or for peak picking the one with the fewest errors.
func (st *study) best(r recovery, snr float64) outcome {
	outcomes := st.of(r, snr)
	costs := make([]float64, len(outcomes))
	for i, o := range outcomes {
		if costs[i] = o.distance(); r == byPeaks {
			costs[i] = o.Errors()
		}
	}
	return outcomes[floats.MinIdx(costs)]
}
