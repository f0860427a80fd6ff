package measure

import (
	"cmp"
	"image"
	"math"
	"math/cmplx"
	"slices"
	"sort"

	"github.com/orientpipe/orientpipe/internal/number"
	"github.com/orientpipe/orientpipe/raster"
)

// Defect is a point round which the orientation makes half a turn.
type Defect struct {
	// X and Y are in pixels, with the first pixel's centre at (0, 0).
	X, Y float64
	// Charge is 0.5 for a comet, and -0.5 for a trefoil.
	Charge float64
	// Axis is the way, counter-clockwise from the right, in which fibres lead straight out of it.
	// That is the comet's tail, in [-180, 180], or one of the trefoil's three arms, in [-60, 60].
	Axis float64
}

// FindDefects returns the field's defects from the top down: the rows of the command's NAME.defects.csv.
func FindDefects(field *raster.Field) ([]Defect, error) {
	return accumulate[Defect](Defects, field, Options{})
}

// Defects is the measure whose records are each a [Defect].
var Defects = register(Kind{
	Name: "defects", Summary: "the +1/2 and -1/2 defects, as a table and over the picture", Start: newDefectSearch, UsesSecond: never,
	Columns: []Column{
		numberColumn("x", number.Fixed, 1, func(d Defect) float64 { return d.X }),
		numberColumn("y", number.Fixed, 1, func(d Defect) float64 { return d.Y }),
		numberColumn("charge", number.Fixed, 1, func(d Defect) float64 { return d.Charge }),
		numberColumn("axis_deg", number.Fixed, 1, func(d Defect) float64 { return d.Axis }),
	},
})

// A defect is a winding of the widely smoothed field that the narrowly smoothed one has too, and that the field
// on a ring round it bears out. Lengths are in steps of the lattice, which are 4 pixels or two thirds of the smoothing.
const (
	wideSigma, wideRadius     = 3.5, 8
	narrowSigma, narrowRadius = 2, 5
	// mostDrift is how far a winding may move from one to the other.
	mostDrift              = 4
	innerRing, outerRing   = 2, 7
	neighbourDefects       = 6
	defectMargin           = wideRadius + neighbourDefects + 1
	leastFit, leastClarity = 0.8, 0.3
	leastFilled            = 0.5
)

type defectSearch struct {
	lattice
	// own are the cells whose wide windings are its to report.
	own, needs image.Rectangle
	defects    []Defect
}

func newDefectSearch(setup Setup, area image.Rectangle) Accumulator {
	s := &defectSearch{lattice: newLattice(setup, area, max(4, setup.Smoothing*2/3))}
	s.own, s.needs = s.rect, raster.Grow(area, s.step.Mul(defectMargin)).Intersect(setup.Bounds)
	s.rect = s.within(s.needs)
	return s
}

func (s *defectSearch) Needs() image.Rectangle { return s.needs }
func (s *defectSearch) Add(run raster.Run)     { s.add(run) }

func (s *defectSearch) Finish() error {
	if s.sites == nil {
		return nil
	}
	wide, narrow := s.windings(s.smoothed(wideSigma, wideRadius)), s.windings(s.smoothed(narrowSigma, narrowRadius))
	for _, w := range wide {
		if !w.cell.In(s.own) {
			continue
		}
		matches := slices.DeleteFunc(near(narrow, w, mostDrift), func(n winding) bool { return n.turns != w.turns })
		if len(matches) == 0 {
			continue
		}
		core := slices.MinFunc(matches, func(a, b winding) int { return cmp.Compare(cmplx.Abs(a.place-w.place), cmplx.Abs(b.place-w.place)) })
		if phase, ok := s.fitRing(core, slices.DeleteFunc(near(wide, w, neighbourDefects), func(n winding) bool { return n == w })); ok {
			axis := phase * (180 / math.Pi) / float64(2-w.turns)
			s.defects = append(s.defects, Defect{real(core.place) * float64(s.step.X), -imag(core.place) * float64(s.step.Y), float64(w.turns) / 2, axis})
		}
	}
	s.sites = nil
	return nil
}

// near returns those of some windings, which are row by row, within so many cells of one.
func near(all []winding, to winding, reach int) (found []winding) {
	for _, w := range all[sort.Search(len(all), func(i int) bool { return all[i].cell.Y >= to.cell.Y-reach }):] {
		d := w.cell.Sub(to.cell)
		if d.Y > reach {
			break
		}
		if d.X*d.X+d.Y*d.Y <= reach*reach {
			found = append(found, w)
		}
	}
	return found
}

// steadyTurns has the turn of the doubled angle over each number of steps, from the most negative.
var steadyTurns = func() (turns [4*outerRing + 1]complex128) {
	const perStep = 0.11 // radians, as from a defect 9 steps away
	for i := range turns {
		turns[i] = cmplx.Rect(1, perStep*float64(i-2*outerRing))
	}
	return turns
}()

// fitRing compares the field on a ring with the ideal one of a defect and its neighbours, and returns the
// doubled angle to the right of the core. Noise and tangles wind too, but are incoherent or unlike the ideal.
func (s *defectSearch) fitRing(core winding, neighbours []winding) (phase float64, ok bool) {
	ideal := func(at complex128, windings ...winding) complex128 {
		z := complex(1, 0)
		for _, w := range windings {
			if d := at - w.place; d != 0 {
				z *= scaled(complex(real(d), imag(d)*float64(w.turns)), 1/math.Sqrt(dot(d, d)))
			}
		}
		return z
	}
	// Defects further off add a steady turn across the ring. The best of a few such is taken.
	var sums [len(compass) + 1]complex128
	var lengths, sites, known, evidence, energy float64
	for y := -outerRing; y <= outerRing; y++ {
		for x := -outerRing; x <= outerRing; x++ {
			if squared := x*x + y*y; squared < innerRing*innerRing || squared > outerRing*outerRing {
				continue
			}
			sites++
			if at := core.cell.Add(image.Pt(x, y)); at.In(s.rect) {
				z := complex128(s.sites[s.index(at)].director)
				if e := float64(s.sites[s.index(at)].evidence); e > 0 {
					known, evidence, energy = known+1, evidence+e, energy+e*e
				}
				lengths += math.Sqrt(dot(z, z))
				z *= cmplx.Conj(ideal(placeOf(at), core) * ideal(placeOf(at), neighbours...))
				sums[len(compass)] += z
				for i, way := range compass {
					sums[i] += z * steadyTurns[x*way.X+y*way.Y+2*outerRing]
				}
			}
		}
	}
	sum := slices.MaxFunc(sums[:], func(a, b complex128) int { return cmp.Compare(dot(a, a), dot(b, b)) })
	// The background round the tip of a fibre takes on its orientations, which wind, but has little of its evidence.
	isFilled := evidence*evidence >= leastFilled*known*energy
	return cmplx.Phase(sum * ideal(core.place, neighbours...)), isFilled && cmplx.Abs(sum) >= max(leastFit*lengths, leastClarity*sites)
}

func (s *defectSearch) Merge(band Accumulator) {
	s.defects = append(s.defects, band.(*defectSearch).defects...)
}

func (s *defectSearch) Records() (records []any) {
	slices.SortFunc(s.defects, func(a, b Defect) int {
		return cmp.Or(cmp.Compare(a.Y, b.Y), cmp.Compare(a.X, b.X), cmp.Compare(a.Axis, b.Axis))
	})
	for _, d := range s.defects {
		records = append(records, d)
	}
	return records
}
