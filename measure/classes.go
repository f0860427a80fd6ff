package measure

import (
	"image"

	"github.com/orientpipe/orientpipe/internal/buffer"
	"github.com/orientpipe/orientpipe/raster"
)

// A node's class says whose it is: twice the place of its label in a list, plus rim if it is near the region's outline,
// where a bright wall beside the region would vote. Class 0 is no region's.
const (
	rim = 1
	// rimNodes is the rim's width.
	rimNodes = 2
	// wholePage is the class of every node of a page with no mask.
	wholePage = 2
)

// classGrid holds the classes of a rectangle of pixels or nodes.
type classGrid struct {
	rect    image.Rectangle
	classes []int32
}

func (g *classGrid) resize(r image.Rectangle) {
	g.rect = r
	buffer.Resize(&g.classes, r.Dx()*r.Dy())
}

func (g *classGrid) row(y int) []int32 {
	return g.classes[(y-g.rect.Min.Y)*g.rect.Dx():][:g.rect.Dx()]
}

// classifier gives the nodes of a tile their classes.
type classifier struct {
	// labels are those of the classes, and places its inverse.
	labels []float32
	places map[float32]int32
	pixels classGrid
	nodes  [scales]classGrid
	runs   []int32
}

func (c *classifier) reset() {
	c.labels, c.places = append(c.labels[:0], 0, 0), map[float32]int32{} // the second is wholePage's
}

func (c *classifier) classOf(label float32) int32 {
	if !(label > 0 || label < 0) {
		return 0
	}
	place, ok := c.places[label]
	if !ok {
		place, c.labels = int32(len(c.labels)), append(c.labels, label)
		c.places[label] = place
	}
	return 2 * place
}

// classify takes the pixels of a mask, whose corners are multiples of 4. All but the outer 8 pixels' nodes are then right.
// It reports whether any is a region's.
func (c *classifier) classify(mask *raster.Window, area image.Rectangle) (used bool) {
	c.pixels.resize(image.Rect(area.Min.X, 0, area.Max.X, 2))
	c.nodes[fine].resize(image.Rectangle{area.Min.Div(2), area.Max.Div(2)})
	c.nodes[coarse].resize(image.Rectangle{area.Min.Div(4), area.Max.Div(4)})
	var label float32
	var class int32
	for y := area.Min.Y; y < area.Max.Y; y++ {
		row := c.pixels.row(y & 1)
		for x, v := range mask.From(area.Min.X, y)[:len(row)] {
			if v != label {
				label, class = v, c.classOf(v)
				used = used || class != 0
			}
			row[x] = class
		}
		if y&1 == 1 {
			halveClasses(c.nodes[fine].row(y>>1), c.pixels.row(0), row)
		}
		if y&3 == 3 {
			halveClasses(c.nodes[coarse].row(y>>2), c.nodes[fine].row(y>>1-1), c.nodes[fine].row(y>>1))
		}
	}
	for i := range c.nodes {
		c.markRims(&c.nodes[i])
	}
	return used
}

// halveClasses gives a square of four to one of the regions in it, and to its rim unless it has all four.
func halveClasses(dst, upper, lower []int32) {
	for x := range dst {
		a, b, c, d := upper[2*x], upper[2*x+1], lower[2*x], lower[2*x+1]
		if dst[x] = a; a != b || a != c || a != d {
			dst[x] = max(a, b, c, d) | rim
		}
	}
}

// markRims adds to the rim every node that has one of another class within rimNodes.
func (c *classifier) markRims(g *classGrid) {
	const side = 2*rimNodes + 1
	width := g.rect.Dx()
	// For each column: the class of the node above, and how many rows have had a whole side of it, ending there.
	buffer.Resize(&c.runs, 2*width)
	clear(c.runs)
	above, heights := c.runs[:width], c.runs[width:]
	for y := g.rect.Min.Y; y < g.rect.Max.Y; y++ {
		var left, run int32
		centres := g.row(max(g.rect.Min.Y, y-rimNodes))
		for x, class := range g.row(y) {
			if run++; class != left {
				left, run = class, 1
			}
			switch {
			case run < side:
				heights[x] = 0
			case class != above[x]:
				heights[x] = 1
			default:
				heights[x]++
			}
			above[x] = class
			if heights[x] < side && x >= rimNodes && y >= g.rect.Min.Y+rimNodes && centres[x-rimNodes] != 0 {
				centres[x-rimNodes] |= rim
			}
		}
	}
}
