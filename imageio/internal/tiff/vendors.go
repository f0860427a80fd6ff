package tiff

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
	"github.com/orientpipe/orientpipe/internal/units"
)

// calibration returns what the first directory says about the pixels of a file that is neither ImageJ's nor OME's, or nil.
func (t *reader) calibration(first *directory) *stored.Series {
	// A scanner's or a printer's resolution says nothing about a specimen.
	const coarsest, inches, centimetres = 10, 2, 3
	if lsm := first.lsm(); lsm != nil {
		return &stored.Series{Spacing: [3]float64{1e6 * lsm.Voxel[0], 1e6 * lsm.Voxel[1], 1e6 * lsm.Voxel[2]}}
	}
	var x, y float64
	switch {
	case first.has(tagFEI):
		text := first.text(tagFEI)
		x, y = 1e6*numberAfter(text, "\nPixelWidth="), 1e6*numberAfter(text, "\nPixelHeight=")
	case first.has(tagZeissSEM): // its own pixel size assumes 1024 columns
		_, width, _ := strings.Cut(strings.ToValidUTF8(string(first.bytes(tagZeissSEM, maxTagBytes)), "µ"), "\nAP_WIDTH\r\n")
		if words := strings.Fields(width[:min(len(width), 64)]); len(words) > 3 {
			x = numberAfter(words[2], "") * units.Micrometres(words[3]) / float64(first.int(tagWidth, 0))
		}
		y = x
	case strings.HasPrefix(t.description, "Aperio"):
		x = numberAfter(t.description, "|MPP = ")
		y = x
	default:
		unit := map[int]float64{inches: units.Micrometres("in"), centimetres: units.Micrometres("cm")}[first.int(tagResolutionUnit, inches)]
		if x, y = unit/first.real(tagXResolution), unit/first.real(tagYResolution); !(x < coarsest) {
			return nil
		}
	}
	return &stored.Series{Spacing: [3]float64{x, y}}
}

// numberAfter returns the number that follows a key, or 0.
func numberAfter(text, key string) (v float64) {
	if _, rest, found := strings.Cut(text, key); found {
		_, _ = fmt.Sscanf(rest, "%g", &v) // it stays 0
	}
	return v
}

// dataBar returns how many rows lie below the picture of an FEI microscope.
func (d *directory) dataBar(height int) int {
	text := d.text(tagFEI)
	if rows := numberAfter(text, "\nResolutionY="); rows > 0 && rows < float64(height) && numberAfter(text, "\nResolutionX=") == float64(d.int(tagWidth, 0)) {
		return height - int(rows)
	}
	return 0
}

// lsmInfo is the start of Zeiss's CZ_LSMINFO.
type lsmInfo struct {
	_                       [4]int32
	Slices, Channels, Times int32
	_                       [3]int32
	Voxel                   [3]float64
}

func (d *directory) lsm() *lsmInfo {
	var info lsmInfo
	if _, err := binary.Decode(d.bytes(tagZeissLSM, 64), binary.LittleEndian, &info); err != nil {
		return nil
	}
	return &info
}

// place gives each page of an LSM its slice and time. What lies beyond those is further positions.
func (l *lsmInfo) place(pages []stored.Picture) {
	channels, depth, times := int(l.Channels), int(l.Slices), int(l.Times)
	each := stored.Product(channels, depth, times)
	if each == 0 || int64(len(pages))%each != 0 {
		return
	}
	for part := range slices.Chunk(pages, int(each)) {
		series := *part[0].Series
		for i := range part {
			part[i].Series, part[i].Position = &series, Hyperstack{channels, depth, times}.Position(i)
		}
	}
}

// planesAsColours reports whether a directory is what tifffile makes of an array of 3 or 4 planes unless it is told otherwise.
func (t *reader) planesAsColours(d *directory) bool {
	return strings.HasPrefix(t.description, shapedPrefix) && !strings.Contains(t.description, `"axes"`) && d.int(tagPlanar, 1) == 2 && d.photometric() == rgb
}
