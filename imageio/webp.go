package imageio

import (
	"encoding/binary"
	"errors"
	"image"
	"io"
	"math"

	"golang.org/x/image/webp"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
)

func init() {
	register(Format{
		Name: "WebP", Extensions: []string{".webp"}, rank: 6,
		recognises: func(h head) bool { return h.has(0, "RIFF") && h.has(8, "WEBP") }, open: oneFile(webpPages),
	})
}

// webpPages walks the chunks for what the decoder does not tell.
func webpPages(r *io.SectionReader) ([]stored.Picture, error) {
	le := binary.LittleEndian
	header, err := stored.Bytes(r, 0, 8)
	if err != nil {
		return nil, err
	}
	end := 8 + int64(le.Uint32(header[4:]))
	if end > r.Size() {
		return nil, stored.ErrTruncated
	}
	d := decoded{format: "WebP", heldBytes: 8, decode: decodeWebP}
	for offset := int64(12); offset+8 <= end; {
		if header, err = stored.Bytes(r, offset, 8); err != nil {
			return nil, err
		}
		length := int64(le.Uint32(header[4:]))
		if offset+8+length > end {
			return nil, errors.New("damaged WebP: a chunk runs past its end")
		}
		switch string(header[:4]) {
		case "ANMF":
			return nil, stored.Unsupported("an animated WebP", "a TIFF stack")
		case "EXIF":
			if d.exif, err = stored.Bytes(r, offset+8, min(length, maxExif)); err != nil {
				return nil, err
			}
		}
		offset += 8 + length + length%2
	}
	config, err := webp.DecodeConfig(buffered(r))
	if err != nil {
		return nil, decodingError("WebP", err)
	}
	d.width, d.height = config.Width, config.Height
	return d.pages(r)
}

// decodeWebP stretches a lossy picture from video range to the full range that image.YCbCr means.
func decodeWebP(r io.Reader) (image.Image, error) {
	img, err := webp.Decode(r)
	planes, _ := img.(*image.YCbCr)
	if withAlpha, ok := img.(*image.NYCbCrA); ok {
		planes = &withAlpha.YCbCr
	}
	if err == nil && planes != nil {
		stretch(planes.Y, 16, 0, 255.0/219)
		stretch(planes.Cb, 128, 128, 255.0/224)
		stretch(planes.Cr, 128, 128, 255.0/224)
	}
	return img, err
}

func stretch(plane []byte, from, to, gain float64) {
	var table [256]byte
	for i := range table {
		table[i] = byte(min(max(math.Round(to+gain*(float64(i)-from)), 0), 255))
	}
	for i, v := range plane {
		plane[i] = table[v]
	}
}
