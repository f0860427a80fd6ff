package nd2

import (
	"cmp"
	"fmt"
	"image"
	"io"
	"slices"

	"github.com/orientpipe/orientpipe/imageio/internal/codec"
	"github.com/orientpipe/orientpipe/imageio/internal/stored"
	"github.com/orientpipe/orientpipe/raster"
)

// Pages returns the channels of a file's frames.
func Pages(r *io.SectionReader) ([]stored.Picture, error) {
	f := &file{r, map[string]int64{}}
	if err := f.readMap(); err != nil {
		return nil, err
	}
	attributes, err1 := f.tree("ImageAttributesLV")
	about, err2 := f.tree("ImageMetadataSeqLV|0")
	experiment, err3 := f.tree("ImageMetadataLV")
	if err := cmp.Or(err1, err2, err3); err != nil {
		return nil, err
	}
	frame, err := newFrame(attributes, about.at("sPicturePlanes"), r.Size())
	if err != nil {
		return nil, err
	}
	loops := readLoops(experiment)
	shared := stored.Series{ChannelNames: frame.names, Spacing: [3]float64{2: loops.sliceStep}}
	if about.int("bCalibrated") != 0 {
		shared.Spacing[0], shared.Spacing[1] = about.float("dCalibration"), about.float("dCalibration")
	}
	var pictures []stored.Picture
	series, frames := map[string]*stored.Series{}, 0
	for i := range min(attributes.int("uiSequenceCount"), len(f.chunks)) {
		chunk := f.chunks[fmt.Sprint("ImageDataSeq|", i)]
		if chunk == 0 {
			continue
		}
		key, name, at := loops.place(i)
		if frames++; series[key] == nil {
			series[key] = new(shared)
			series[key].Name = name
		}
		if len(pictures)+len(frame.channels) > stored.MaxPages {
			return nil, stored.ErrTooManyPages
		}
		for channel := range frame.channels {
			p := frame.picture(f, chunk, channel)
			p.Series, p.Position = series[key], stored.Position{Channel: channel + 1, Slice: at.Slice + 1, Time: at.Time + 1}
			pictures = append(pictures, p)
		}
	}
	for i := 0; int64(frames) < loops.frames() && i < len(pictures); i++ {
		pictures[i].Note = fmt.Sprintf("the acquisition stopped after %d of its %d frames", frames, loops.frames())
	}
	stored.Sort(pictures)
	return pictures, nil
}

// frame describes every frame of a file. Its channels are interleaved.
type frame struct {
	size             image.Point
	number           stored.Number
	samples, rowStep int
	deflated         bool
	channels         []stored.Colour
	names            []string
}

func newFrame(attributes, planes *node, fileSize int64) (*frame, error) {
	const floats, lossless, lossy = 2, 0, 1
	if attributes == nil {
		return nil, damaged("it has no image attributes")
	}
	f := &frame{
		size: image.Pt(attributes.int("uiWidth"), attributes.int("uiHeight")), number: stored.Number{Bits: attributes.int("uiBpcInMemory")},
		samples: attributes.int("uiComp"), rowStep: attributes.int("uiWidthBytes"),
		deflated: attributes.at("eCompression") != nil && attributes.int("eCompression") == lossless,
	}
	if attributes.int("ePixelType") == floats && f.number.Bits == 32 {
		f.number.Kind = stored.Float
	}
	if f.deflated {
		fileSize *= stored.MaxDeflateRatio
	}
	switch err := stored.CheckSize(f.size.X, f.size.Y); {
	case err != nil:
		return nil, err
	case attributes.int("eCompression") == lossy:
		return nil, stored.Unsupported("an ND2 with lossy compression", "OME-TIFF, or save it without that in NIS-Elements")
	case !slices.Contains([]int{8, 16, 32}, f.number.Bits) || f.samples < 1 || f.samples > 1<<12 || int64(f.rowStep) < stored.Product(f.size.X, f.samples, f.number.Bits/8):
		return nil, damaged("its attributes do not describe a picture")
	case stored.Product(f.rowStep, f.size.Y) > fileSize:
		return nil, stored.TooShort(f.size.X, f.size.Y)
	}
	for sample := 0; sample < f.samples; sample += f.channels[len(f.channels)-1].Model.Components() {
		name := fmt.Sprint("a", len(f.channels))
		plane, colour := cmp.Or(planes.at("sPlaneNew", name), planes.at("sPlane", name)), stored.Consecutive(stored.Grey, sample, false)
		if plane.int("uiCompCount") == 3 && sample+3 <= f.samples {
			colour = stored.Colour{Model: stored.RGB, Samples: []int{sample + 2, sample + 1, sample}}
		}
		f.channels, f.names = append(f.channels, colour), append(f.names, plane.string("sDescription"))
	}
	return f, nil
}

func (f *frame) layout(r io.ReaderAt, channel int) *stored.Layout {
	l := stored.Whole(r, 0, f.size.X, f.size.Y, f.samples, f.number, f.channels[channel])
	if l.RowStride = f.rowStep; f.deflated {
		l.Decode = func(dst, src []byte) error { return codec.Explain("ND2", codec.Zlib(dst, src)) }
	}
	return l
}

func (f *frame) picture(from *file, chunk int64, channel int) stored.Picture {
	const timeStamp = 8
	p := f.layout(from, channel).Picture()
	p.Open = func(request stored.Request) (raster.Source, error) {
		l := f.layout(from, channel)
		b, err := from.locate(chunk)
		if err != nil {
			return nil, err
		}
		least := l.BlockBytes()
		if l.Blocks[0] = (stored.Block{Offset: b.Offset + timeStamp, Length: b.Length - timeStamp}); f.deflated {
			least, err = least/stored.MaxDeflateRatio, stored.CheckMemory(least)
		}
		if err != nil || l.Blocks[0].Length < least {
			return nil, cmp.Or(err, stored.TooShort(f.size.X, f.size.Y))
		}
		return l.Open(request)
	}
	return p
}
