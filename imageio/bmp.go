package imageio

import (
	"encoding/binary"
	"errors"
	"image"
	"io"

	"golang.org/x/image/bmp"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
)

func init() {
	register(Format{
		Name: "BMP", Extensions: []string{".bmp"}, rank: 5,
		recognises: func(h head) bool { return h.has(0, "BM") && h.has(15, "\x00\x00\x00") }, open: oneFile(bmpPages),
	})
}

func bmpPages(r *io.SectionReader) ([]stored.Picture, error) {
	config, err := bmp.DecodeConfig(buffered(r))
	if errors.Is(err, bmp.ErrUnsupported) {
		return nil, unsupported("a compressed, 16-bit or OS/2 BMP", "PNG")
	}
	if err != nil {
		return nil, decodingError("BMP", err)
	}
	header, err := readBytes(r, 0, 46)
	if err != nil {
		return nil, err
	}
	le := binary.LittleEndian
	bits, xResolution, yResolution := le.Uint16(header[28:]), le.Uint32(header[38:]), le.Uint32(header[42:])
	d := decoded{
		format: "BMP", width: config.Width, height: config.Height, leastBytes: float64(bits) / 8, heldBytes: 4,
		pixelAspect: float64(xResolution) / float64(yResolution), decode: decodeBMP,
	}
	if bits <= 8 {
		d.heldBytes = 1
	}
	return d.pages(r)
}

// decodeBMP takes an alpha that is 0 everywhere for padding, as many writers mean it.
func decodeBMP(r io.Reader) (image.Image, error) {
	img, err := bmp.Decode(r)
	m, hasAlpha := img.(*image.NRGBA)
	if err != nil || !hasAlpha {
		return img, err
	}
	for i := 3; i < len(m.Pix); i += 4 {
		if m.Pix[i] != 0 {
			return m, nil
		}
	}
	for i := 3; i < len(m.Pix); i += 4 {
		m.Pix[i] = 0xff
	}
	return m, nil
}
