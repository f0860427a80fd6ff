package raster

import (
	"encoding/binary"
	"image"
	"image/color"
	"math"
	"reflect"

	"github.com/orientpipe/orientpipe/internal/widen"
)

// FromImage returns one component of img as a Source, sharing its memory. The top left of img's
// bounds becomes (0, 0). Samples run from 0 to 255 for the standard library's 8-bit image types,
// and from 0 to 65535 for all others. Colours are not multiplied by alpha, and a fully
// transparent pixel is NaN. A nil image gives a nil Source.
func FromImage(img image.Image, component Component) Source {
	if v := reflect.ValueOf(img); !v.IsValid() || v.Kind() == reflect.Pointer && v.IsNil() {
		return nil
	}
	return imageSource{img.Bounds(), rowReader(img, component)}
}

// readRow fills dst from an image's row y, starting at column x.
type readRow func(dst []float32, x, y int)

type imageSource struct {
	bounds image.Rectangle
	row    readRow
}

func (s imageSource) Info() Info {
	return Info{Width: s.bounds.Dx(), Height: s.bounds.Dy(), PixelAspect: 1, Unit: 1, Narrow: true}
}

func (s imageSource) Read(r image.Rectangle, dst []float32, stride int) error {
	if r.Empty() {
		return nil
	}
	r = r.Add(s.bounds.Min)
	for i := range r.Dy() {
		s.row(dst[i*stride:][:r.Dx()], r.Min.X, r.Min.Y+i)
	}
	return nil
}

func rowReader(img image.Image, component Component) readRow {
	switch m := img.(type) {
	case *image.Gray:
		return func(dst []float32, x, y int) { widen.Uint8(dst, m.Pix[m.PixOffset(x, y):]) }
	case *image.Gray16:
		return func(dst []float32, x, y int) { widen.Uint16(dst, m.Pix[m.PixOffset(x, y):], true) }
	case *image.RGBA:
		return func(dst []float32, x, y int) { mixRGBA8(dst, m.Pix[m.PixOffset(x, y):], component, true) }
	case *image.NRGBA:
		return func(dst []float32, x, y int) { mixRGBA8(dst, m.Pix[m.PixOffset(x, y):], component, false) }
	case *image.RGBA64:
		return func(dst []float32, x, y int) { mixRGBA16(dst, m.Pix[m.PixOffset(x, y):], component, true) }
	case *image.NRGBA64:
		return func(dst []float32, x, y int) { mixRGBA16(dst, m.Pix[m.PixOffset(x, y):], component, false) }
	case *image.YCbCr:
		return yCbCrRows(m, component)
	case *image.NYCbCrA:
		opaque := yCbCrRows(&m.YCbCr, component)
		return func(dst []float32, x, y int) {
			opaque(dst, x, y)
			for i, alpha := range m.A[m.AOffset(x, y):][:len(dst)] {
				dst[i] = uncover(dst[i], uint32(alpha), math.MaxUint8, false)
			}
		}
	case *image.CMYK:
		return func(dst []float32, x, y int) {
			pix := m.Pix[m.PixOffset(x, y):]
			for i := range dst {
				p := pix[4*i : 4*i+4]
				dst[i] = Mix(component, float32(^p[0]), float32(^p[1]), float32(^p[2])) * float32(^p[3]) / math.MaxUint8
			}
		}
	case *image.Paletted:
		return palettedRows(m, component)
	}
	return func(dst []float32, x, y int) {
		for i := range dst {
			dst[i] = mixColor(img.At(x+i, y), component, 1)
		}
	}
}

// uncover takes alpha's effect out of a sample.
func uncover(v float32, alpha, opaque uint32, premultiplied bool) float32 {
	switch {
	case alpha == opaque:
		return v
	case alpha == 0:
		return float32(math.NaN())
	case premultiplied:
		return v * float32(opaque) / float32(alpha)
	}
	return v
}

func mixRGBA8(dst []float32, pix []byte, component Component, premultiplied bool) {
	for i := range dst {
		p := pix[4*i : 4*i+4 : 4*i+4]
		v := Mix(component, byteValue[p[0]], byteValue[p[1]], byteValue[p[2]])
		dst[i] = uncover(v, uint32(p[3]), math.MaxUint8, premultiplied)
	}
}

// byteValue converts by look-up, which is faster than the processor's scalar conversion.
var byteValue = func() (table [256]float32) {
	for i := range table {
		table[i] = float32(i)
	}
	return table
}()

func mixRGBA16(dst []float32, pix []byte, component Component, premultiplied bool) {
	for i := range dst {
		p := binary.BigEndian.Uint64(pix[8*i:])
		v := Mix(component, float32(uint16(p>>48)), float32(uint16(p>>32)), float32(uint16(p>>16)))
		dst[i] = uncover(v, uint32(uint16(p)), math.MaxUint16, premultiplied)
	}
}

// mixColor returns a component of c, in steps of unit on the 16-bit scale.
func mixColor(c color.Color, component Component, unit float32) float32 {
	r, g, b, a := c.RGBA()
	premultiplied := true
	if n, ok := c.(color.NRGBA); ok { // premultiplying rounded a faint colour
		r, g, b, _ = color.RGBA{n.R, n.G, n.B, 0}.RGBA()
		premultiplied = false
	}
	return uncover(Mix(component, float32(r)/unit, float32(g)/unit, float32(b)/unit), a, math.MaxUint16, premultiplied)
}

func palettedRows(m *image.Paletted, component Component) readRow {
	var table [256]float32
	for i, c := range m.Palette[:min(len(m.Palette), len(table))] {
		table[i] = mixColor(c, component, 0x101)
	}
	return func(dst []float32, x, y int) {
		for i, index := range m.Pix[m.PixOffset(x, y):][:len(dst)] {
			dst[i] = table[index]
		}
	}
}

func yCbCrRows(m *image.YCbCr, component Component) readRow {
	if component == Luma {
		return func(dst []float32, x, y int) { widen.Uint8(dst, m.Y[m.YOffset(x, y):]) }
	}
	return func(dst []float32, x, y int) {
		for i, luma := range m.Y[m.YOffset(x, y):][:len(dst)] {
			c := m.COffset(x+i, y)
			r, g, b := color.YCbCrToRGB(luma, m.Cb[c], m.Cr[c])
			dst[i] = Mix(component, float32(r), float32(g), float32(b))
		}
	}
}
