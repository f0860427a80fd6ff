package spikes

import (
	"context"
	"errors"
	"math"
	"os"
	"slices"
	"strconv"

	"github.com/orientpipe/orientpipe/cbp"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/signals"
	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/internal/nodata"
)

// bytesPerFileByte is roughly the memory that reading and solving take.
const bytesPerFileByte = 32

func processSignals(ctx context.Context, task *batch.Task, options cbp.Options) (any, error) {
	if !signals.IsSignal(task.Path) && imageio.IsImage(task.Path) {
		return nil, errors.New("this is an image, and --template is for signals: leave it out to find edges")
	}
	info, err := os.Stat(task.Path)
	if err != nil {
		return nil, err
	}
	release, err := task.Pool.Reserve(ctx, bytesPerFileByte*info.Size())
	if err != nil {
		return nil, err
	}
	defer release()
	set, err := signals.Read(task.Path)
	if err != nil {
		return nil, err
	}
	out, err := task.Create(eventsSuffix)
	if err != nil {
		return nil, err
	}
	header := slices.Concat(eventColumns, []string{"height", "signal"})
	if set.Clock != nil {
		header = append(header, "time", "time_se")
	}
	table := batch.NewCSV(out, header...)
	var samples [][]float64
	bridged := 0
	for _, s := range set.Signals {
		bridged += bridgeMarkers(s.Samples)
		samples = append(samples, s.Samples)
	}
	var t tally
	plot := fitPlot{clock: set.Clock, height: func(e cbp.Event) float64 { return e.Amplitude * options.Templates[e.Template].Peak() }}
	for k := range options.Templates {
		plot.kinds = append(plot.kinds, "template "+strconv.Itoa(k))
	}
	err = solveSignals(ctx, task.Pool, samples, options, func(line scanline) error {
		name := set.Signals[line.Index].Name
		for _, e := range line.Events {
			startEvent(table, line.Index, e, strconv.Itoa(e.Template)).Float(plot.height(e), 7).Text(name)
			if set.Clock != nil {
				table.Float(set.Clock.Time(e.Position), 15).Float(e.PositionError*math.Abs(set.Clock.Step), 3)
			}
			table.End()
		}
		t.add(line)
		plot.add(line, name)
		task.Progress(float64(line.Index+1) / float64(len(samples)))
		return nil
	})
	if err := errors.Join(err, table.Flush()); err != nil {
		return nil, err
	}
	t.messages = set.Notes
	if bridged > 0 {
		t.warn(task, "no-data values were replaced by a straight line between their neighbours, at %d of the samples", bridged)
	}
	if misfit := t.misfit(); misfit > 1.25+5/math.Sqrt(t.samples) && !options.Raw {
		advice := "the baseline may drift, or the template may not suit the events"
		if !options.Signed {
			advice += ", or they may need --signed"
		}
		t.warn(task, "the residual is %.3g times the noise: %s", misfit, advice)
	}
	if task.Report() {
		if err := plot.save(task, fitSuffix, &t.result); err != nil {
			return nil, err
		}
	}
	return t.finish(task), nil
}

// bridgeMarkers interpolates across no-data markers, and returns how many there were.
func bridgeMarkers(samples []float64) (count int) {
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
		for i := before + 1; i < after; i, count = i+1, count+1 {
			samples[i] = samples[left] + (samples[right]-samples[left])*float64(i-before)/float64(after-before)
		}
		before = after
	}
	return count
}
