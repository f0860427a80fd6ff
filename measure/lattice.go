package measure

import (
	"image"
	"math"

	"github.com/orientpipe/orientpipe/raster"
)

// lattice holds a field's estimates at evenly spaced pixels. The one in column i and row j is at pixel (i, j) times the step.
type lattice struct {
	step image.Point
	// rect is in steps, and sites has it row by row, once a run has come.
	rect  image.Rectangle
	sites []site
}

// site is zero where there is no estimate.
type site struct {
	// director is the doubled angle, with the coherence as its length.
	director complex64
	evidence float32
}

// newLattice covers an area with about square cells, whose side is so many of the pixels' longer sides.
func newLattice(setup Setup, area image.Rectangle, side float64) lattice {
	stretch := setup.stretch()
	l := lattice{step: image.Pt(int(math.Round(side*stretch[0])), int(math.Round(side*stretch[1])))}
	l.rect = l.within(area.Intersect(setup.Bounds))
	return l
}

// within returns the sites whose pixels lie in an area of the page.
func (l *lattice) within(area image.Rectangle) image.Rectangle {
	up := func(p image.Point) image.Point {
		return image.Pt((p.X+l.step.X-1)/l.step.X, (p.Y+l.step.Y-1)/l.step.Y)
	}
	return image.Rectangle{up(area.Min), up(area.Max)}
}

func (l *lattice) index(at image.Point) int {
	return (at.Y-l.rect.Min.Y)*l.rect.Dx() + at.X - l.rect.Min.X
}

func (l *lattice) allocate() {
	if l.sites == nil {
		l.sites = make([]site, l.rect.Dx()*l.rect.Dy())
	}
}

func (l *lattice) add(run raster.Run) {
	row := l.within(image.Rect(run.X, run.Y, run.X+run.Len(), run.Y+1)).Intersect(l.rect)
	for at := row.Min; at.X < row.Max.X; at.X++ {
		i := at.X*l.step.X - run.X
		if angle, coherence := float64(run.Orientation[i]), float64(run.Coherence[i]); !math.IsNaN(angle + coherence + float64(run.Evidence[i])) {
			l.allocate()
			l.sites[l.index(at)] = site{complex64(scaled(doubled(angle), coherence)), run.Evidence[i]}
		}
	}
}
