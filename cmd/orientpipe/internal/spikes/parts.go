package spikes

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/orientpipe/orientpipe/cbp"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/signals"
	"github.com/orientpipe/orientpipe/internal/nodata"
	"github.com/orientpipe/orientpipe/internal/schedule"
)

// bytesPerSample is about what solving a part takes.
const bytesPerSample = 200

// solvedPart is a part of a signal with its result. Its samples are [First, End).
type solvedPart struct {
	scanline
	cbp.Part
	// bridged counts the no-data markers among them.
	bridged int
}

// share is a worker's task: one part of a long signal, or the signals [signal, end) if they are short.
type share struct {
	signal, end int
	part        cbp.Part
}

// shareOut also returns the most samples that a task reads, and how many there are in all.
func shareOut(solver *cbp.Solver, set *signals.Set) (shares []share, most, total int) {
	open := 0 // samples of the last share, if it takes more signals
	for k := range set.Count {
		n := set.Len(k)
		if total += n; open > 0 && open+n <= samplesPerTask {
			shares[len(shares)-1].end, open = k+1, open+n
			continue
		}
		for _, p := range solver.Parts(n) {
			shares, most = append(shares, share{k, k + 1, p}), max(most, p.To-p.From)
		}
		open = n
	}
	return shares, max(most, samplesPerTask), total
}

// workerSolver is a worker's solver, which it keeps while the options stay the same.
type workerSolver struct {
	*cbp.Solver
	options cbp.Options
}

func (w *workerSolver) prepare(o cbp.Options) (err error) {
	if had := w.options; w.Solver == nil || had.Settings != o.Settings || had.Signed != o.Signed || !slices.Equal(had.Templates, o.Templates) {
		w.options = o
		w.Solver, err = cbp.NewSolver(o)
	}
	return err
}

func (w *workerSolver) solve(ctx context.Context, set *signals.Set, signal int, part cbp.Part) (p solvedPart, err error) {
	y, err := set.Read(signal, part.From, part.To)
	if err != nil {
		return p, err
	}
	first, end := part.First-part.From, part.End-part.From
	p = solvedPart{scanline{Index: signal, Samples: y[first:end]}, part, bridgeMarkers(y, first, end)}
	if p.Result, err = w.SolvePart(ctx, part, y); err != nil && set.Count > 1 {
		err = fmt.Errorf("signal %d of %d, counting from 0: %w", signal, set.Count, err)
	}
	return p, err
}

// solveSignals finds the events of each part of each signal on the pool's workers, and hands them to write in order.
func solveSignals(ctx context.Context, task *batch.Task, set *signals.Set, o cbp.Options, write func(solvedPart) error) error {
	planner, err := cbp.NewSolver(o)
	if err != nil {
		return err
	}
	shares, most, total := shareOut(planner, set)
	done := 0
	parts := schedule.Parts{Count: len(shares), Bytes: bytesPerSample * int64(most)}
	return schedule.Ordered(ctx, task.Pool, parts, func(ctx context.Context, i int) (solved []solvedPart, err error) {
		err = schedule.WithScratch(task.Pool, func(mine *workerSolver) error {
			s, err := shares[i], mine.prepare(o)
			for k := s.signal; k < s.end && err == nil; k++ {
				if k > s.signal {
					s.part = mine.Parts(set.Len(k))[0]
				}
				var p solvedPart
				p, err = mine.solve(ctx, set, k, s.part)
				solved = append(solved, p)
			}
			return err
		})
		return solved, err
	}, func(_ int, solved []solvedPart) error {
		for _, p := range solved {
			if err := write(p); err != nil {
				return err
			}
			done += len(p.Samples)
		}
		task.Progress(float64(done) / float64(total))
		return nil
	})
}

// bridgeMarkers interpolates across no-data markers, and returns how many lay in [first, end).
func bridgeMarkers(samples []float64, first, end int) (count int) {
	if !slices.ContainsFunc(samples, func(v float64) bool { return math.Abs(v) >= nodata.Least }) {
		return 0
	}
	var markers nodata.Survey
	for _, v := range samples {
		markers.Add(v)
	}
	limit, before := markers.Limit(), -1
	for after := 0; after <= len(samples); after++ {
		if after < len(samples) && math.Abs(samples[after]) >= limit && !math.IsInf(samples[after], 0) {
			continue
		}
		// At either end, the one neighbour serves for both.
		left, right := before, after
		if left < 0 {
			left = right
		} else if right == len(samples) {
			right = left
		}
		for i := before + 1; i < after; i++ {
			if i >= first && i < end {
				count++
			}
			samples[i] = samples[left] + (samples[right]-samples[left])*float64(i-before)/float64(after-before)
		}
		before = after
	}
	return count
}
