package measure

import (
	"image"
	"maps"
	"slices"

	"github.com/orientpipe/orientpipe/raster"
)

// tally gathers the votes of a page, or of one band of it, by region.
type tally struct {
	setup     Setup
	area      image.Rectangle
	probeStep int
	regions   map[float32]*region
	// The first region to turn up votes straight into the table. The others wait for Finish,
	// so that a band needs one table however many labels it has.
	table *table
	owner *region
}

// region is all that is kept about one label.
type region struct {
	pixels, valid int64
	coherence     int64 // in fixed point
	entries       []entry
	probes        probes
	// firsts and seconds are orientations that wait for the table.
	firsts, seconds estimates
}

func newTally(setup Setup, area image.Rectangle) Accumulator {
	return &tally{setup: setup, area: area, probeStep: setup.probeStep(), regions: map[float32]*region{}}
}

func (t *tally) Needs() image.Rectangle { return t.area }

// Add gives each pixel to the region of its label, and none to 0 or NaN. Without labels, all belong to the region 0.
func (t *tally) Add(run raster.Run) {
	if run = run.Within(t.area); run.Len() == 0 {
		return
	}
	labels := run.Labels
	if labels == nil {
		t.addStretch(0, run, 0, len(run.Orientation))
		return
	}
	for from := 0; from < len(labels); {
		label, to := labels[from], from+1
		for to < len(labels) && labels[to] == label {
			to++
		}
		if label > 0 || label < 0 {
			t.addStretch(label, run, from, to)
		}
		from = to
	}
}

func (t *tally) addStretch(label float32, run raster.Run, from, to int) {
	r := t.region(label)
	r.pixels += int64(to - from)
	if t.table == nil {
		t.table, t.owner = tables.Get().(*table), r
	}
	first := estimates{run.Orientation[from:to], run.Coherence[from:to], run.Evidence[from:to]}
	r.probes.collect(first, run.X+from, run.Y, t.probeStep)
	if run.Second != nil {
		second := estimates{run.Second[from:to], run.SecondCoherence[from:to], first.evidence}
		r.probes.collect(second, run.X+from, run.Y, t.probeStep)
		r.seconds.extendSparse(second)
	}
	if r == t.owner {
		t.count(r, first)
	} else {
		r.firsts.extend(first)
	}
}

func (t *tally) region(label float32) *region {
	r := t.regions[label]
	if r == nil {
		r = new(region)
		t.regions[label] = r
	}
	return r
}

// count puts first orientations into the table, with the second ones that are waiting.
func (t *tally) count(r *region, firsts estimates) {
	valid, coherence := t.table.add(firsts, t.setup.Vote)
	r.valid += valid
	r.coherence += coherence
	t.table.add(r.seconds, t.setup.Vote)
	r.seconds.clear()
}

func (t *tally) Finish() {
	if t.table == nil {
		return
	}
	t.owner.entries = mergeEntries(t.owner.entries, t.table.drain())
	for _, r := range t.regions {
		if r.firsts.angle != nil {
			t.count(r, r.firsts)
			r.firsts, r.seconds = estimates{}, estimates{}
			r.entries = mergeEntries(r.entries, t.table.drain())
		}
	}
	tables.Put(t.table)
	t.table, t.owner = nil, nil
}

func (t *tally) Merge(other Accumulator) {
	band := other.(*tally)
	band.Finish()
	for label, from := range band.regions {
		r := t.region(label)
		r.pixels += from.pixels
		r.valid += from.valid
		r.coherence += from.coherence
		r.entries = mergeEntries(r.entries, from.entries)
		r.probes.merge(from.probes)
	}
	clear(band.regions)
}

// Records has one of label 0, which says so, if no pixel was in any region.
func (t *tally) Records() []any {
	t.Finish()
	if len(t.regions) == 0 {
		return []any{emptySummary(0, 0, "the mask selects no pixel")}
	}
	summaries := make([]any, 0, len(t.regions))
	for _, label := range slices.Sorted(maps.Keys(t.regions)) {
		summaries = append(summaries, t.regions[label].summarize(label, t.setup))
	}
	return summaries
}
