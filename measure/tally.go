package measure

import (
	"image"
	"maps"
	"slices"

	"github.com/orientpipe/orientpipe/raster"
)

// tally gathers the votes of a page, or of one band of it, by region.
type tally struct {
	setup Setup
	area  image.Rectangle
	// mapVotes says that the map's pixels vote, and added that runs have come since the last Finish.
	mapVotes, added bool
	probeStep       int
	regions         map[float32]*region
	scratch         packArgs
}

// region is all that is kept about one label.
type region struct {
	pixels    int64
	coherence coherenceSum
	uniform   uniformVotes
	strength  strengthVotes
}

// mapVotes reports whether the statistics take their votes from the map, and not from the picture.
func (s Setup) mapVotes() bool { return s.Vote == Uniform || !s.hasNodes() }

func newTally(setup Setup, area image.Rectangle) Accumulator {
	return &tally{setup: setup, area: area, mapVotes: setup.mapVotes(), probeStep: setup.probeStep(), regions: map[float32]*region{}}
}

func (t *tally) Needs() image.Rectangle { return t.area }

// Add gives each pixel to the region of its label, and none to 0 or NaN. Without labels, all belong to the region 0.
func (t *tally) Add(run raster.Run) {
	if run = run.Within(t.area); run.Len() == 0 {
		return
	}
	t.added = true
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
	first := estimates{angle: run.Orientation[from:to], coherence: run.Coherence[from:to]}
	r.coherence.add(first, &t.scratch)
	if !t.mapVotes {
		return
	}
	r.uniform.add(first, run.X+from, run.Y, t.probeStep)
	if run.Second != nil {
		r.uniform.add(estimates{angle: run.Second[from:to], coherence: run.SecondCoherence[from:to]}, run.X+from, run.Y, t.probeStep)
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

func (t *tally) Finish() error {
	if !t.added {
		return nil
	}
	t.added, t.scratch = false, packArgs{}
	for _, r := range t.regions {
		r.uniform.count()
		r.uniform.waiting = nil
	}
	if !t.setup.hasNodes() {
		return nil
	}
	return gather(t.setup, t.area.Intersect(t.setup.Bounds), func(label float32) *strengthVotes { return &t.region(label).strength })
}

func (t *tally) Merge(other Accumulator) {
	band := other.(*tally)
	for label, from := range band.regions {
		r := t.regions[label]
		if r == nil {
			t.regions[label] = from
			continue
		}
		r.pixels += from.pixels
		r.coherence = coherenceSum{r.coherence.valid + from.coherence.valid, r.coherence.sum + from.coherence.sum}
		r.uniform.merge(&from.uniform)
		r.strength.merge(&from.strength)
	}
	clear(band.regions)
}

// Records has one of label 0, which says so, if no pixel was in any region.
func (t *tally) Records() []any {
	summaries := make([]any, 0, len(t.regions))
	for _, label := range slices.Sorted(maps.Keys(t.regions)) {
		if r := t.regions[label]; r.pixels > 0 { // a node at the bounds can reach a label beyond them
			s := r.summarize(label, t.setup)
			s.explain(t.setup.LeftOut)
			summaries = append(summaries, s)
		}
	}
	if len(summaries) == 0 {
		return []any{emptySummary(0, 0, "the mask selects no pixel")}
	}
	return summaries
}
