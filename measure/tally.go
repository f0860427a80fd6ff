package measure

import (
	"cmp"
	"context"
	"image"
	"math"
	"slices"

	"github.com/orientpipe/orientpipe/internal/buffer"
	"github.com/orientpipe/orientpipe/internal/schedule"
	"github.com/orientpipe/orientpipe/raster"
)

// tally gathers the votes of a page, or of one band of it, by region.
type tally struct {
	setup Setup
	area  image.Rectangle
	// mapVotes says that the map's pixels vote, and added that runs have come since the last Finish.
	mapVotes, added bool
	probeStep       int
	// regions has them by their labels' bits, which are quicker to look up.
	regions map[uint32]*region
	// coherences has the latest run's, packed.
	coherences packArgs
	// layers has the rows about the latest run of each of the setup's, and err is the first from reading them.
	layers []raster.Window
	err    error
	// reference and turned serve the map's relative votes.
	reference *ReferenceGrid
	turned    []float32
}

// region is all that is kept about one label.
type region struct {
	pixels    int64
	coherence coherenceSum
	moments   moments
	votes
	// relative is nil without a reference.
	relative *votes
}

// votes are a region's, of both kinds.
type votes struct {
	uniform  uniformVotes
	strength strengthVotes
}

func (v *votes) merge(from *votes) {
	v.uniform.merge(&from.uniform)
	v.strength.merge(&from.strength)
}

// poll returns those that count.
func (v *votes) poll(setup Setup) (p poll, anisotropy float64) {
	if p, anisotropy = v.strength.poll(setup); setup.mapVotes() {
		p = v.uniform.poll(setup)
	}
	return p, anisotropy
}

// mapVotes reports whether the statistics take their votes from the map, and not from the picture.
func (s Setup) mapVotes() bool { return s.Vote == Uniform || !s.hasNodes() }

func newTally(setup Setup, area image.Rectangle) Accumulator {
	return &tally{setup: setup, area: area, mapVotes: setup.mapVotes(), probeStep: setup.probeStep(), regions: map[uint32]*region{}}
}

func (t *tally) Needs() image.Rectangle { return t.area }

// Add gives each pixel to the region of its label, and none to 0 or NaN. Without labels, all belong to the region 0.
func (t *tally) Add(run raster.Run) {
	if run = run.Within(t.area); run.Len() == 0 {
		return
	}
	t.added = true
	t.coherences.pack(run.Orientation, run.Coherence)
	switch {
	case len(t.setup.Layers) > 0:
		t.addLayers(run)
	case run.Labels != nil:
		t.addLabelled(run, run.Labels)
	default:
		t.addStretch(0, &run, 0, len(run.Orientation))
	}
}

func (t *tally) addLayers(run raster.Run) {
	const rowsPerRead = 16
	if t.layers == nil {
		t.layers = make([]raster.Window, len(t.setup.Layers))
	}
	for i, layer := range t.setup.Layers {
		window := &t.layers[i]
		if row := image.Rect(run.X, run.Y, run.X+run.Len(), run.Y+1); !row.In(window.Rect) {
			row.Max.Y = run.Y + rowsPerRead
			t.err = cmp.Or(t.err, window.Load(layer, row))
		}
		if t.err == nil {
			t.addLabelled(run, window.From(run.X, run.Y)[:run.Len()])
		}
	}
}

func (t *tally) addLabelled(run raster.Run, labels []float32) {
	for from := 0; from < len(labels); {
		label, to := labels[from], from+1
		for to < len(labels) && math.Float32bits(labels[to]) == math.Float32bits(label) {
			to++
		}
		if label > 0 || label < 0 {
			t.addStretch(label, &run, from, to)
		}
		from = to
	}
}

func (t *tally) addStretch(label float32, run *raster.Run, from, to int) {
	r := t.region(label)
	r.pixels += int64(to - from)
	r.coherence.add(t.coherences.packed[from:to])
	r.moments.add(float64(run.X+from), float64(run.Y), float64(to-from))
	if !t.mapVotes {
		return
	}
	t.addMapVotes(r, estimates{angle: run.Orientation[from:to], coherence: run.Coherence[from:to]}, run.X+from, run.Y)
	if run.Second != nil {
		t.addMapVotes(r, estimates{angle: run.Second[from:to], coherence: run.SecondCoherence[from:to]}, run.X+from, run.Y)
	}
}

func (t *tally) addMapVotes(r *region, b estimates, x, y int) {
	if r.uniform.add(b, x, y, t.probeStep); r.relative == nil {
		return
	}
	if t.reference == nil {
		t.reference = new(ReferenceGrid)
		t.reference.Load(t.setup.Reference, t.area)
	}
	t.reference.Subtract(buffer.Resize(&t.turned, len(b.angle)), b.angle, x, y)
	r.relative.uniform.add(estimates{angle: t.turned, coherence: b.coherence}, x, y, t.probeStep)
}

func (t *tally) region(label float32) *region {
	r := t.regions[math.Float32bits(label)]
	if r == nil {
		if r = new(region); t.setup.Reference != nil {
			r.relative = new(votes)
		}
		t.regions[math.Float32bits(label)] = r
	}
	return r
}

func (t *tally) Finish() error {
	if !t.added || t.err != nil {
		return t.err
	}
	t.added, t.coherences, t.layers, t.reference = false, packArgs{}, nil, nil
	for _, r := range t.regions {
		if r.uniform.finish(); r.relative != nil {
			r.relative.uniform.finish()
		}
	}
	if !t.setup.hasNodes() {
		return nil
	}
	area := t.area.Intersect(t.setup.Bounds)
	for _, mask := range t.setup.Masks() {
		plain := t.setup
		plain.Mask, plain.Reference = mask, nil
		err := gather(plain, area, func(label float32) *strengthVotes { return &t.region(label).strength })
		if plain.Reference = t.setup.Reference; err == nil && plain.Reference != nil && !t.mapVotes {
			err = gather(plain, area, func(label float32) *strengthVotes { return &t.region(label).relative.strength })
		}
		if err != nil {
			return err
		}
	}
	return nil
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
		r.moments = r.moments.plus(from.moments)
		if r.merge(&from.votes); r.relative != nil {
			r.relative.merge(from.relative)
		}
	}
	clear(band.regions)
}

// Records has one of label 0, which says so, if no pixel was in any region.
func (t *tally) Records() []any {
	var labels []float32
	for bits, r := range t.regions {
		if r.pixels > 0 { // a node at the bounds can reach a label beyond them
			labels = append(labels, math.Float32frombits(bits))
		}
	}
	slices.Sort(labels)
	if len(labels) == 0 {
		return []any{Unmeasured(0, "the mask selects no pixel")}
	}
	const perPart = 64
	summaries := make([]any, len(labels))
	parts := schedule.Parts{Count: (len(labels) + perPart - 1) / perPart}
	err := schedule.Each(context.Background(), new(schedule.Pool), parts, func(_ context.Context, part int) error {
		for i := part * perPart; i < min(len(labels), (part+1)*perPart); i++ {
			s := t.region(labels[i]).summarize(labels[i], t.setup)
			s.explain(t.setup.LeftOut)
			summaries[i] = s
		}
		return nil
	})
	if err != nil { // only a panic on another goroutine can cause it
		panic(err)
	}
	return summaries
}
