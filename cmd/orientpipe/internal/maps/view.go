package maps

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/estimator"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/pages"
	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/internal/number"
	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
)

// view is one picture to measure: a page of a file or a projection of several, cropped and calibrated as the flags say.
type view struct {
	// Page has the size of the area, and whole is the page before it is cropped.
	imageio.Page
	whole, area image.Rectangle
	place       pages.Place
	// indices are those of the file's pages. The first gives the view its number.
	indices []int
	recipe  pipeline.Recipe
	options measure.Options
	notes   []string
	// err says why the settings do not suit it.
	err error
}

// views returns what is measured of a file, in its order.
func (p *plan) views(file *imageio.Dataset) (views []view, err error) {
	chosen, err := p.pages.Choose(len(file.Pages))
	if err == nil {
		chosen, err = p.planes.Keep(file, chosen)
	}
	stacks := map[pages.Place]int{}
	for _, index := range chosen {
		place := pages.PlaceOf(file, index)
		if p.Project != "" {
			place.Slice = 0
			if nth, found := stacks[place]; found {
				views[nth].indices = append(views[nth].indices, index)
				views[nth].Memory = max(views[nth].Memory, file.Pages[index].Memory)
				continue
			}
			stacks[place] = len(views)
		}
		v := view{Page: file.Pages[index], place: place, indices: []int{index}}
		v.err = p.settle(&v)
		p.annotate(&v, file.Series[v.Series])
		views = append(views, v)
	}
	return views, err
}

// settle applies the flags that depend on a page's size and calibration.
func (p *plan) settle(v *view) error {
	if p.PixelSize.Physical {
		v.Spacing.X, v.PixelAspect = p.PixelSize.Value, 1
	}
	if v.PixelAspect = cmp.Or(p.PixelAspect, v.PixelAspect); p.Project != "" {
		v.Slice = 0
	}
	v.whole = image.Rect(0, 0, v.Width, v.Height)
	settings, err := p.InPixels(v.Page)
	cell, cellErr := p.Cell.InPixels("cell", v.Spacing.X)
	area, cropErr := p.crop.on(v.Page)
	if err := cmp.Or(err, cellErr, cropErr); err != nil {
		return fmt.Errorf("%w: give it with --pixel-size", err)
	}
	v.area, v.recipe, v.options = area, settings.Recipe(), p.options
	if v.options.Cell = cellPixels(cell); !area.Empty() && area.In(v.whole) {
		v.Width, v.Height = area.Dx(), area.Dy()
	}
	if err := cmp.Or(v.recipe.Validate(), v.options.Validate()); err != nil {
		return fmt.Errorf("in pixels of %s µm, --%w", number.Significant(v.Spacing.X, 4), err)
	}
	return nil
}

// annotate adds what would otherwise surprise whoever compares the result with the file.
func (p *plan) annotate(v *view, series imageio.Series) {
	if v.Note != "" {
		v.notes = append(v.notes, v.Note)
	}
	if v.Orientation != 0 {
		v.notes = append(v.notes, "turned or mirrored as its orientation tag says, which ImageJ ignores")
	}
	if v.PixelAspect != 1 && p.PixelAspect == 0 {
		v.notes = append(v.notes, fmt.Sprintf("angles allow for pixels %s times as high as wide, which OrientationJ ignores", number.Significant(v.PixelAspect, 4)))
	}
	if preset, _ := estimator.Preset(p.Preset); p.Channels != preset.Channels && p.Channels <= series.Channels && !p.planes.ChoosesChannel() {
		v.notes = append(v.notes, ChannelAdvice(fmt.Sprint(p.Channels)))
	}
}

// memory returns what the view's source holds.
func (in *input) memory(v view) int64 {
	if len(v.indices) == 1 {
		return v.Memory
	}
	return v.Memory + raster.Projection(in.Project).BytesPerPixel()*int64(v.Width)*int64(v.Height)
}

func (in *input) source(ctx context.Context, v view) (raster.Source, error) {
	open := func(nth int) (raster.Source, error) {
		src, err := in.file.Source(v.indices[nth], in.component)
		if err != nil {
			return nil, err
		}
		return v.cropped(raster.WithPixelAspect(src, v.PixelAspect))
	}
	if len(v.indices) == 1 {
		return open(0)
	}
	return in.task.Pipeline().Project(ctx, raster.Projection(in.Project), len(v.indices), open)
}

func (v view) cropped(src raster.Source) (raster.Source, error) {
	if v.area == v.whole {
		return src, nil
	}
	src, err := raster.Crop(src, v.area)
	if err != nil {
		return nil, fmt.Errorf("--crop: %w", err)
	}
	return src, nil
}

func (v view) result(file *imageio.Dataset) pageResult {
	r := pageResult{
		Number: v.indices[0] + 1, Width: v.Width, Height: v.Height, PixelAspect: v.PixelAspect, PixelSize: v.Spacing.X,
		Channel: v.Channel, Slice: v.Slice, Time: v.Time, SeriesName: v.place.SeriesName, ChannelName: v.place.ChannelName, Notes: slices.Clone(v.notes),
	}
	if len(file.Series) > 1 || r.SeriesName != "" {
		r.Series = v.place.Series
	}
	return r
}
