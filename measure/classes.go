package measure

import (
	"image"
	"math"
	"slices"

	"github.com/orientpipe/orientpipe/internal/buffer"
	"github.com/orientpipe/orientpipe/internal/kernel"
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

// labelGrid holds the labels of a rectangle of nodes.
type labelGrid struct {
	rect image.Rectangle
	// greatest is the greatest label among a node's pixels, or -Inf for none. only is the one that all have, or NaN.
	greatest, only raster.Rows
}

// classifier gives the nodes of a tile their classes.
type classifier struct {
	// labels are those of the classes, and places has their indices by their bits.
	labels []float32
	places map[uint32]int32
	nodes  [scales]labelGrid
	rims   []int32
}

func (c *classifier) reset() {
	c.labels, c.places = append(c.labels[:0], 0, 0), map[uint32]int32{} // the second is wholePage's
}

func (c *classifier) classOf(label float32) int32 {
	if math.IsInf(float64(label), -1) {
		return 0
	}
	place, ok := c.places[math.Float32bits(label)]
	if !ok {
		place, c.labels = int32(len(c.labels)), append(c.labels, label)
		c.places[math.Float32bits(label)] = place
	}
	return 2 * place
}

// classify takes the pixels of a mask, whose corners are multiples of 4, and reports whether any is a region's.
func (c *classifier) classify(mask *raster.Reader, area image.Rectangle) (used bool, err error) {
	if err := mask.Start(area); err != nil {
		return false, err
	}
	for scale := range c.nodes {
		g := &c.nodes[scale]
		area = image.Rectangle{area.Min.Div(2), area.Max.Div(2)}
		g.rect = area
		g.greatest.Resize(area.Dy(), area.Dx())
		g.only.Resize(area.Dy(), area.Dx())
		for y := range area.Dy() {
			a := labelArgs{greatest: g.greatest.Row(y), only: g.only.Row(y)}
			for i := range 2 {
				if scale == fine {
					a.finerOnly[i] = mask.Next(raster.Rows{}).Data // a reader's rows last
					a.finerGreatest[i] = a.finerOnly[i]
				} else {
					a.finerGreatest[i], a.finerOnly[i] = c.nodes[fine].greatest.Row(2*y+i), c.nodes[fine].only.Row(2*y+i)
				}
			}
			halveLabels.Run(&a, area.Dx())
			used = used || scale == coarse && slices.ContainsFunc(a.greatest[:area.Dx()], func(label float32) bool { return label >= -math.MaxFloat32 })
		}
	}
	return used, nil
}

// classesOf fills dst with the classes of the nodes from one on, which lie at least rimNodes within the grid.
func (c *classifier) classesOf(dst []int32, scale int, from image.Point) {
	g := &c.nodes[scale]
	from = from.Sub(g.rect.Min)
	a := rimArgs{rims: buffer.Resize(&c.rims, kernel.Pad(len(dst)))}
	for i := range a.only {
		a.only[i] = g.only.Data[(from.Y+i-rimNodes)*g.only.Stride+from.X-rimNodes:]
	}
	findRims.Run(&a, len(dst))
	latest, class := float32(math.Inf(-1)), int32(0)
	for x, label := range g.greatest.Row(from.Y)[from.X:][:len(dst)] {
		if label != latest {
			latest, class = label, c.classOf(label)
		}
		dst[x] = class | min(class, a.rims[x])
	}
}

type labelArgs struct {
	greatest, only           []float32
	finerGreatest, finerOnly [2][]float32
}

// halveLabels makes one node of each square of four.
var halveLabels = kernel.Define("halveLabels", func(k *kernel.Builder, a *labelArgs) {
	square := func(rows *[2][]float32) (four [4]kernel.Value) {
		four[0], four[1] = k.Pairs(&rows[0]).PairAt(0)
		four[2], four[3] = k.Pairs(&rows[1]).PairAt(0)
		return four
	}
	greatest := k.Const(math.Inf(-1))
	for _, label := range square(&a.finerGreatest) {
		greatest = label.Abs().Above(0).Select(label.Max(greatest), greatest)
	}
	k.Store(&a.greatest, greatest)
	four := square(&a.finerOnly)
	only := four[0]
	for _, label := range four[1:] {
		only = label.Equal(only).OrNaN(only)
	}
	k.Store(&a.only, only)
})

type rimArgs struct {
	only [2*rimNodes + 1][]float32
	rims []int32
}

// findRims marks every node that has a pixel of another label within rimNodes.
var findRims = kernel.Define("findRims", func(k *kernel.Builder, a *rimArgs) {
	own, alike := k.Row(&a.only[rimNodes]).At(rimNodes), k.Bits(rim)
	for y := range a.only {
		row := k.Row(&a.only[y])
		for x := range a.only {
			alike = row.At(x).Equal(own).OrZero(alike)
		}
	}
	k.Ints(&a.rims).Store(alike.Xor(k.Bits(rim)))
})
