package tiff

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
)

// ome is the part of the OME-XML schema that places a file's directories in their images.
type ome struct {
	XMLName    xml.Name   `xml:"OME"`
	UUID       string     `xml:"UUID,attr"`
	Images     []omeImage `xml:"Image"`
	BinaryOnly struct {
		MetadataFile string `xml:",attr"`
	}
}

type omeImage struct {
	Name   string `xml:",attr"`
	Pixels omePixels
}

type omePixels struct {
	DimensionOrder    string  `xml:",attr"`
	SizeC             int     `xml:",attr"`
	SizeZ             int     `xml:",attr"`
	SizeT             int     `xml:",attr"`
	PhysicalSizeX     float64 `xml:",attr"`
	PhysicalSizeY     float64 `xml:",attr"`
	PhysicalSizeZ     string  `xml:",attr"` // as text, so that a bad one does not cost the rest
	PhysicalSizeZUnit string  `xml:",attr"`
	PhysicalSizeXUnit string  `xml:",attr"`
	PhysicalSizeYUnit string  `xml:",attr"`
	Channel           []struct {
		Name            string `xml:",attr"`
		SamplesPerPixel int    `xml:",attr"`
	}
	TiffData []omeRun
}

// omeRun is consecutive directories that hold consecutive planes.
type omeRun struct {
	IFD        *int `xml:",attr"`
	PlaneCount *int `xml:",attr"`
	FirstC     int  `xml:",attr"`
	FirstZ     int  `xml:",attr"`
	FirstT     int  `xml:",attr"`
	UUID       string
}

// omePlane is what OME says about a directory. Its zero value says nothing.
type omePlane struct {
	stored.Position
	pixelAspect float64
	series      *stored.Series
}

// parseOME returns nil for any other description.
func parseOME(description string) *ome {
	if !strings.Contains(description, "openmicroscopy.org") {
		return nil
	}
	var o ome
	if stored.ParseXML(description, &o) != nil {
		return nil
	}
	return &o
}

// readSharedMetadata takes the images from the file that describes the whole set, if that is another. It says if it cannot.
func (o *ome) readSharedMetadata(sibling func(string, func(*io.SectionReader) error) error) (note string) {
	if o == nil || o.BinaryOnly.MetadataFile == "" {
		return ""
	}
	name := path.Base(strings.ReplaceAll(o.BinaryOnly.MetadataFile, `\`, "/"))
	err := sibling(name, func(r *io.SectionReader) error {
		var text string
		if f, err := openFile(r, r.Size()); err == nil {
			text = f.directory(f.first).text(tagDescription)
		} else if data, err := stored.Bytes(r, 0, min(r.Size(), maxTagBytes)); err == nil {
			text = string(data)
		}
		if shared := parseOME(text); shared != nil {
			o.Images = shared.Images
			return nil
		}
		return errors.New("it has no OME metadata")
	})
	if err != nil {
		return fmt.Sprintf("its pixel size and axes are in %s, which cannot be read (%v)", name, err)
	}
	return ""
}

// planes returns what is known about each of the file's directories.
func (o *ome) planes(directories int) []omePlane {
	planes := make([]omePlane, directories)
	files := map[string]bool{}
	for _, image := range o.Images {
		p, series := image.Pixels, image.series()
		aspect := p.PhysicalSizeY / p.PhysicalSizeX * unitRatio(cmp.Or(p.PhysicalSizeYUnit, "µm"), cmp.Or(p.PhysicalSizeXUnit, "µm"))
		for _, run := range p.TiffData {
			id := strings.TrimSpace(run.UUID)
			if id != "" && o.UUID != "" && id != o.UUID {
				continue // in another file of the set
			}
			files[id] = true
			first, count := 0, directories
			if run.IFD != nil {
				first, count = max(*run.IFD, 0), 1
			}
			if run.PlaneCount != nil {
				count = *run.PlaneCount
			}
			at, more := stored.Position{Channel: run.FirstC + 1, Slice: run.FirstZ + 1, Time: run.FirstT + 1}, true
			for i := first; more && i < directories && i-first < count && planes[i].Position == (stored.Position{}); i++ {
				planes[i] = omePlane{at, aspect, series}
				more = p.advance(&at)
			}
		}
	}
	if o.UUID == "" && len(files) > 1 { // nothing says which file of the set this is
		for i := range planes {
			planes[i].Position = stored.Position{}
		}
	}
	return planes
}

func (image omeImage) series() *stored.Series {
	p := image.Pixels
	inMicrometres := func(size float64, unit string) float64 { return size * unitRatio(cmp.Or(unit, "µm"), "µm") }
	depth, _ := strconv.ParseFloat(p.PhysicalSizeZ, 64)
	s := &stored.Series{Name: image.Name, Spacing: [3]float64{
		inMicrometres(p.PhysicalSizeX, p.PhysicalSizeXUnit), inMicrometres(p.PhysicalSizeY, p.PhysicalSizeYUnit), inMicrometres(depth, p.PhysicalSizeZUnit),
	}}
	for _, channel := range p.Channel {
		s.ChannelNames = append(s.ChannelNames, channel.Name)
	}
	return s
}

// advance moves to the image's next plane, and reports whether there is one.
func (p *omePixels) advance(at *stored.Position) bool {
	channels := p.SizeC
	if len(p.Channel) > 0 { // SizeC counts red, green and blue apart, though they share a plane
		channels /= max(p.Channel[0].SamplesPerPixel, 1)
	}
	for _, axis := range p.DimensionOrder[:min(len(p.DimensionOrder), len("XYCZT"))] {
		index, size := &at.Channel, channels
		switch axis {
		case 'C':
		case 'Z':
			index, size = &at.Slice, p.SizeZ
		case 'T':
			index, size = &at.Time, p.SizeT
		default:
			continue
		}
		if *index < size {
			*index++
			return true
		}
		*index = 1
	}
	return false
}
