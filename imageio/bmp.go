package imageio

import (
	"cmp"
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
	const bitFields, alphaBitFields, leastInfo = 3, 6, 40
	header, err := stored.Bytes(r, 0, min(r.Size(), bmpMasksEnd))
	if err != nil || len(header) < 14+leastInfo {
		return nil, cmp.Or(err, stored.ErrTruncated)
	}
	le := binary.LittleEndian
	bits, compression, xResolution, yResolution := le.Uint16(header[28:]), le.Uint32(header[30:]), le.Uint32(header[38:]), le.Uint32(header[42:])
	d := decoded{format: "BMP", leastBytes: float64(bits) / 8, heldBytes: 4, pixelAspect: float64(xResolution) / float64(yResolution), decode: decodeBMP}
	masked := (compression == bitFields || compression == alphaBitFields) && (bits == 16 || bits == 32) || compression == 0 && bits == 16
	if masked && le.Uint32(header[14:]) >= leastInfo {
		m := newMaskedBMP(header, compression != 0, compression == alphaBitFields)
		d.width, d.height, d.decode = m.width, max(m.height, -m.height), m.decode
		return d.pages(r)
	}
	config, err := bmp.DecodeConfig(buffered(r))
	if errors.Is(err, bmp.ErrUnsupported) {
		return nil, stored.Unsupported("a compressed or OS/2 BMP", "PNG")
	}
	if err != nil {
		return nil, decodingError("BMP", err)
	}
	if d.width, d.height, d.samples = config.Width, config.Height, typeOf(config.ColorModel); bits <= 8 {
		d.heldBytes = 1
	}
	return d.pages(r)
}

const bmpMasks, bmpMasksEnd = 54, 70

// maskedBMP has pixels of 2 or 4 bytes, whose red, green, blue and alpha are picked by masks. The library takes only the usual ones.
type maskedBMP struct {
	// height is negative if the top row comes first.
	width, height, size, start int
	masks                      [4]uint32
}

func newMaskedBMP(header []byte, hasMasks, hasAlpha bool) maskedBMP {
	le := binary.LittleEndian
	m := maskedBMP{int(int32(le.Uint32(header[18:]))), int(int32(le.Uint32(header[22:]))), int(le.Uint16(header[28:])) / 8, int(le.Uint32(header[10:])), [4]uint32{0x7c00, 0x3e0, 0x1f}}
	hasAlpha = hasAlpha || le.Uint32(header[14:]) >= bmpMasksEnd-14
	for i := 0; hasMasks && bmpMasks+4*i+4 <= len(header) && (i < 3 || hasAlpha); i++ {
		m.masks[i] = le.Uint32(header[bmpMasks+4*i:])
	}
	return m
}

func (m maskedBMP) decode(r io.Reader) (image.Image, error) {
	img, row := image.NewNRGBA(image.Rect(0, 0, m.width, max(m.height, -m.height))), make([]byte, (m.width*m.size+3)&^3+2)
	_, err := io.CopyN(io.Discard, r, int64(m.start))
	for i := 0; i < img.Rect.Dy() && err == nil; i++ {
		_, err = io.ReadFull(r, row[:len(row)-2])
		dst := img.Pix[i*img.Stride:][:img.Stride]
		if m.height > 0 {
			dst = img.Pix[(m.height-1-i)*img.Stride:][:img.Stride]
		}
		for j := range dst {
			if mask := uint64(m.masks[j%4]); mask != 0 {
				dst[j] = byte((uint64(binary.LittleEndian.Uint32(row[j/4*m.size:]))&mask*0xff + mask/2) / mask)
			}
		}
	}
	return withoutPadding(img), err
}

func decodeBMP(r io.Reader) (image.Image, error) {
	img, err := bmp.Decode(r)
	if m, hasAlpha := img.(*image.NRGBA); hasAlpha && err == nil {
		return withoutPadding(m), nil
	}
	return img, err
}

// withoutPadding takes an alpha that is 0 everywhere for padding, as many writers mean it.
func withoutPadding(m *image.NRGBA) *image.NRGBA {
	for i := 3; i < len(m.Pix); i += 4 {
		if m.Pix[i] != 0 {
			return m
		}
	}
	for i := 3; i < len(m.Pix); i += 4 {
		m.Pix[i] = 0xff
	}
	return m
}
