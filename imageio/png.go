package imageio

import (
	"encoding/binary"
	"image/png"
	"io"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
	"github.com/orientpipe/orientpipe/raster"
)

func init() {
	register(Format{
		Name: "PNG", Extensions: []string{".png"}, rank: 2,
		recognises: startsWith(pngSignature), open: oneFile(pngPages),
	})
}

const pngSignature = "\x89PNG\r\n\x1a\n"

// The bits of a PNG's colour type.
const (
	pngIndexed = 1 << iota
	pngColour
	pngAlpha
)

// pngHeader is what a PNG's chunks say that image/png does not tell.
type pngHeader struct {
	decoded
	depth, colourType     int
	interlaced, colourKey bool
	dataChunks            []stored.Block
}

func pngPages(r *io.SectionReader) ([]stored.Picture, error) {
	const maxDeflateRatio = 1032
	h, err := readPNGHeader(r)
	if err != nil {
		return nil, err
	}
	h.leastBytes = float64(h.depth) / 8 / maxDeflateRatio
	h.heldBytes = max(1, float64(h.depth)/8)
	if h.depth < 8 || h.colourType&pngIndexed != 0 || h.interlaced || h.colourKey {
		if h.colourType&pngIndexed == 0 && (h.colourType != 0 || h.colourKey) {
			h.heldBytes *= 4
		}
		if h.interlaced { // the passes are held too
			h.heldBytes *= 2
		}
		return h.pages(r)
	}

	model := stored.Grey
	if h.colourType&pngColour != 0 {
		model = stored.RGB
	}
	colour := stored.Consecutive(model, 0, h.colourType&pngAlpha != 0)
	h.heldBytes *= float64(len(colour.Samples))
	pages, err := h.pages(r)
	if err != nil {
		return nil, err
	}
	l := stored.Whole(r, 0, h.width, h.height, len(colour.Samples), stored.Number{Bits: h.depth, BigEndian: true}, colour)
	pages[0].Open = func(request stored.Request) (raster.Source, error) { return openPlainPNG(*l, h.dataChunks, request) }
	return pages, nil
}

func readPNGHeader(r *io.SectionReader) (*pngHeader, error) {
	be := binary.BigEndian
	config, err := png.DecodeConfig(io.NewSectionReader(r, 0, r.Size()))
	if err != nil {
		return nil, decodingError("PNG", err)
	}
	h := &pngHeader{format: "PNG", samples: typeOf(config.ColorModel), width: config.Width, height: config.Height, decode: png.Decode}
	for offset := int64(len(pngSignature)); ; {
		header, err := stored.Bytes(r, offset, 8)
		if err != nil {
			return nil, err
		}
		length, kind := int64(be.Uint32(header)), string(header[4:])
		var data []byte
		if kind == "IHDR" || kind == "pHYs" || kind == "acTL" || kind == "eXIf" {
			if data, err = stored.Bytes(r, offset+8, min(length, maxExif)); err != nil {
				return nil, err
			}
		}
		switch {
		case kind == "IHDR" && h.depth == 0: // the one that DecodeConfig has checked
			h.depth, h.colourType, h.interlaced = int(data[8]), int(data[9]), data[12] != 0
		case kind == "IDAT":
			h.dataChunks = append(h.dataChunks, stored.Block{Offset: offset + 8, Length: length})
		case kind == "tRNS":
			h.colourKey = true
		case kind == "pHYs" && length == 9:
			h.pixelAspect = float64(be.Uint32(data)) / float64(be.Uint32(data[4:]))
		case kind == "acTL" && length == 8 && be.Uint32(data) > 1:
			return nil, stored.Unsupported("an animated PNG", "a TIFF stack")
		case kind == "eXIf":
			h.exif = data
		case kind == "IEND":
			return h, nil
		}
		offset += 8 + length + 4
	}
}
