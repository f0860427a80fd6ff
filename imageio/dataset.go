// Package imageio reads image files as users save them, and streams pictures and float32 planes out.
//
// It reads TIFF, NPY, the usual photo formats, and what microscopes and scanners write: CZI, ND2, LIF, OME-Zarr, MRC, NIfTI
// and DICOM. It goes by content. Most are read piece by piece, so a page need not fit in memory.
// Errors name their cause but not the file.
package imageio

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"io"
	"io/fs"
	"math"
	"sync"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
	"github.com/orientpipe/orientpipe/internal/fault"
	"github.com/orientpipe/orientpipe/raster"
)

// The limits on what is read. A header is checked against them before anything is allocated.
const (
	// MaxSide is the most pixels across or down a page.
	MaxSide = stored.MaxSide
	// MaxPages is the most pages in a file.
	MaxPages = stored.MaxPages
	// MaxMemory is the most bytes for what can only be decoded whole: a compressed strip or tile,
	// or a PNG, JPEG, GIF, BMP or WebP.
	MaxMemory = stored.MaxMemory
)

// Dataset is an open image file, or a folder that has [Members]. It is safe for concurrent use.
type Dataset struct {
	// Format is the name of one of [Formats].
	Format string
	// Pages has at least one page, and Series groups them.
	Pages  []Page
	Series []Series
	// Sequential says that each page is made from the one before, so that opening them out of order is slow.
	Sequential bool
	// FromImageJ says that ImageJ wrote the file.
	FromImageJ bool

	pictures []stored.Picture
	close    func() error
}

// Open reads and checks a dataset's headers, but none of its pixels.
func Open(path string) (*Dataset, error) { return OpenFS(hostFS{}, path) }

// OpenFS is Open within a file system, whose files must be io.ReaderAts.
func OpenFS(fsys fs.FS, name string) (*Dataset, error) {
	if fsys == nil {
		return nil, errors.New("there is no file system to open it in")
	}
	d := new(Dataset)
	read := d.readFile
	if info, err := fs.Stat(fsys, name); err == nil && info.IsDir() {
		read = d.readFolder
	}
	format, err := read(fsys, name)
	if err == nil {
		err = d.describe(format)
	}
	if err != nil {
		_ = d.Close() // nothing was written
		return nil, err
	}
	return d, nil
}

func (d *Dataset) readFolder(fsys fs.FS, name string) (Format, error) {
	format, members := identifyFolder(fsys, name)
	if members == nil {
		return format, errors.New("not a regular file, a Zarr or a folder of one DICOM series")
	}
	var err error
	d.pictures, err = format.openFolder(fsys, name, members)
	return format, err
}

func (d *Dataset) readFile(fsys fs.FS, name string) (Format, error) {
	in, err := openEntry(fsys, headerOf(fsys, name))
	if err != nil {
		return Format{}, err
	}
	files := []io.Closer{in.Closer}
	in.keep = func(other io.Closer) { files = append(files, other) }
	d.close = sync.OnceValue(func() (err error) {
		for _, file := range files {
			err = cmp.Or(err, file.Close())
		}
		return err
	})
	format, err := identify(&in)
	if err == nil && format.ConvertTo != "" {
		err = stored.Unsupported(format.Name, format.ConvertTo)
	}
	if err == nil {
		d.pictures, err = format.open(in)
	}
	return format, err
}

func (d *Dataset) describe(format Format) error {
	if len(d.pictures) == 0 {
		return fmt.Errorf("this %s holds no picture", format.Name)
	}
	d.Format, d.Sequential, d.FromImageJ = format.Name, d.pictures[0].Sequential, d.pictures[0].ImageJ
	for i, s := range d.pictures {
		size := displayedSize(s, s.Orientation)
		if s.PixelAspect == 0 && s.Series != nil {
			s.PixelAspect = s.Series.Spacing[1] / s.Series.Spacing[0]
		}
		p := Page{
			Width: size.X, Height: size.Y, PixelAspect: plausibleAspect(s.PixelAspect),
			Channel: s.Channel, Slice: s.Slice, Time: s.Time, Memory: s.Memory, Note: s.Note,
		}
		if s.Orientation > 1 && s.Orientation <= 8 && !s.Untagged {
			p.Orientation = int(s.Orientation)
		}
		if s.Orientation.Transposes() {
			p.PixelAspect = 1 / p.PixelAspect
		}
		if i == 0 || !sameSeries(s, d.pictures[i-1]) {
			d.Series = append(d.Series, newSeries(s, i))
		}
		p.Series = len(d.Series) - 1
		d.Series[p.Series].add(p)
		p.Spacing = d.Series[p.Series].Spacing
		d.Pages = append(d.Pages, p)
	}
	return nil
}

func displayedSize(p stored.Picture, o stored.Orientation) image.Point {
	if o.Transposes() {
		return image.Pt(p.Height, p.Width)
	}
	return image.Pt(p.Width, p.Height)
}

// plausibleAspect returns 1 for a resolution that was never set, and for two resolutions that
// differ only by rounding, as 299.9994 and 300 dots an inch do.
func plausibleAspect(aspect float64) float64 {
	if aspect >= 1.0/64 && aspect <= 64 && math.Abs(aspect-1) > 1e-3 {
		return aspect
	}
	return 1
}

// Source returns one component of d.Pages[page], valid until d is closed. Formats that cannot be read
// piece by piece are decoded now, and the Source holds the page's Memory until it is dropped.
func (d *Dataset) Source(page int, component raster.Component) (raster.Source, error) {
	return d.Level(page, 0, component)
}

// Level is Source for one of the Levels of the page's series. Level 0 is the page itself.
func (d *Dataset) Level(page, level int, component raster.Component) (raster.Source, error) {
	if component < raster.Luma || component > raster.Blue {
		return nil, fmt.Errorf("there is no colour component %d", component)
	}
	return d.open(page, level, stored.Request{Component: component})
}

// Labels is Source for a mask or label image. Offset + Unit*sample is exactly the stored
// integer, or else Read fails. Colours give their luma, but a colour palette that starts with
// black gives its indices.
func (d *Dataset) Labels(page int) (raster.Source, error) {
	return d.open(page, 0, stored.Request{Labels: true})
}

func (d *Dataset) open(page, level int, request stored.Request) (raster.Source, error) {
	if page < 0 || page >= len(d.pictures) {
		return nil, fmt.Errorf("there is no page %d: the file has %d", page+1, len(d.pictures))
	}
	full := d.pictures[page]
	levels := []stored.Picture{full}
	if level > 0 && full.Levels != nil {
		levels = append(levels, full.Levels()...)
	}
	if level < 0 || level >= len(levels) {
		return nil, fmt.Errorf("page %d has no level %d", page+1, level)
	}
	src, err := levels[level].Open(request)
	if err != nil {
		return nil, err
	}
	if info := src.Info(); level == 0 && full.DataBar > 0 && d.Pages[page].Orientation == 0 {
		info.DataBar = full.DataBar
		src = raster.WithInfo(src, info)
	}
	return full.Orientation.Display(src, d.Pages[page].PixelAspect), nil
}

// Close closes the dataset's files. Closing it again does nothing.
func (d *Dataset) Close() error {
	if d == nil || d.close == nil {
		return nil
	}
	return fault.WithoutPath(d.close())
}
