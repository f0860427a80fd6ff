package measure

import (
	"cmp"
	"image"
	"math"
	"sync"

	"github.com/orientpipe/orientpipe/filters"
	"github.com/orientpipe/orientpipe/internal/buffer"
	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/raster"
)

// gatherer takes the Strength votes of a band, tile by tile. It lasts from one band to the next.
type gatherer struct {
	picture, mask raster.Reader
	nodes         [scales]raster.Stage
	gradients     [scales]*filters.GaussianSquared
	classifier
	tile
	// planes are the rows of nodes of one row of squares.
	planes raster.Rows
	// reference covers the tile if the votes are relative, and stretch leads from square pixels to its own.
	reference ReferenceGrid
	stretch   [2]float64
}

var gatherers = sync.Pool{New: func() any {
	g := new(gatherer)
	for scale := range scales {
		g.nodes[scale], g.gradients[scale] = nodeStages(&g.picture, scale)
	}
	return g
}}

// hasNodes reports whether there is a picture, and one large enough to take the Strength vote from.
func (s Setup) hasNodes() bool {
	const leastSide = 16
	if s.Picture == nil {
		return false
	}
	size := s.squared(s.Bounds).Size()
	return min(size.X, size.Y) >= leastSide
}

// squared returns the place of an area in the picture with square pixels.
func (s Setup) squared(area image.Rectangle) image.Rectangle {
	stretch := s.stretch()
	return scaledArea(area, func(v float64, axis int) float64 { return v / stretch[axis] })
}

func scaledArea(area image.Rectangle, scale func(v float64, axis int) float64) image.Rectangle {
	at := func(p image.Point) image.Point {
		return image.Pt(int(scale(float64(p.X), 0)), int(scale(float64(p.Y), 1)))
	}
	return image.Rectangle{at(area.Min), at(area.Max)}
}

// squaresOf returns the squares that an area answers for: those whose first pixel within the bounds is its own.
func squaresOf(area, bounds image.Rectangle) image.Rectangle {
	first := func(v, least int) int {
		if v <= least {
			return v / squareSide
		}
		return (v + squareSide - 1) / squareSide
	}
	return image.Rect(first(area.Min.X, bounds.Min.X), first(area.Min.Y, bounds.Min.Y), first(area.Max.X, bounds.Min.X), first(area.Max.Y, bounds.Min.Y))
}

func times(r image.Rectangle, factor int) image.Rectangle {
	return image.Rectangle{r.Min.Mul(factor), r.Max.Mul(factor)}
}

// gather adds the votes of an area to those of each label. With a reference, they are relative to it.
func gather(setup Setup, area image.Rectangle, votesOf func(label float32) *strengthVotes) error {
	bounds := setup.squared(setup.Bounds)
	squares := squaresOf(setup.squared(area), bounds)
	if squares.Empty() {
		return nil
	}
	g := gatherers.Get().(*gatherer)
	defer gatherers.Put(g)
	defer g.picture.Reset(nil)
	defer g.mask.Reset(nil)
	// Several tiles are read at once, since files are stored by rows.
	const widest, loaded = 1024 / squareSide, 4
	count := (squares.Dx() + widest - 1) / widest
	tiles := func(from, to int) image.Rectangle {
		return image.Rect(squares.Min.X+from*squares.Dx()/count, squares.Min.Y, squares.Min.X+min(to, count)*squares.Dx()/count, squares.Max.Y)
	}
	for i := range count {
		if i%loaded == 0 {
			if err := g.load(setup, times(tiles(i, i+loaded).Inset(-outlineReach), squareSide)); err != nil {
				return err
			}
		}
		own := tiles(i, i+1)
		if setup.Mask != nil {
			if used, err := g.classify(&g.mask, times(own.Inset(-outlineReach-1), squareSide)); err != nil {
				return err
			} else if !used {
				continue
			}
		}
		if g.stretch = setup.stretch(); setup.Reference != nil {
			g.reference.Load(setup.Reference, scaledArea(times(own.Inset(-outlineReach), squareSide), func(v float64, axis int) float64 { return v * g.stretch[axis] }))
		}
		for scale := range scales {
			if err := g.sweep(scale, own.Inset(-outlineReach), bounds, &setup); err != nil {
				return err
			}
			g.count(own, setup.stepEnergy(), scale == fine, func(class int32) *ballot { return &votesOf(g.labels[class/2])[scale][class&rim] })
		}
	}
	return nil
}

// stepEnergy is the squared gradient of a slope of one grey level a pixel, or 0 if the samples are not rounded.
func (s Setup) stepEnergy() float64 { return math.Pow(s.Step*cmp.Or(s.Gain, 1), 2) }

// load reads all that the nodes of an area depend on.
func (g *gatherer) load(setup Setup, area image.Rectangle) error {
	picture := setup.Picture
	if setup.Gaps {
		picture = filters.Bridge(picture)
	}
	g.picture.Reset(filters.SquarePixels(picture))
	for _, gradient := range g.gradients {
		gradient.Gain = setup.Gain
	}
	g.reset()
	if setup.Mask != nil {
		mask := setup.Mask
		if aspect := picture.Info().PixelAspect; aspect != mask.Info().PixelAspect {
			mask = raster.WithPixelAspect(mask, aspect)
		}
		g.mask.Reset(filters.SquareLabels(mask))
		if err := g.mask.Load(area.Inset(-squareSide)); err != nil {
			return err
		}
	}
	return g.picture.Load(area.Inset(-nodeReach))
}

// sweep fills the tile with the nodes and patches of some squares. Nodes outside the bounds are no region's.
func (g *gatherer) sweep(scale int, squares, bounds image.Rectangle, setup *Setup) error {
	recipe := scaleRecipes[scale]
	g.start(squares, squareSide/recipe.spacing)
	nodes := times(squares, g.side)
	if err := g.nodes[scale].Start(nodes); err != nil {
		return err
	}
	up := image.Pt(recipe.spacing-1, recipe.spacing-1)
	inside := image.Rectangle{bounds.Min.Add(up).Div(recipe.spacing), bounds.Max.Add(up).Div(recipe.spacing)}.Intersect(nodes)
	g.stride = kernel.RowStride(nodes.Dx())
	size := g.stride * nodes.Dy()
	args := voteArgs{power: recipe.power - 1}
	buffer.Resize(&g.class, size)
	buffer.Resize(&g.angle, size)
	buffer.Resize(&g.vote, size)
	g.planes.Resize(g.side*nodePlanes, nodes.Dx())
	for y := range nodes.Dy() {
		planes, from := raster.Rows{Data: g.planes.Data[y%g.side*nodePlanes*g.stride:], Count: nodePlanes, Stride: g.stride}, y*g.stride
		g.nodes[scale].Next(planes)
		args.planes, args.class, args.angle, args.vote = kernel.Rows(planes), g.class[from:], g.angle[from:], g.vote[from:]
		clear(args.class[:g.stride])
		if at := nodes.Min.Y + y; at >= inside.Min.Y && at < inside.Max.Y {
			g.fillClasses(args.class[inside.Min.X-nodes.Min.X:inside.Max.X-nodes.Min.X], scale, image.Pt(inside.Min.X, at), setup.Mask != nil)
			if setup.Reference != nil {
				g.turnNodes(planes, args.class[:nodes.Dx()], image.Pt(nodes.Min.X, at), scale)
			}
		}
		castVotes.Run(&args, nodes.Dx())
		if y%g.side == g.side-1 {
			g.sumPatches(y/g.side, g.planes)
		}
	}
	return nil
}

func (g *gatherer) fillClasses(dst []int32, scale int, from image.Point, masked bool) {
	if masked {
		g.classesOf(dst, scale, from)
		return
	}
	buffer.Fill(dst, wholePage)
}
