package tiff

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
	"github.com/orientpipe/orientpipe/raster"
)

// shapedPrefix starts the description that tifffile writes.
const shapedPrefix = `{"shape"`

var errCameraRaw = errors.New("camera raw files are not supported: export a 16-bit TIFF")

// reader gathers a file's pages. It keeps no directory, so a long stack takes little memory:
// a page's own is read again when the page is opened.
type reader struct {
	*file
	description string // of the first directory
	imageJ      imageJ
	ome         *ome
	series      *stored.Series // of the pages that OME does not place
	// allowance is the bytes of tags that may still be read, since directories can share them.
	allowance int64
	pages     []stored.Picture
	// cutShort says that the last directory points beyond the file.
	cutShort bool
}

// Pages checks every directory of a TIFF, and returns its pages. sibling lends another file of its folder.
func Pages(r io.ReaderAt, size int64, sibling func(name string, use func(*io.SectionReader) error) error) ([]stored.Picture, error) {
	f, err := openFile(r, size)
	if err != nil {
		return nil, err
	}
	first := f.directory(f.first)
	t := &reader{file: f, description: first.text(tagDescription), allowance: 16*size + 1<<20}
	t.imageJ, t.ome = parseImageJ(t.description), parseOME(t.description)
	if t.series, f.isLSM = t.imageJ.series(first), first.has(tagZeissLSM); t.series == nil {
		t.series = t.calibration(first)
	}
	note := t.ome.readSharedMetadata(sibling)
	if first.has(tagDNGVersion) {
		return nil, errCameraRaw
	}
	offsets, pictures, err := t.chain()
	if err != nil {
		return nil, err
	}
	planes := make([]omePlane, len(offsets))
	if t.ome != nil {
		planes = t.ome.planes(len(offsets))
	}
	for nth, i := range pictures {
		next := len(offsets)
		if nth+1 < len(pictures) {
			next = pictures[nth+1]
		}
		if err := t.add(offsets[i], offsets[i+1:next], planes[i], len(offsets) == 1); err != nil {
			if len(pictures) > 1 {
				err = fmt.Errorf("page %d: %w", len(t.pages)+1, err)
			}
			return nil, err
		}
	}
	if t.imageJ != nil && t.ome == nil {
		if shape := t.imageJ.hyperstack(); len(t.pages) > 1 && shape.Images() == len(t.pages) {
			for i := range t.pages {
				t.pages[i].Position = shape.Position(i)
			}
		}
	}
	if lsm := first.lsm(); lsm != nil {
		lsm.place(t.pages)
	}
	if t.cutShort {
		note = fmt.Sprintf("the file is cut short after page %d", len(t.pages))
	}
	for i := range t.pages {
		t.pages[i].Note = cmp.Or(note, t.pages[i].Note)
	}
	return t.pages, nil
}

// spend counts what has been read for a directory against the allowance.
func (t *reader) spend(d *directory) error {
	if t.allowance -= d.bytesRead; t.allowance < 0 {
		return damaged("its directories overlap")
	}
	return d.err
}

// The bits of NewSubfileType, and the value of SubfileType, that mark a directory as no page.
const reducedFile, maskFile, oldReducedFile = 1, 4, 2

// chain returns the offsets of all directories, and the indices of those that are not
// thumbnails, pyramid levels or transparency masks.
func (t *reader) chain() (offsets []int64, pictures []int, err error) {
	seen := map[int64]bool{}
	hasSubIFDs, lens := false, 0.0
	for offset := t.first; offset != 0; {
		if seen[offset] {
			return nil, nil, damaged("its directories form a loop")
		}
		if len(offsets) == stored.MaxPages {
			return nil, nil, stored.ErrTooManyPages
		}
		// A file that says how many pages it has was finished, and has lost some since.
		finished := t.imageJ != nil || t.ome != nil || strings.HasPrefix(t.description, shapedPrefix)
		if t.cutShort = len(offsets) > 0 && offset >= t.size && !finished; t.cutShort {
			break
		}
		d := t.directory(offset)
		// A Hamamatsu slide has its levels by their lens, and its overview and map by a negative one.
		reduced := d.has(tagNDPILens) && !(d.real(tagNDPILens) >= lens)
		if lens = max(lens, d.real(tagNDPILens)); !reduced && d.int(tagNewSubfileType, 0)&(reducedFile|maskFile) == 0 && d.int(tagSubfileType, 0) != oldReducedFile {
			pictures = append(pictures, len(offsets))
		}
		if err := t.spend(d); err != nil {
			return nil, nil, err
		}
		if d.has(tagCanonRaw) {
			return nil, nil, errCameraRaw
		}
		hasSubIFDs = hasSubIFDs || d.has(tagSubIFDs)
		seen[offset] = true
		offsets, offset = append(offsets, offset), d.next
	}
	switch {
	case len(offsets) == 0:
		return nil, nil, fmt.Errorf("%w: it has no pages", stored.ErrTruncated)
	case len(pictures) == 0 && hasSubIFDs:
		return nil, nil, errCameraRaw
	case len(offsets) > 1 && t.wordSize == 4 && t.size > math.MaxUint32:
		return nil, nil, errors.New("a TIFF above 4 GiB that is not a BigTIFF has unreliable offsets: convert it to OME-TIFF")
	case len(pictures) == 0, strings.HasPrefix(t.description, "Aperio"):
		// One level that was cut out of a pyramid, or a slide whose lower levels are not marked.
		pictures = []int{0}
	}
	return offsets, pictures, nil
}

// add appends the pages of one directory. Those that follow it and are no pages may be its levels.
func (t *reader) add(offset int64, following []int64, plane omePlane, alone bool) error {
	d := t.directory(offset)
	l, colours, err := t.describe(d)
	if err != nil {
		return err
	}
	images := 1
	if alone {
		if images, err = t.contiguousImages(d, l, offset); err != nil {
			return err
		}
	}
	if len(t.pages)+images*len(colours) > stored.MaxPages {
		return stored.ErrTooManyPages
	}
	l.Colour = colours[0]
	page := stored.Picture{
		Width: l.Width, Height: l.Height, PixelAspect: d.pixelAspect() * t.imageJ.unitRatio(),
		Orientation: d.orientation(), Position: plane.Position, Memory: l.Memory(), Series: cmp.Or(plane.series, t.series),
		Type: l.Type(), DataBar: d.dataBar(l.Height), ImageJ: t.imageJ != nil,
	}
	if t.imageJ == nil && t.series != nil && t.series.Spacing[0] > 0 {
		page.PixelAspect = t.series.Spacing[1] / t.series.Spacing[0]
	}
	if t.planesAsColours(d) && len(colours) == 1 {
		page.Note = "its three planes are marked as red, green and blue, and are mixed; if they are a stack, choose one with --plane, or save it with photometric='minisblack'"
	}
	if plane.pixelAspect > 0 && !math.IsInf(plane.pixelAspect, 0) {
		page.PixelAspect = plane.pixelAspect
	}
	for image := range images {
		for colour := range colours {
			if len(colours) > 1 {
				page.Channel = max(plane.Channel-1, 0)*len(colours) + colour + 1
			}
			page.Open = func(request stored.Request) (raster.Source, error) { return t.open(offset, image, colour, request) }
			if images == 1 && (len(following) > 0 || d.has(tagSubIFDs)) {
				page.Levels = func() []stored.Picture { return t.levels(offset, following, colour) }
			}
			t.pages = append(t.pages, page)
		}
	}
	return t.spend(d)
}

func (t *reader) describe(d *directory) (*stored.Layout, []stored.Colour, error) {
	l, err := d.layout()
	if err != nil {
		return nil, nil, err
	}
	model, err := d.model((t.imageJ != nil || t.ome != nil || d.has(tagZeissSEM)) && t.imageJ["8bitcolor"] != "true")
	if err != nil {
		return nil, nil, err
	}
	// Hardly anyone stores an alpha in a plane of its own, and many have four planes.
	fourPlanes := t.planesAsColours(d) && d.samples() == 4
	if fourPlanes {
		model = stored.Grey
	}
	colours, err := d.colours(l.Number, model, !fourPlanes)
	return l, colours, cmp.Or(d.err, err)
}

func (t *reader) open(offset int64, image, colour int, request stored.Request) (raster.Source, error) {
	d := t.directory(offset)
	l, colours, err := t.describe(d)
	if err != nil {
		return nil, err
	}
	if colour >= len(colours) {
		return nil, errors.New("the file changed while it was being read")
	}
	if l.Colour = colours[colour]; l.Model == stored.Indexed {
		if l.Palette = d.palette(l.Bits); d.err != nil {
			return nil, d.err
		}
	}
	for i := range l.Blocks {
		l.Blocks[i].Offset += int64(image*len(l.Blocks)) * l.BlockBytes()
	}
	return l.Open(request)
}

// contiguousImages returns the number of images behind a file's only directory. ImageJ above
// 4 GiB, MetaMorph and tifffile can store a whole stack there, one image after another.
func (t *reader) contiguousImages(d *directory, l *stored.Layout, offset int64) (int, error) {
	images := t.imageJ.count("images")
	start, length := l.Blocks[0].Offset, int64(len(l.Blocks))*l.BlockBytes()
	contiguous := l.Decode == nil && l.BlocksPerPlane() == 1
	// A program that saves one page of a stack may copy its description.
	if t.imageJ != nil && (!contiguous || offset > start || t.size <= start+length) {
		return 1, nil
	}
	var shaped struct {
		Shape     []float64
		Truncated bool
	}
	if strings.HasPrefix(t.description, "{") && json.Unmarshal([]byte(t.description), &shaped) == nil && shaped.Truncated {
		samples := 1.0
		for _, n := range shaped.Shape {
			samples *= n
		}
		images = int(min(samples/float64(l.Width*l.Height*d.samples()), stored.MaxPages+1))
	}
	if d.has(tagMetaMorphPlanes) {
		images = int(min(d.fields[tagMetaMorphPlanes].count, stored.MaxPages+1))
	}
	switch {
	case images <= 1:
		return 1, nil
	case !contiguous:
		return 0, unsupported("a compressed or tiled stack in one directory")
	case (t.size-start)/length < int64(images):
		return 0, fmt.Errorf("%w: it holds %d of its %d pages", stored.ErrTruncated, (t.size-start)/length, images)
	}
	return images, nil
}
