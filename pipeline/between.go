package pipeline

import (
	"slices"

	"github.com/orientpipe/orientpipe/decoders"
	"github.com/orientpipe/orientpipe/filters"
	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/raster"
)

// With [Auto], only the nodes are decoded. A pixel between two takes a mean of their angles if those are close,
// and otherwise the stronger one, so that no angle is made up at a boundary or a crossing.

// The planes of a row of estimates. The weight is 0 where there is none.
const (
	anglePlane = iota
	coherencePlane
	weightPlane
	estimatePlanes
)

// nodeDecoding turns a lattice's current row into estimates.
type nodeDecoding struct {
	decoded []decodedNodes
	between raster.Rows
}

// decodedNodes is one decoder's estimates for the latest two rows of nodes, filled in along the rows.
type decodedNodes struct {
	decoder *decoders.Decoder
	rows    [2]decodedRow
}

type decodedRow struct {
	raster.Rows
	y     int
	known bool
}

// start forgets the estimates, but keeps their memory.
func (d *nodeDecoding) start() { d.decoded = d.decoded[:0] }

func (d *nodeDecoding) of(decoder *decoders.Decoder) *decodedNodes {
	const mostKept = 256 // a visitor may make a new decoder for every row
	i := slices.IndexFunc(d.decoded, func(n decodedNodes) bool { return n.decoder == decoder })
	if i < 0 {
		i = len(d.decoded) % mostKept
		d.decoded = slices.Grow(d.decoded[:i], 1)[:i+1]
		n := &d.decoded[i]
		n.decoder, n.rows[0].known, n.rows[1].known = decoder, false, false
	}
	return &d.decoded[i]
}

// decode returns the estimates from the lattice's first node on. They must not be changed.
func (d *nodeDecoding) decode(l *filters.Lattice, decoder *decoders.Decoder) (raster.Rows, error) {
	n, width := d.of(decoder), l.Nodes.Dx()
	above, err := n.decodeRow(l.Above, l.Y>>1, width)
	if err != nil || l.Y&1 == 0 {
		return above, err
	}
	below, err := n.decodeRow(l.Below, l.Y>>1+1, width)
	if err != nil {
		return below, err
	}
	d.between.Resize(estimatePlanes, 2*kernel.Pad(width))
	fillDown.Run(&betweenArgs{above: kernel.Rows(above), below: kernel.Rows(below), dst: kernel.Rows(d.between)}, 2*width)
	return d.between, nil
}

func (n *decodedNodes) decodeRow(vectors raster.Rows, y, width int) (raster.Rows, error) {
	row := &n.rows[y&1]
	if row.known && row.y == y {
		return row.Rows, nil
	}
	vectors.Count-- // the sigma's plane
	run, err := n.decoder.Decode(vectors, width, false)
	if err != nil {
		return raster.Rows{}, err
	}
	row.y, row.known = y, true
	row.Resize(estimatePlanes, 2*kernel.Pad(width))
	fillAcross.Run(&betweenArgs{
		nodes:  [...][]float32{run.Orientation, run.Coherence, n.decoder.Mass()},
		pixels: [...][]float32{row.Row(anglePlane), row.Row(coherencePlane), row.Row(weightPlane)},
	}, width)
	return row.Rows, nil
}

type betweenArgs struct {
	// nodes is what a decoder gives, with the mass for the weight.
	nodes, pixels     [estimatePlanes][]float32
	above, below, dst kernel.Rows
}

type estimate [estimatePlanes]kernel.Value

var fillAcross = kernel.Define("fillAcross", func(k *kernel.Builder, a *betweenArgs) {
	const leastCoherence = 0.01
	node := func(offset int) estimate {
		at := func(plane int) kernel.Value { return k.Row(&a.nodes[plane]).At(offset) }
		mass := at(weightPlane)
		known := mass.Above(0)
		coherence := known.OrZero(at(coherencePlane))
		return estimate{known.OrZero(at(anglePlane)), coherence, mass.Mul(coherence.AtLeast(leastCoherence))}
	}
	left := node(0)
	for plane, middle := range between(k, left, node(1)) {
		k.Pairs(&a.pixels[plane]).StorePair(left[plane], middle)
	}
})

var fillDown = kernel.Define("fillDown", func(k *kernel.Builder, a *betweenArgs) {
	load := func(rows kernel.Cursor) estimate { return estimate{rows.Next(), rows.Next(), rows.Next()} }
	dst := k.Rows(&a.dst)
	for _, middle := range between(k, load(k.Rows(&a.above)), load(k.Rows(&a.below))) {
		dst.Put(middle)
	}
})

// wrap brings degrees into [-90, 90].
func wrap(k *kernel.Builder, degrees kernel.Value) kernel.Value {
	return degrees.SubMul(degrees.MulConst(1.0/180).Round(), k.Const(180))
}

// between returns the estimate midway between two.
func between(k *kernel.Builder, a, b estimate) estimate {
	const closeDegrees = 10 // from here on, the stronger takes over
	turn, total := wrap(k, b[anglePlane].Sub(a[anglePlane])), a[weightPlane].Add(b[weightPlane])
	lead := b[weightPlane].Sub(a[weightPlane]).DivOrZero(total)
	share := lead.MulAdd(turn.Mul(turn).MulAdd(k.Const(0.5/closeDegrees/closeDegrees), k.Const(0.5)), k.Const(0.5)).Clamp(0, 1)
	angle := wrap(k, turn.MulAdd(share, a[anglePlane]))
	return estimate{
		anglePlane:     angle.Below(90).Select(angle.AtLeast(-90), k.Const(-90)),
		coherencePlane: b[coherencePlane].Sub(a[coherencePlane]).MulAdd(share, a[coherencePlane]).Clamp(0, 1),
		weightPlane:    total.MulConst(0.5),
	}
}
