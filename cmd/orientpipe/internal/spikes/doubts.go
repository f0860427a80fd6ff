package spikes

import (
	"fmt"
	"math"

	"github.com/orientpipe/orientpipe/cbp"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
)

// doubts gathers what a user should know about a file's fits.
type doubts struct {
	all             cbp.Doubts
	bridged         int
	glitches, waves sightings
}

// sightings counts places, and remembers the first.
type sightings struct {
	count int
	first string
}

func (s *sightings) add(line int, positions []float64) {
	if s.count == 0 && len(positions) > 0 {
		s.first = fmt.Sprintf("first at position %.0f of line %d", positions[0], line)
	}
	s.count += len(positions)
}

func (d *doubts) add(p solvedPart) {
	d.all, d.bridged = d.all|p.Doubts, d.bridged+p.bridged
	d.glitches.add(p.Index, p.Glitches)
	d.waves.add(p.Index, p.Waves)
}

func (d *doubts) tell(task *batch.Task, t *tally, signed bool) {
	if d.bridged > 0 {
		t.warn(task, "no-data values were replaced by a straight line between their neighbours, at %d of the samples", d.bridged)
	}
	if d.glitches.count > 0 {
		t.warn(task, "glitches were left out at %d of the samples, %s", d.glitches.count, d.glitches.first)
	}
	if d.waves.count > 0 {
		advice := "each has at most one event"
		if t.Templates == "" {
			advice += "; --template learn may find their shape"
		}
		if !signed {
			advice += "; one that points the other way needs --signed"
		}
		t.warn(task, "waves unlike any template: %d, %s (%s)", d.waves.count, d.waves.first, advice)
	}
	if d.all&cbp.Dense != 0 {
		t.warn(task, "not to be trusted: the events are nearly as dense as the grid, and may be fitting noise")
	}
	if d.all&cbp.Piled != 0 {
		t.warn(task, "the events pile up, as in bursts or under a template of the wrong shape, so their number is uncertain")
	}
	if d.all&cbp.BaselineOutside != 0 {
		t.warn(task, "not to be trusted: the baseline lies outside the data, so the heights may be too large")
	}
	if stretch := median(t.stretches); math.Abs(math.Log(stretch)) > 0.1 {
		t.warn(task, "the events are %.2f times as wide as the template, which was stretched to fit", stretch)
	}
}
