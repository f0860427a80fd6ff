package imageio

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"image"
	"image/color"
	"io"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
	"github.com/orientpipe/orientpipe/imageio/internal/tiff"
	"github.com/orientpipe/orientpipe/raster"
)

// decoded is the header of a picture that a library decodes whole.
type decoded struct {
	// samples is the picture's Type, unless that is 8-bit colour.
	format, samples string
	width, height   int
	// leastBytes is the shortest file, and heldBytes the memory, for each pixel.
	leastBytes, heldBytes float64
	pixelAspect           float64
	exif                  []byte
	decode                func(io.Reader) (image.Image, error)
}

// pages checks the header against the limits and the file's length.
func (d *decoded) pages(r *io.SectionReader) ([]stored.Picture, error) {
	if err := stored.CheckSize(d.width, d.height); err != nil {
		return nil, err
	}
	pixels := float64(d.width) * float64(d.height)
	if pixels*d.leastBytes > float64(r.Size()) {
		return nil, stored.TooShort(d.width, d.height)
	}
	page := stored.Picture{
		Width: d.width, Height: d.height, Orientation: tiff.ExifOrientation(d.exif), Type: cmp.Or(d.samples, "uint8 RGB"),
		PixelAspect: d.pixelAspect, Memory: int64(pixels * d.heldBytes),
	}
	page.Open = func(request stored.Request) (raster.Source, error) {
		img, err := decodeWith(d.format, r, d.decode)
		if err != nil {
			return nil, err
		}
		if size := img.Bounds().Size(); size != image.Pt(d.width, d.height) {
			return nil, fmt.Errorf("damaged %s: its headers disagree on its size", d.format)
		}
		if indexed, ok := img.(*image.Paletted); ok && request.Labels {
			indexed.Palette = labelPalette(indexed.Palette)
		}
		return raster.FromImage(img, request.Component), nil
	}
	return []stored.Picture{page}, stored.CheckMemory(page.Memory)
}

// labelPalette is stored.LabelPalette, with transparent entries counted as black.
func labelPalette(palette color.Palette) color.Palette {
	colours := make([][3]float32, len(palette))
	for i, entry := range palette {
		if c := color.NRGBAModel.Convert(entry).(color.NRGBA); c.A > 0 {
			colours[i] = [3]float32{float32(c.R), float32(c.G), float32(c.B)}
		}
	}
	var labels color.Palette
	for _, c := range stored.LabelPalette(colours) {
		labels = append(labels, color.NRGBA{uint8(c[0]), uint8(c[1]), uint8(c[2]), 0xff})
	}
	return labels
}

// buffered returns a new reader of the whole file.
func buffered(r *io.SectionReader) *bufio.Reader {
	return bufio.NewReaderSize(io.NewSectionReader(r, 0, r.Size()), int(min(r.Size(), 64<<10)))
}

// decodeWith runs a library's decoder on the whole file. The libraries have their own words for its early end,
// so that is known by whether they asked for more.
func decodeWith[T any](format string, r *io.SectionReader, decode func(io.Reader) (T, error)) (T, error) {
	in := &endWatcher{Reader: buffered(r)}
	result, err := decode(in)
	if err != nil && in.ended {
		return result, stored.ErrTruncated
	}
	return result, decodingError(format, err)
}

type endWatcher struct {
	io.Reader
	ended bool
}

func (w *endWatcher) Read(p []byte) (int, error) {
	n, err := w.Reader.Read(p)
	w.ended = w.ended || n == 0 && errors.Is(err, io.EOF)
	return n, err
}

func decodingError(format string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF):
		return stored.ErrTruncated
	}
	return fmt.Errorf("cannot decode the %s: %w", format, err)
}

// maxExif is as much of an EXIF block as is read. The orientation is near its start.
const maxExif = 1 << 20

// typeOf returns what decoded.samples is for a library's colour model.
func typeOf(model color.Model) string {
	if _, indexed := model.(color.Palette); indexed {
		return "uint8 palette"
	}
	return map[color.Model]string{color.GrayModel: "uint8", color.Gray16Model: "uint16", color.RGBA64Model: "uint16 RGB", color.NRGBA64Model: "uint16 RGB"}[model]
}
