package spikes

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/orientpipe/orientpipe/cbp"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/signals"
	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/internal/number"
)

// heldEvents is how many of a signal's events wait for the background to be known. It is then judged on those so far.
const heldEvents = 50000

// signalJob is the settings for signals, checked and parsed.
type signalJob struct {
	options cbp.Options
	// learnt stands for the options' templates, if there are none.
	learnt       templateSpec
	selection    selection
	saveBaseline bool
}

// signalTask is the work on one file of signals.
type signalTask struct {
	signalJob
	task     *batch.Task
	set      *signals.Set
	tables   *eventTables
	baseline *batch.CSV
	tally    tally
	doubts   doubts
	plot     fitPlot

	// These are about the signal in hand.
	before     *cbp.Result
	background cbp.Background
	held       []heldEvent
}

type heldEvent struct {
	cbp.Event
	stretch float64
}

func (j signalJob) process(ctx context.Context, task *batch.Task) (any, error) {
	if !signals.IsSignal(task.Path) && imageio.IsImage(task.Path) {
		return nil, errors.New("this is an image, and --template is for signals: leave it out to find edges")
	}
	memory := signals.Memory(task.Path)
	if len(j.options.Templates) == 0 {
		memory += learningBytes
	}
	release, err := task.Pool.Reserve(ctx, memory)
	if err != nil {
		return nil, err
	}
	defer release()
	set, err := signals.Open(task.Path)
	if err != nil {
		return nil, err
	}
	defer set.Close()
	t := &signalTask{signalJob: j, task: task, set: set, plot: fitPlot{clock: set.Clock}}
	t.tally.messages = set.Notes
	if err := t.createTables(); err != nil {
		return nil, err
	}
	if len(j.options.Templates) == 0 {
		var again []string
		if t.options.Templates, again, err = j.learnt.learn(ctx, task, set, j.options.Signed); errors.Is(err, cbp.ErrNoPeaks) {
			return nil, errors.New(err.Error() + ": give the waveform, as in --template gauss:s=2")
		} else if err != nil {
			return nil, err
		}
		t.tally.Templates = strings.Join(again, " ")
	}
	for k := range t.options.Templates {
		t.plot.kinds = append(t.plot.kinds, "template "+strconv.Itoa(k))
	}
	err = errors.Join(solveSignals(ctx, task, set, t.options, t.add), t.tables.flush())
	if t.baseline != nil {
		err = errors.Join(err, t.baseline.Flush())
	}
	if err == nil && task.Report() {
		err = t.plot.save(task, fitSuffix, &t.tally.result)
	}
	if err != nil {
		return nil, err
	}
	t.doubts.tell(task, &t.tally, j.options.Signed)
	return t.tally.finish(task), nil
}

func (t *signalTask) createTables() (err error) {
	events, baseline := []string{"height", "signal", "peak_position", "area", "unlike"}, []string{"line", "position", "sample", "baseline", "fit"}
	if t.set.Clock != nil {
		events, baseline = append(slices.Insert(events, 2, "time", "time_se"), "peak_time"), append(baseline, "time")
	}
	if t.tables, err = newEventTables(t.task, events...); err != nil || t.options.Raw || !t.saveBaseline && !t.task.Had(baselineSuffix) {
		return err
	}
	out, err := t.task.Create(baselineSuffix)
	if err == nil {
		t.baseline = batch.NewCSV(out, baseline...)
	}
	return err
}

// add takes the next part of a signal.
func (t *signalTask) add(p solvedPart) error {
	if p.First == 0 {
		t.before, t.background = &cbp.Result{}, cbp.Background{}
		t.tally.Lines++
	}
	p.Follow(t.before)
	t.before = &cbp.Result{Events: p.Events}
	t.background.Add(p.Result)
	for _, e := range p.Events {
		t.held = append(t.held, heldEvent{e, p.Stretch})
	}
	t.tally.add(p.scanline, p.First == 0)
	t.doubts.add(p)
	t.plot.addSamples(p.scanline, p.First, t.set.Name(p.Index))
	for i := 0; t.baseline != nil && i < len(p.Samples); i++ {
		t.baseline.Int(p.Index).Int(p.First+i).Float(p.Samples[i], -1).Float(p.Baseline[i], 9).Float(p.Fit[i], 9)
		if t.set.Clock != nil {
			t.baseline.Float(t.set.Clock.Time(float64(p.First+i)), 15)
		}
		t.baseline.End()
	}
	last := p.End == t.set.Len(p.Index)
	if !last && len(t.held) < heldEvents {
		return nil
	}
	slices.SortStableFunc(t.held, func(a, b heldEvent) int { return cmp.Compare(a.Position, b.Position) })
	count := len(t.held)
	if !last { // the rest may yet be too close to one in the next part
		for count--; count > len(t.held)/2 && t.held[count].Position-t.held[count-1].Position < t.selection.minGap; {
			count--
		}
	}
	err := t.write(p.Index, t.held[:count])
	t.held = slices.Delete(t.held, 0, count)
	return err
}

// write selects among a signal's events, and puts them in the tables.
func (t *signalTask) write(line int, held []heldEvent) error {
	events := make([]judged, len(held))
	for i, e := range held {
		events[i] = judged{Event: e.Event, height: e.Amplitude * t.options.Templates[e.Template].Peak()}
		if !t.options.Raw && t.background.Holds(e.Event) {
			events[i].reason = background
		}
	}
	t.selection.apply(events)
	t.tally.count(events)
	t.plot.addEvents(line, events)
	clock, step := t.set.Clock, 1.0
	if clock != nil {
		step = math.Abs(clock.Step)
	}
	for i, e := range events {
		f := t.options.Templates[e.Template]
		peak := e.Position + f.PeakTime()*held[i].stretch
		err := t.tables.write(line, e, strconv.Itoa(e.Template), func(row *batch.CSV) {
			if row.Float(e.height, 7).Text(t.set.Name(line)); clock != nil {
				row.Float(clock.Time(e.Position), 15).Float(e.PositionError*step, 3)
			}
			if row.Fixed(peak, 5).Float(e.Amplitude*f.Area()*held[i].stretch*step, 7).Text(number.YesNo(e.Unlike)); clock != nil {
				row.Float(clock.Time(peak), 15)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}
