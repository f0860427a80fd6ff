package heif

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"io"
	"slices"
	"strings"

	"github.com/gen2brain/avif"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
	"github.com/orientpipe/orientpipe/raster"
)

// Pages returns the pictures that a viewer would list, the primary one first.
func Pages(r *io.SectionReader) (pictures []stored.Picture, err error) {
	c, err := readContainer(r)
	if err != nil {
		return nil, err
	}
	for _, it := range c.items {
		coded := cmp.Or(it.first, it)
		if it.id != c.primary && (it.serves || it.kind != "grid" && it.first != nil || coded.kind != "hvc1" && coded.kind != "av01") {
			continue
		}
		p, err := c.picture(r, it, coded)
		if err != nil {
			return nil, err
		}
		if it.id == c.primary {
			pictures = slices.Insert(pictures, 0, p)
		} else {
			pictures = append(pictures, p)
		}
	}
	return pictures, nil
}

func (c container) picture(r *io.SectionReader, it, coded *item) (stored.Picture, error) {
	// The decoders have 4 GiB between them and their result. No picture codes in under a byte for so many pixels.
	const bytesPerPixel, mostPixels, maxRatio = 16, 1 << 28, 1 << 16
	if coded.kind != "hvc1" && coded.kind != "av01" {
		return stored.Picture{}, stored.Unsupported(fmt.Sprintf("HEIF coded as %q", coded.kind), "PNG or TIFF")
	}
	if err := cmp.Or(stored.CheckSize(it.size.X, it.size.Y), stored.CheckSize(coded.size.X, coded.size.Y)); err != nil {
		return stored.Picture{}, err
	}
	pixels := max(stored.Product(it.size.X, it.size.Y), stored.Product(coded.size.X, coded.size.Y))
	if pixels > mostPixels || pixels/maxRatio > r.Size() {
		return stored.Picture{}, stored.Unsupported(fmt.Sprintf("a HEIC or AVIF of %d x %d pixels", it.size.X, it.size.Y), "TIFF")
	}
	crop := cmp.Or(it.crop.Intersect(image.Rectangle{Max: it.size}), image.Rectangle{Max: it.size})
	p := stored.Picture{
		Width: crop.Dx(), Height: crop.Dy(), Orientation: it.orientation, Untagged: true, Memory: bytesPerPixel*pixels + 2*r.Size(),
		Type: fmt.Sprint("uint", max(it.depth, coded.depth)), Series: new(stored.Series),
	}
	if !it.grey && !coded.grey {
		p.Type += " RGB"
	}
	depth := max(it.depth, coded.depth)
	if depth < 8 || depth > 16 {
		return p, stored.Damaged("HEIF", "its samples have %d bits", depth)
	}
	if coded.kind == "hvc1" && depth > 8 && !it.grey && !coded.grey {
		p.Note = fmt.Sprintf("only the top 8 of its %d bits are decoded", depth)
	}
	p.Open = func(request stored.Request) (raster.Source, error) {
		file, err := stored.Bytes(r, 0, r.Size())
		if err != nil {
			return nil, err
		}
		var img image.Image
		if coded.kind == "hvc1" {
			img, err = c.decodeHEVC(file, it, coded)
		} else {
			img, err = decode(avif.Decode, c.withPrimary(file, it))
		}
		if err != nil {
			return nil, err
		}
		if !crop.In(img.Bounds()) {
			return nil, errSizes
		}
		colours := coded.colours
		if it.colours.stated {
			colours = it.colours
		}
		return source(img, crop, colours, depth, request.Component), nil
	}
	return p, nil
}

var errSizes = stored.Damaged("HEIF", "its headers disagree on its size")

// withPrimary returns a copy of the file in which an item is the primary one, since the decoders give no other.
func (c container) withPrimary(file []byte, it *item) []byte {
	file = slices.Clone(file)
	copy(file[c.primaryField.Offset:], uint32s(it.id)[4-c.primaryField.Length:])
	file[it.flags] = 0
	return file
}

func decode(decoder func(io.Reader) (image.Image, error), file []byte) (image.Image, error) {
	img, err := decoder(bytes.NewReader(file))
	if err != nil {
		line, _, _ := strings.Cut(err.Error(), "\n")
		return nil, fmt.Errorf("cannot decode the picture: %s", line)
	}
	return img, nil
}
