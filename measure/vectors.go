package measure

import (
	"cmp"
	"image"
	"math"
	"math/cmplx"
	"sync"

	"github.com/orientpipe/orientpipe/internal/buffer"
	"github.com/orientpipe/orientpipe/internal/number"
	"github.com/orientpipe/orientpipe/raster"
)

// Vector is the direction of one cell of a grid, or one of the two directions of a cell where fibres cross.
type Vector struct {
	// X and Y are the cell's centre in pixels, with the first pixel's centre at (0, 0).
	X, Y float64
	// Rank is 1 for a cell's only or stronger direction, and 2 for the weaker one of a crossing.
	Rank int
	// Orientation is the axial mean of the pixels, each weighted by evidence²·coherence.
	Orientation float64
	// Coherence, in [0, 1], is the pixels' coherence lessened by how much they disagree:
	// |Σ evidence²·coherence·exp(2i·angle)| / Σ evidence².
	Coherence float64
	// Evidence is the root mean square over the cell's valid pixels, in the file's intensity units per pixel.
	Evidence float64
}

// Vectors returns the vectors of the field's cells, row by row: the rows of the command's NAME.vectors.csv.
// A cell with no orientation has none.
func Vectors(field *raster.Field, options Options) ([]Vector, error) {
	return accumulate[Vector](Grid, field, options)
}

// Grid is the measure whose records are a [Vector] for each cell, or two where fibres cross. The cells are squares
// from the field's top left, cut short at its right and bottom. Each belongs to the area that holds its first pixel.
var Grid = register(Kind{
	Name: "vectors", Summary: "the direction of each cell of a grid", Local: true, Start: newGrid, UsesSecond: func(Setup) bool { return true },
	Columns: []Column{
		numberColumn("x", number.Significant, -1, func(v Vector) float64 { return v.X }),
		numberColumn("y", number.Significant, -1, func(v Vector) float64 { return v.Y }),
		numberColumn("rank", number.Fixed, 0, func(v Vector) float64 { return float64(v.Rank) }),
		numberColumn("orientation_deg", number.Fixed, 3, func(v Vector) float64 { return v.Orientation }),
		numberColumn("coherence", number.Fixed, 4, func(v Vector) float64 { return v.Coherence }),
		numberColumn("evidence", number.Significant, 6, func(v Vector) float64 { return v.Evidence }),
	},
})

const (
	// A cell sorts its votes into sectors, so that it can part two families afterwards.
	sectorWidth = 4
	sectors     = 180 / sectorWidth
	// A cell is a crossing if this share of its energy is in pixels with a second orientation.
	// It is under a half because the pixels on a strong fibre see only that one.
	crossingShare = 0.4
	// So is one whose pixels disagree, but fall into two tight families of like strength.
	//
	// mixedOrder is the order below which they disagree. Two equal families have it at 37 degrees apart.
	mixedOrder = 0.8
	// familyOrder is the least order within the families, a spread of 11 degrees.
	// A fibre that bends evenly through a right angle or more splits into halves of at most 0.9.
	familyOrder = 0.93
	// weakerShare is the least that the weaker family has of the stronger's votes,
	// so that the tip of one stray fibre makes no crossing.
	weakerShare = 0.3
)

type cell struct {
	// moment is votes times the angle's offset from the sector's lower edge, in sectors.
	sectors          [sectors]struct{ votes, moment float64 }
	energy, crossing float64 // Σ evidence² of all pixels, and of those with a second orientation
	valid            int
}

type grid struct {
	// area is whole cells.
	area          image.Rectangle
	size, columns int
	unit          float64
	cells         []cell
	vectors       []any
}

var spareCells = sync.Pool{New: func() any { return new([]cell) }}

func newGrid(setup Setup, area image.Rectangle) Accumulator {
	info, _ := raster.Describe(setup.Picture)
	g := &grid{size: setup.CellSize(), unit: cmp.Or(info.Unit, 1)}
	nextCorner := func(p image.Point) image.Point {
		return p.Sub(setup.Bounds.Min).Add(image.Pt(g.size-1, g.size-1)).Div(g.size).Mul(g.size).Add(setup.Bounds.Min)
	}
	area = area.Intersect(setup.Bounds)
	g.area = image.Rectangle{nextCorner(area.Min), nextCorner(area.Max)}.Intersect(setup.Bounds)
	g.columns = (g.area.Dx() + g.size - 1) / g.size
	return g
}

func (g *grid) Needs() image.Rectangle { return g.area }

func (g *grid) Add(run raster.Run) {
	if run = run.Within(g.area); run.Len() == 0 {
		return
	}
	if g.cells == nil {
		g.cells = buffer.Resize(spareCells.Get().(*[]cell), g.columns*((g.area.Dy()+g.size-1)/g.size))
		clear(g.cells)
	}
	row := g.cells[(run.Y-g.area.Min.Y)/g.size*g.columns:]
	for from := 0; from < len(run.Orientation); {
		x := run.X + from - g.area.Min.X
		to := min(len(run.Orientation), from+g.size-x%g.size)
		c := &row[x/g.size]
		valid, energy := c.add(estimates{run.Orientation[from:to], run.Coherence[from:to], run.Evidence[from:to]})
		c.valid += valid
		c.energy += energy
		if run.Second != nil {
			_, energy = c.add(estimates{run.Second[from:to], run.SecondCoherence[from:to], run.Evidence[from:to]})
			c.crossing += energy
		}
		from = to
	}
}

func (c *cell) add(b estimates) (valid int, energy float64) {
	for i, angle := range b.angle {
		x, e := (float64(angle)+90)/sectorWidth, float64(b.evidence[i])
		sector, votes := int(x), e*e*float64(b.coherence[i])
		if math.IsNaN(x+votes) || uint(sector) >= sectors {
			continue
		}
		valid++
		energy += e * e
		c.sectors[sector].votes += votes
		c.sectors[sector].moment += votes * (x - float64(sector))
	}
	return valid, energy
}

func (g *grid) Finish() error {
	for i := range g.cells {
		c := &g.cells[i]
		corner := g.area.Min.Add(image.Pt(i%g.columns, i/g.columns).Mul(g.size))
		r := image.Rectangle{corner, corner.Add(image.Pt(g.size, g.size))}.Intersect(g.area)
		for rank, z := range c.directions() {
			if z != 0 {
				g.vectors = append(g.vectors, Vector{
					X: float64(r.Min.X+r.Max.X-1) / 2, Y: float64(r.Min.Y+r.Max.Y-1) / 2, Rank: rank + 1,
					Orientation: halved(z),
					Coherence:   min(1, cmplx.Abs(z)/c.energy),
					Evidence:    math.Sqrt(c.energy/float64(c.valid)) * g.unit,
				})
			}
		}
	}
	if cells := g.cells; cells != nil {
		g.cells = nil
		spareCells.Put(&cells)
	}
	return nil
}

func (g *grid) Merge(band Accumulator) { g.vectors = append(g.vectors, band.Records()...) }

func (g *grid) Records() []any { return g.vectors }

// directions returns the summed doubled angles of the cell's one or two families, the stronger first.
func (c *cell) directions() (families [2]complex128) {
	parts := make([]complex128, 0, sectors)
	var votes float64
	var squares complex128
	for i, s := range &c.sectors {
		if s.votes > 0 {
			z := doubled((float64(i)+s.moment/s.votes)*sectorWidth - 90)
			parts = append(parts, scaled(z, s.votes))
			families[0] += scaled(z, s.votes)
			squares += scaled(z*z, s.votes)
			votes += s.votes
		}
	}
	if len(parts) < 2 {
		return families
	}
	if c.crossing >= crossingShare*c.energy {
		return splitInTwo(parts)
	}
	// The two sides are equal for exactly two directions. This spares most mixed cells the search.
	mean := scaled(families[0], 1/votes)
	if cmplx.Abs(mean) < mixedOrder && cmplx.Abs(scaled(squares, 1/votes)-mean*mean) > (1-dot(mean, mean))/2 {
		two := splitInTwo(parts)
		if stronger, weaker := cmplx.Abs(two[0]), cmplx.Abs(two[1]); stronger+weaker > familyOrder*votes && weaker >= weakerShare*stronger {
			return two
		}
	}
	return families
}

// splitInTwo cuts the circle of parts into the two arcs whose sums are longest together.
func splitInTwo(parts []complex128) (best [2]complex128) {
	var total complex128
	for _, z := range parts {
		total += z
	}
	var longest float64
	for from := 1; from < len(parts); from++ {
		var arc complex128
		for _, z := range parts[from:] {
			arc += z
			rest := total - arc
			if a, b := math.Sqrt(dot(arc, arc)), math.Sqrt(dot(rest, rest)); a+b > longest {
				longest, best = a+b, [2]complex128{arc, rest}
				if b > a {
					best = [2]complex128{rest, arc}
				}
			}
		}
	}
	return best
}
