package thumbnail

import (
	"encoding/binary"
	"image"
)

// Colour builds a small copy of a colour picture from pieces of its rows, in any order.
// Different rows may be added at the same time.
type Colour struct {
	sampler
	picked []uint32
}

// NewColour prepares to reduce a picture of size full to size reduced, which is no larger.
func NewColour(full, reduced image.Point) *Colour {
	c := &Colour{sampler: newSampler(full, reduced, 2)}
	c.picked = make([]uint32, len(c.columns.at)*len(c.rows.at))
	return c
}

// Add takes the pixels from (x, y) rightwards, each four bytes: red, green, blue and one that is ignored.
func (c *Colour) Add(x, y int, pix []byte) {
	start, columns := c.locate(x, y, len(pix)/4)
	picked := c.picked[start:][:len(columns)]
	for i, column := range columns {
		picked[i] = binary.LittleEndian.Uint32(pix[4*(column-x):])
	}
}

// Image returns the thumbnail. What was never added is black.
func (c *Colour) Image() *image.RGBA {
	picture := image.NewRGBA(image.Rectangle{Max: c.size})
	width := len(c.columns.at)
	for y := range c.size.Y {
		// Where there is one tap each way, it is both the first and the last.
		upper, lower := c.picked[y*c.rows.each*width:], c.picked[((y+1)*c.rows.each-1)*width:]
		out := picture.Pix[y*picture.Stride:]
		for x := range c.size.X {
			first, last := x*c.columns.each, (x+1)*c.columns.each-1
			binary.LittleEndian.PutUint32(out[4*x:], opaqueMean(upper[first], upper[last], lower[first], lower[last]))
		}
	}
	return picture
}

// opaqueMean averages four pixels, with red and blue side by side in one sum.
func opaqueMean(a, b, c, d uint32) uint32 {
	const redBlue, green = 0xff00ff, 0xff00
	rb := (a&redBlue + b&redBlue + c&redBlue + d&redBlue + 0x20002) >> 2
	g := (a&green + b&green + c&green + d&green + 0x200) >> 2
	return rb&redBlue | g&green | 0xff<<24
}
