package measure

import (
	"maps"
	"slices"

	"github.com/orientpipe/orientpipe/raster"
)

// Tally gathers the votes of a page, or of one band of it, by region. It is not safe for concurrent
// use: give each band its own, and Merge them in band order into one for the page. The result then
// has the same bits however the bands were scheduled.
type Tally struct {
	options   Options
	probeStep int
	regions   map[float32]*region
	// The first region to turn up votes straight into the table. The others wait for Flush,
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

// NewTally returns an empty tally.
func NewTally(options Options) *Tally {
	return &Tally{options: options, probeStep: options.probeStep(), regions: map[float32]*region{}}
}

// Add counts a run. Runs may come in any fixed order, and are not kept. labels gives each pixel's
// region, with 0 or NaN for pixels in none. If it is nil, all pixels belong to the region 0.
func (t *Tally) Add(run raster.Run, labels []float32) {
	if labels == nil {
		t.addStretch(0, run, 0, len(run.Orientation))
		return
	}
	labels = labels[:len(run.Orientation)]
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

func (t *Tally) addStretch(label float32, run raster.Run, from, to int) {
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
		t.cast(r, first)
	} else {
		r.firsts.extend(first)
	}
}

func (t *Tally) region(label float32) *region {
	r := t.regions[label]
	if r == nil {
		r = new(region)
		t.regions[label] = r
	}
	return r
}

// cast puts first orientations into the table, with the second ones that are waiting.
func (t *Tally) cast(r *region, firsts estimates) {
	valid, coherence := t.table.add(firsts, t.options.Vote)
	r.valid += valid
	r.coherence += coherence
	t.table.add(r.seconds, t.options.Vote)
	r.seconds.clear()
}

// Flush finishes the counting and frees the scratch space. Merge and Summaries do it when needed;
// call it at the end of a band to keep that work on the band's goroutine.
func (t *Tally) Flush() {
	if t.table == nil {
		return
	}
	t.owner.entries = mergeEntries(t.owner.entries, t.table.drain())
	for _, r := range t.regions {
		if r.firsts.angle != nil {
			t.cast(r, r.firsts)
			r.firsts, r.seconds = estimates{}, estimates{}
			r.entries = mergeEntries(r.entries, t.table.drain())
		}
	}
	tables.Put(t.table)
	t.table, t.owner = nil, nil
}

// Merge moves here the votes of a band, which has the same options.
func (t *Tally) Merge(band *Tally) {
	band.Flush()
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

// Summaries returns the statistics of each region, in order of label. There is always at least one:
// if no pixel was in any region, it has label 0 and says so.
func (t *Tally) Summaries() []Summary {
	t.Flush()
	if len(t.regions) == 0 {
		return []Summary{emptySummary(0, 0, "the mask selects no pixel")}
	}
	summaries := make([]Summary, 0, len(t.regions))
	for _, label := range slices.Sorted(maps.Keys(t.regions)) {
		summaries = append(summaries, t.regions[label].summarize(label, t.options))
	}
	return summaries
}
