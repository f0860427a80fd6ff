package cbp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/internal/buffer"
)

// minScore is the height, in standard errors, below which an edge or line is dropped.
const minScore = 4.5

// stepFit fits edges and lines to the pixels of a scanline, where the noise is white. The unknowns are
// the levels between edges, the heights of lines and the positions, so each touches only its neighbours.
type stepFit struct {
	blur     float64
	profiles [2]Template // of unit height
	pixels   column
	sigma    float64
	features []feature
	residual column

	memory   arena
	columns  []column
	unknowns []float64
	matrix   normalMatrix
}

type feature struct {
	// Event's amplitude is the fitted height, and sparse the one that the convex solution gave.
	Event
	sparse float64
	// The height is unknown plus less unknown minus, if there is one. The unknown shift is
	// the change in position times minus the height.
	plus, minus, shift int
}

func (f *stepFit) setBlur(blur float64) {
	f.blur = blur
	bump, reach := gaussShape(blur), max(4.5*blur, 2)
	step := func(t float64) (float64, float64) {
		density, _ := bump(t)
		return math.Erfc(-t/(blur*math.Sqrt2)) / 2, density / (blur * math.Sqrt2 * math.SqrtPi)
	}
	f.profiles = [2]Template{Edge: {shape: step}, Line: {shape: bump}}
	for i := range f.profiles {
		p := &f.profiles[i]
		p.lo, p.hi, p.scale = -reach, reach, 1
		p.tabulate()
	}
}

// run refines events, which are in order, and returns those that the pixels support.
// Shaded is the same pixels with the ramps that were taken out of them.
func (f *stepFit) run(pixels, shaded []float64, events []Event, sigma, least float64) []Event {
	f.pixels, f.sigma, f.features = column{values: pixels}, sigma, f.features[:0]
	for _, e := range events {
		f.features = append(f.features, feature{Event: e, sparse: e.Amplitude})
	}
	f.prune(false)
	f.move(5)
	for range 3 {
		before := len(f.features)
		f.join()
		f.prune(false)
		f.prune(true)
		if len(f.features) == before {
			break
		}
		f.move(3)
	}
	events = events[:0]
	for _, p := range f.features {
		events = append(events, Event{Position: p.Position, Amplitude: p.sparse, Template: p.Template})
	}
	f.dropSlopes(shaded, events, sigma, func(i int) { f.features[i].sparse = 0 })
	f.features = slices.DeleteFunc(f.features, func(p feature) bool { return p.sparse == 0 || max(math.Abs(p.sparse), math.Abs(p.Amplitude)) < least })
	return f.report(events)
}

// join makes one edge of two of the same sign where the pixels cannot tell the difference.
// To second order, the pair is one edge with a little more blur.
func (f *stepFit) join() {
	// This is the norm of an edge's derivative with respect to the variance of its blur.
	sensitivity := 1 / (4 * math.Sqrt(math.SqrtPi*f.blur*f.blur*f.blur))
	const shapeSlack = 0.5 // real edges vary in blur: this much more variance is still one edge
	kept := f.features[:0]
	for _, p := range f.features {
		if last := len(kept) - 1; last >= 0 && p.Template == Edge && alike(&kept[last].Event, &p.Event) && kept[last].sparse*p.sparse > 0 {
			q := &kept[last]
			height, distance := math.Abs(p.Amplitude+q.Amplitude), p.Position-q.Position
			variance := p.Amplitude * q.Amplitude * distance * distance / (height * height)
			if distance < 4*f.blur && (height*variance*sensitivity < minScore*f.sigma || variance < shapeSlack*f.blur*f.blur) {
				q.Event, q.sparse = merged(q.Event, p.Event), q.sparse+p.sparse
				continue
			}
		}
		kept = append(kept, p)
	}
	f.features = kept
}

// prune drops the features that fall short of minScore, each only when its neighbours are stronger.
// With positions free, it asks whether a faint feature only makes up for a misplaced strong one.
func (f *stepFit) prune(positions bool) {
	for {
		f.solve(positions)
		f.measure()
		score := func(i int) float64 {
			if i < 0 || i >= len(f.features) || positions && math.Abs(f.features[i].sparse) > f.tallestBeside(i, 2+3*f.blur)/4 {
				return math.Inf(1)
			}
			return f.score(i)
		}
		var weak []int
		for i := range f.features {
			if s := score(i); s < minScore && s <= score(i-1) && s < score(i+1) {
				weak = append(weak, i)
			}
		}
		if len(weak) == 0 {
			return
		}
		for _, i := range weak {
			f.passHeightOn(i)
		}
		for _, i := range weak {
			f.features[i].sparse = 0
		}
		f.features = slices.DeleteFunc(f.features, func(p feature) bool { return p.sparse == 0 })
	}
}

// score is a feature's height in standard errors. It is negative if the fit has turned its sign.
func (f *stepFit) score(i int) float64 {
	p := &f.features[i]
	// Real edges are never quite Gaussian, and the difference shows as a faint event beside a strong one.
	const shapeError = 0.025
	mismatch := shapeError * f.tallestBeside(i, 2+2*f.blur)
	return math.Copysign(1, p.sparse) * p.Amplitude / max(p.AmplitudeError, mismatch)
}

// tallestBeside returns the larger size of feature i's two neighbours, if they are within a distance.
func (f *stepFit) tallestBeside(i int, within float64) (size float64) {
	for _, k := range [2]int{i - 1, i + 1} {
		if k >= 0 && k < len(f.features) && math.Abs(f.features[k].Position-f.features[i].Position) < within {
			size = max(size, math.Abs(f.features[k].sparse))
		}
	}
	return size
}

// passHeightOn gives the sparse height of a feature that is dropped to a like one close by, of which it was a part.
func (f *stepFit) passHeightOn(i int) {
	p := &f.features[i]
	for _, k := range [2]int{i - 1, i + 1} {
		if k < 0 || k >= len(f.features) {
			continue
		}
		if neighbour := &f.features[k]; neighbour.Template == p.Template && neighbour.sparse*p.sparse > 0 && math.Abs(neighbour.Position-p.Position) < 2*f.blur {
			neighbour.sparse += p.sparse
			return
		}
	}
}

// move takes Gauss-Newton steps in the positions. They are short, so that features never cross.
func (f *stepFit) move(steps int) {
	for range steps {
		f.solve(true)
		previous, farthest := math.Inf(-1), 0.0
		for i := range f.features {
			p := &f.features[i]
			behind, ahead := p.Position-previous, math.Inf(1)
			if i+1 < len(f.features) {
				ahead = f.features[i+1].Position - p.Position
			}
			previous = p.Position
			if p.Amplitude*p.sparse <= 0 {
				continue
			}
			limit := min(1, 2*f.blur, behind/8, ahead/8)
			shift := min(max(-f.unknowns[p.shift]/p.Amplitude, -limit), limit)
			// Opposite edges that close in on each other grow without end, so they keep their distance.
			if shift < 0 && f.opposes(i, i-1) {
				shift = max(shift, -max(0, behind-max(1, f.blur))/2)
			} else if shift > 0 && f.opposes(i, i+1) {
				shift = min(shift, max(0, ahead-max(1, f.blur))/2)
			}
			p.Position, farthest = p.Position+shift, max(farthest, math.Abs(shift))
		}
		if farthest < 1e-4 {
			return
		}
	}
}

func (f *stepFit) opposes(i, k int) bool {
	return k >= 0 && k < len(f.features) && f.features[i].Template == f.features[k].Template && f.features[i].sparse*f.features[k].sparse < 0
}

// layOut makes the columns of the model. A level reaches only so far from a feature, so that shading
// farther away does not pull on it.
func (f *stepFit) layOut(positions bool) {
	f.memory.reset()
	n, reach := len(f.pixels.values), int(16*f.blur)+4
	f.columns = append(f.columns[:0], column{})
	level, rise := 0, column{} // the open level's column, and the step that began it
	// closeLevel ends the level with a step, and opens the next. A sharp step has no values.
	closeLevel := func(fall column) {
		values := f.memory.take(max(fall.end(), rise.end()) - rise.first)
		for i := copy(values, rise.values); i < len(values); i++ {
			values[i] = 1
		}
		f.columns[level] = column{rise.first, values}
		fall.addTo(f.columns[level], -1)
		level, rise = len(f.columns), fall
		f.columns = append(f.columns, column{})
	}
	covered := 0 // by the features so far
	for i := range f.features {
		p := &f.features[i]
		profile := &f.profiles[p.Template]
		first, end := profile.covers(p.Position, n)
		switch {
		case first-covered > 2*reach:
			closeLevel(column{first: covered + reach})
			closeLevel(column{first: first - reach})
		case first-rise.end() > 4*reach: // a long run of lines
			closeLevel(column{first: first})
		}
		value, slope := column{first, f.memory.take(end - first)}, column{first, f.memory.take(end - first)}
		profile.render(p.Position, first, value.values, slope.values)
		if positions {
			p.shift, f.columns = len(f.columns), append(f.columns, slope)
		}
		p.plus, p.minus, covered = len(f.columns), -1, end
		if p.Template == Edge {
			p.minus = level
			closeLevel(value)
		} else {
			f.columns = append(f.columns, value)
		}
	}
	if n-covered > reach {
		closeLevel(column{first: covered + reach})
	}
	closeLevel(column{first: n})
	f.columns = f.columns[:level]
}

// solve fits the heights, and if asked the shifts in position, by linear least squares.
func (f *stepFit) solve(positions bool) {
	f.layOut(positions)
	f.matrix.build(f.columns)
	if positions {
		for _, p := range f.features { // a prior that a feature is within about a blur of where it stands
			spread := p.sparse * max(1, f.blur)
			f.matrix.rows[p.shift][0] += f.sigma * f.sigma / (spread * spread)
		}
	}
	f.matrix.factor(0)
	buffer.Resize(&f.unknowns, len(f.columns))
	for i, c := range f.columns {
		f.unknowns[i] = c.dot(f.pixels)
	}
	f.matrix.solve(f.unknowns)
	for i := range f.features {
		p := &f.features[i]
		if p.Amplitude = f.unknowns[p.plus]; p.minus >= 0 {
			p.Amplitude -= f.unknowns[p.minus]
		}
	}
}

// measure sets the standard errors of the heights in the last solve.
func (f *stepFit) measure() {
	f.matrix.invert()
	for i := range f.features {
		p := &f.features[i]
		variance := f.matrix.covariance(p.plus, p.plus)
		if p.minus >= 0 {
			variance += f.matrix.covariance(p.minus, p.minus) - 2*f.matrix.covariance(p.plus, p.minus)
		}
		p.AmplitudeError = f.sigma * math.Sqrt(math.Abs(variance))
	}
}

// misfit sets the residual of the last solve.
func (f *stepFit) misfit() {
	f.residual.values = append(f.residual.values[:0], f.pixels.values...)
	for i, c := range f.columns {
		c.addTo(f.residual, -f.unknowns[i])
	}
}

// report returns the features in the memory of events. In a photograph, close edges of opposite sign can fit the
// pixels with absurd heights, so a fitted height is used only where it is precise and the model fits.
func (f *stepFit) report(events []Event) []Event {
	f.solve(false)
	f.misfit()
	events = events[:0]
	for _, p := range f.features {
		events = append(events, p.Event)
	}
	f.solve(true)
	f.measure()
	// A narrow bar can be taller than it looks, but that is believed only where the whole line fits.
	n, tallest := len(f.pixels.values), math.Inf(1)
	if floats.Dot(f.residual.values, f.residual.values) > 1.2*float64(n)*f.sigma*f.sigma {
		tallest = floats.Max(f.pixels.values) - floats.Min(f.pixels.values)
	}
	for i, p := range f.features {
		e := &events[i]
		lo, hi := f.profiles[p.Template].covers(p.Position, n)
		near := f.residual.values[lo:hi]
		// Where the model misses by more than noise would, the errors grow in proportion.
		excess := floats.Dot(near, near) / (f.sigma * f.sigma * (float64(len(near)) + 3*math.Sqrt(2*float64(len(near))) + 1))
		growth := math.Sqrt(max(1, excess))
		if ratio := e.Amplitude / p.sparse; excess > 1 || !(ratio > 0.5 && ratio < 1.5) || p.AmplitudeError > math.Abs(p.sparse)/minScore {
			e.Amplitude = p.sparse
		}
		e.Amplitude = min(max(e.Amplitude, -tallest), tallest)
		e.AmplitudeError = growth * p.AmplitudeError
		e.PositionError = growth * f.sigma * math.Sqrt(math.Abs(f.matrix.covariance(p.shift, p.shift))) / math.Abs(e.Amplitude)
	}
	setWidths(events, func(i, k int) float64 {
		a, b := f.features[i].shift, f.features[k].shift
		correlation := f.matrix.covariance(a, b) / math.Sqrt(math.Abs(f.matrix.covariance(a, a)*f.matrix.covariance(b, b)))
		return -correlation * events[i].PositionError * events[k].PositionError // as the heights differ in sign
	})
	return slices.DeleteFunc(events, func(e Event) bool { return e.Position < 0 || e.Position > float64(n-1) })
}
