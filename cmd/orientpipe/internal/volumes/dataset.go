package volumes

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/pages"
	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/volume"
)

// dataset is an input or a mask: a file that imageio opens, or a folder of numbered slices, with a series for each sequence.
type dataset struct {
	// Dataset only describes the pages of numbered slices.
	*imageio.Dataset
	// files has the file of each of those pages.
	files []string
}

func openDataset(path string) (*dataset, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() || imageio.Members(path) != nil {
		file, err := imageio.Open(path)
		return &dataset{Dataset: file}, err
	}
	d, sequences := &dataset{Dataset: new(imageio.Dataset)}, findSequences(path)
	for _, s := range sequences {
		if err := d.addSequence(path, s, len(sequences) > 1); err != nil {
			return nil, err
		}
	}
	if sequences == nil {
		return nil, fmt.Errorf("this folder has no %d numbered slices", leastSlices)
	}
	return d, nil
}

// addSequence takes all the slices to be like the first.
func (d *dataset) addSequence(folder string, s sequence, named bool) error {
	first, err := imageio.Open(filepath.Join(folder, s.names[0]))
	if err = cmp.Or(err, first.Close(), s.checkNumbers()); err != nil {
		return err
	}
	series := first.Series[0]
	if series.First, series.Count, series.Slices, series.Name = len(d.Pages), len(s.names)*len(first.Pages), len(s.names), ""; named {
		series.Name = s.pattern
	}
	for z, name := range s.names {
		for _, page := range first.Pages {
			page.Series, page.Slice = len(d.Series), z+1
			d.Pages, d.files = append(d.Pages, page), append(d.files, filepath.Join(folder, name))
		}
	}
	d.Series = append(d.Series, series)
	return nil
}

// opener is imageio's Source or Labels.
type opener func(file *imageio.Dataset, page int) (raster.Source, error)

// slice opens a page. The file of a numbered slice is closed when its source is.
func (d *dataset) slice(page int, open opener) (raster.Source, error) {
	if d.files == nil {
		return open(d.Dataset, page)
	}
	file, err := imageio.Open(d.files[page])
	var src raster.Source
	if series := d.Series[d.Pages[page].Series]; err == nil && len(file.Pages) != series.Count/series.Slices {
		err = errors.New("it has another number of pages than the first slice")
	} else if err == nil {
		src, err = open(file, (page-series.First)%len(file.Pages))
	}
	if err != nil {
		_ = file.Close() // it was only read
		return nil, fmt.Errorf("%s: %w", filepath.Base(d.files[page]), err)
	}
	return struct {
		raster.Source
		io.Closer
	}{src, file}, nil
}

// stack is one channel of a series at one time.
type stack struct {
	pages.Place
	// indices are those of its pages, and numbers those of their slices.
	indices, numbers []int
}

// stacks returns those that are selected, in the file's order.
func (d *dataset) stacks(selection pages.Selection) (stacks []stack, err error) {
	chosen, _ := pages.List(nil).Choose(len(d.Pages))
	chosen, err = selection.Keep(d.Dataset, chosen)
	places := map[pages.Place]int{}
	for _, index := range chosen {
		place := pages.PlaceOf(d.Dataset, index)
		number := place.Slice
		if place.Slice = 0; places[place] == 0 {
			stacks = append(stacks, stack{Place: place})
			places[place] = len(stacks)
		}
		s := &stacks[places[place]-1]
		at, _ := slices.BinarySearch(s.numbers, number)
		s.indices, s.numbers = slices.Insert(s.indices, at, index), slices.Insert(s.numbers, at, number)
	}
	return stacks, err
}

func (d *dataset) volumeOf(indices []int, open opener) volume.Stack {
	first := d.Pages[indices[0]]
	return volume.Stack{
		Size: volume.Point{first.Width, first.Height, len(indices)}, Sequential: d.Sequential,
		Slice: func(z int) (raster.Source, error) { return d.slice(indices[z], open) },
	}
}

// geometry is a stack's calibration.
type geometry struct {
	// Spacing is in micrometres if it is Calibrated, and otherwise in pixel widths.
	Spacing    [3]float64
	Calibrated bool
	// Note says what was assumed.
	Note string
}

// finest returns the least spacing in micrometres, or 0.
func (g geometry) finest() float64 {
	if !g.Calibrated {
		return 0
	}
	return slices.Min(g.Spacing[:])
}

// calibrate takes the voxel size that was given, unless that is zero.
func (d *dataset) calibrate(s stack, given imageio.Spacing) (g geometry, err error) {
	if len(s.numbers) == 1 {
		return g, errors.New("it is a single slice: measure it with 'orientpipe map', or give the folder if it is one of numbered slices")
	}
	step := s.numbers[1] - s.numbers[0]
	for i, number := range s.numbers {
		if number != s.numbers[0]+i*step || step == 0 {
			return g, errors.New("its slices are not evenly spaced: select one range, as in --select z=3-40")
		}
	}
	page := d.Pages[s.indices[0]]
	if given == (imageio.Spacing{}) {
		width := cmp.Or(page.Spacing.X, 1)
		if given = (imageio.Spacing{X: width, Y: width * page.PixelAspect, Z: page.Spacing.Z}); page.Spacing.X == 0 || page.Spacing.Z == 0 {
			given.Z, g.Note = width, "the file gives no distance between its slices, so voxels are taken as cubes: if they are not, give --voxel-size"
		}
		g.Calibrated = page.Spacing.X > 0
	} else {
		g.Calibrated = true
	}
	g.Spacing = [3]float64{given.X, given.Y, given.Z * float64(step)}
	return g, nil
}
