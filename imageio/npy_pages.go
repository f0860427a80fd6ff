package imageio

import (
	"fmt"
	"io"
	"slices"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
	"github.com/orientpipe/orientpipe/raster"
)

func init() {
	register(Format{
		Name: "NPY", Extensions: []string{".npy"}, rank: 8,
		recognises: startsWith(npyMagic), open: oneFile(npyPages),
	})
}

// npyPicture is an array seen as (stack..., height, width, channels).
type npyPicture struct {
	*npyArray
	stack                   []int
	height, width, channels int
}

func npyPages(r *io.SectionReader) ([]stored.Picture, error) {
	a, err := readNPYHeader(r)
	if err != nil {
		return nil, err
	}
	if len(a.shape) < 2 {
		return nil, fmt.Errorf("not a 2-D array: its shape is %v", a.shape)
	}
	if a.count == 0 {
		return nil, fmt.Errorf("the array is empty: its shape is %v", a.shape)
	}
	p, axes := npyPicture{npyArray: a, channels: 1}, a.shape
	if n := len(axes); channelsLast(axes) {
		p.channels, axes = axes[n-1], axes[:n-1]
	}
	p.stack, p.height, p.width = axes[:len(axes)-2], axes[len(axes)-2], axes[len(axes)-1]
	if err := stored.CheckSize(p.width, p.height); err != nil {
		return nil, err
	}
	colour := p.channels == 3 || p.channels == 4
	perImage := p.channels
	if colour {
		perImage = 1
	}
	if p.images()*perImage > stored.MaxPages {
		return nil, stored.ErrTooManyPages
	}
	var pages []stored.Picture
	for image := range p.images() {
		for channel := range perImage {
			c := stored.Consecutive(stored.Grey, channel, false)
			if colour {
				c = stored.Consecutive(stored.RGB, 0, p.channels == 4)
			}
			page := p.layout(r, image, c).Picture()
			page.Open = func(request stored.Request) (raster.Source, error) { return p.layout(r, image, c).Open(request) }
			if a.fortran {
				page.Orientation, page.Untagged = stored.Transposed, true
			}
			if perImage > 1 {
				page.Channel = channel + 1
			}
			pages = append(pages, page)
		}
	}
	return pages, nil
}

// channelsLast reports whether an array's last axis is too short to be the width of its pictures.
func channelsLast(shape []int) bool {
	const mostChannels = 16
	n := len(shape)
	return n > 2 && (shape[n-1] <= 4 || shape[n-1] <= mostChannels && min(shape[n-2], shape[n-3]) > mostChannels)
}

func (p npyPicture) images() int { return p.count / (p.height * p.width * p.channels) }

func (p npyPicture) layout(r io.ReaderAt, image int, c stored.Colour) *stored.Layout {
	if !p.fortran {
		l := stored.Whole(r, p.offset, p.width, p.height, p.channels, p.number, c)
		l.Blocks[0].Offset += int64(image) * l.BlockBytes()
		return l
	}
	// With the axes reversed, the channels are planes and the stack's images are interleaved.
	l := stored.Whole(r, p.offset, p.height, p.width, p.images(), p.number, c)
	l.Blocks, l.Samples = nil, slices.Clone(c.Samples)
	for plane, channel := range c.Samples {
		l.Blocks = append(l.Blocks, stored.Block{Offset: p.offset + int64(channel)*l.BlockBytes(), Length: l.BlockBytes()})
		l.Samples[plane] = plane*l.Interleaved + fortranIndex(image, p.stack)
	}
	return l
}
