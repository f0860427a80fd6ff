package imageio

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"image/jpeg"
	"io"

	"github.com/orientpipe/orientpipe/imageio/internal/codec"
	"github.com/orientpipe/orientpipe/imageio/internal/stored"
)

func init() {
	register(Format{
		Name: "JPEG", Extensions: []string{".jpg", ".jpeg", ".jpe", ".jfif"}, rank: 3,
		recognises: startsWith("\xff\xd8\xff"), open: oneFile(jpegPages),
	})
}

// The markers of JPEG segments.
const (
	jpegBaseline    = 0xc0
	jpegProgressive = 0xc2
	jpegHuffman     = 0xc4
	jpegLastFrame   = 0xcf
	jpegFirstReset  = 0xd0
	jpegStart       = 0xd8
	jpegScan        = 0xda
	jpegRestarts    = 0xdd
	jpegJFIF        = 0xe0
	jpegExif        = 0xe1
)

// jpegPages walks the segments before the first scan, for what image/jpeg does not tell.
func jpegPages(r *io.SectionReader) ([]stored.Picture, error) {
	be := binary.BigEndian
	d := decoded{format: "JPEG", leastBytes: 1.0 / codec.MaxJPEGRatio, decode: jpeg.Decode}
	var progressive, subsampled, restarts bool
	in := buffered(r)
	for {
		marker, data, err := nextJPEGSegment(in)
		if err != nil {
			return nil, decodingError("JPEG", err)
		}
		switch {
		case marker == jpegJFIF && len(data) >= 12 && bytes.HasPrefix(data, []byte("JFIF\x00")):
			d.pixelAspect = float64(be.Uint16(data[8:])) / float64(be.Uint16(data[10:]))
		case marker == jpegExif && d.exif == nil && bytes.HasPrefix(data, []byte("Exif\x00")):
			d.exif = data
		case marker == jpegRestarts && len(data) == 2:
			restarts = be.Uint16(data) > 0
		case marker >= jpegBaseline && marker <= jpegLastFrame && marker != jpegHuffman:
			if marker > jpegProgressive || len(data) < 9 || data[0] != 8 {
				return nil, stored.Unsupported("a 12-bit, lossless or arithmetic-coded JPEG", "PNG or TIFF")
			}
			if d.heldBytes > 0 {
				return nil, errors.New("damaged JPEG: it has two frame headers")
			}
			components := data[5]
			d.height, d.width = int(be.Uint16(data[1:])), int(be.Uint16(data[3:]))
			progressive, subsampled = marker == jpegProgressive, components > 1 && data[7] != 0x11
			d.heldBytes, d.samples = max(1, float64(components)), map[byte]string{1: "uint8", 4: "uint8 CMYK"}[components]
			if progressive { // every coefficient is held, in four bytes
				d.heldBytes *= 5
			}
		case marker == jpegScan:
			if progressive && subsampled && restarts {
				return nil, stored.Unsupported("a progressive JPEG with subsampled colour and restart markers", "baseline JPEG or PNG")
			}
			return d.pages(r)
		}
	}
}

// nextJPEGSegment skips stray bytes before a marker, as decoders do.
func nextJPEGSegment(in *bufio.Reader) (marker byte, data []byte, err error) {
	for previous := byte(0); previous != 0xff || marker == 0 || marker == 0xff || marker >= jpegFirstReset && marker <= jpegStart; {
		previous = marker
		if marker, err = in.ReadByte(); err != nil {
			return 0, nil, err
		}
	}
	var length uint16
	if err := binary.Read(in, binary.BigEndian, &length); err != nil {
		return 0, nil, err
	}
	data = make([]byte, max(length, 2)-2)
	_, err = io.ReadFull(in, data)
	return marker, data, err
}
