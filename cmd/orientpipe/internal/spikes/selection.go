package spikes

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/orientpipe/orientpipe/cbp"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
)

// reason says why an event is set apart as weak. It is empty for the others.
type reason string

const (
	background reason = "background"
	tooLow     reason = "min-height"
	tooClose   reason = "min-gap"
)

// judged is an event with its height and its fate.
type judged struct {
	cbp.Event
	height float64
	reason reason
}

// selection is --min-height and --min-gap.
type selection struct {
	// minHeight, if given, replaces the automatic choice of weak events.
	minHeight *float64
	minGap    float64
}

// apply gives reasons to events, which are in order. Those that look like background have that one already.
func (s selection) apply(events []judged) {
	var bySize []int
	for i := range events {
		e := &events[i]
		if s.minHeight != nil {
			if e.reason = ""; math.Abs(e.height) < *s.minHeight {
				e.reason = tooLow
			}
		}
		if e.reason == "" && s.minGap > 0 {
			bySize = append(bySize, i)
		}
	}
	slices.SortStableFunc(bySize, func(a, b int) int { return cmp.Compare(math.Abs(events[b].height), math.Abs(events[a].height)) })
	for _, i := range bySize {
		for _, step := range [2]int{-1, 1} {
			for k := i + step; events[i].reason == "" && k >= 0 && k < len(events) && math.Abs(events[k].Position-events[i].Position) < s.minGap; k += step {
				events[k].reason = cmp.Or(events[k].reason, tooClose)
			}
		}
	}
}

// eventTables are an input's table of events, and that of its weak ones, which exists only if there are or were any.
type eventTables struct {
	task         *batch.Task
	header       []string
	files        []*batch.File
	events, weak *batch.CSV
}

func newEventTables(task *batch.Task, moreColumns ...string) (*eventTables, error) {
	t := &eventTables{task: task, header: append([]string{"line", "position", "amplitude", "template", "position_se", "amplitude_se"}, moreColumns...)}
	var err error
	if t.events, err = t.create(eventsSuffix); err == nil && task.Had(weakSuffix) {
		t.weak, err = t.create(weakSuffix, "reason")
	}
	return t, err
}

func (t *eventTables) create(suffix string, moreColumns ...string) (*batch.CSV, error) {
	out, err := t.task.Create(suffix)
	if err != nil {
		return nil, err
	}
	t.files = append(t.files, out)
	return batch.NewCSV(out, slices.Concat(t.header, moreColumns)...), nil
}

// write adds an event's row, whose own columns are filled by more.
func (t *eventTables) write(line int, e judged, template string, more func(*batch.CSV)) (err error) {
	table := t.events
	if e.reason != "" {
		if t.weak == nil {
			if t.weak, err = t.create(weakSuffix, "reason"); err != nil {
				return err
			}
		}
		table = t.weak
	}
	more(table.Int(line).Fixed(e.Position, 5).Float(e.Amplitude, 7).Text(template).Float(e.PositionError, 3).Float(e.AmplitudeError, 3))
	if e.reason != "" {
		table.Text(string(e.reason))
	}
	table.End()
	return nil
}

func (t *eventTables) flush() error {
	if t.weak == nil {
		return t.events.Flush()
	}
	return errors.Join(t.events.Flush(), t.weak.Flush())
}
