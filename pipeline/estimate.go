package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"math"

	"github.com/orientpipe/orientpipe/internal/schedule"
	"github.com/orientpipe/orientpipe/raster"
)

// Field is an estimate at every pixel. It is declared below the packages that measure and paint it.
type Field = raster.Field

// Estimate measures the orientation at every pixel of img's luma, on all cores.
// The field's pixel (0, 0) is img.Bounds().Min.
func Estimate(ctx context.Context, img image.Image, recipe Recipe) (*Field, error) {
	var pool Pool
	page, err := pool.Prepare(ctx, raster.FromImage(img, raster.Luma), nil, Disturbance{})
	if err != nil {
		return nil, err
	}
	field := new(Field)
	if err := pool.Estimate(ctx, field, page, recipe); err != nil {
		return nil, err
	}
	return field, nil
}

// Estimate fills those planes of dst that are not nil, which must have the size of its rectangle.
// A field with no planes gets all that the decoder can fill.
func (p *Pool) Estimate(ctx context.Context, dst *Field, page *Prepared, recipe Recipe) error {
	provenance, err := page.Provenance(recipe)
	if err != nil {
		return err
	}
	if dst == nil {
		return errors.New("there is no field to estimate into")
	}
	area := cmp.Or(dst.Rect, page.info.Bounds())
	if area != area.Canon() || !area.In(page.info.Bounds()) {
		return fmt.Errorf("the field's rectangle %v is not within the page, which is %d x %d", area, page.info.Width, page.info.Height)
	}
	if err := cmp.Or(p.scheduler().Check(), dst.CheckSize(area.Size())); err != nil {
		return err
	}
	if dst.Provenance = provenance; hasNoPlanes(dst) {
		allocate(dst, area.Size())
	}
	// Tall bands share fewer rows, and are still small beside the field.
	bands := schedule.Bands(area, 2*provenance.Reach, 1)
	if len(bands) < 2*p.scheduler().Workers() { // lower ones cost more, but keep all workers busy
		bands = schedule.Bands(area, provenance.Overlap, 1)
	}
	return schedule.Each(ctx, p.scheduler(), schedule.Sweeps(bands, provenance.Overlap, recipe.Channels, 0), func(ctx context.Context, band int) error {
		return p.Sweep(ctx, page, recipe, bands[band], func(row *Row) error {
			run, err := row.Decode(nil, dst.Second != nil || dst.SecondCoherence != nil)
			if err == nil {
				store(dst, run)
			}
			return err
		})
	})
}

func hasNoPlanes(f *Field) bool {
	for _, plane := range f.Planes() {
		if *plane != nil {
			return false
		}
	}
	return true
}

func allocate(f *Field, size image.Point) {
	plane := func() *raster.Plane { return raster.NewPlane(size.X, size.Y) }
	f.Orientation, f.Coherence, f.Evidence = plane(), plane(), plane()
	if f.Provenance.Bimodal {
		f.Second, f.SecondCoherence = plane(), plane()
	}
}

// store copies a run into the planes that are not nil.
func store(f *Field, run raster.Run) {
	planes := f.Planes()
	for i, src := range [len(planes)][]float32{run.Orientation, run.Coherence, run.Evidence, run.Second, run.SecondCoherence} {
		if *planes[i] == nil {
			continue
		}
		dst := (*planes[i]).Row(run.Y - f.Rect.Min.Y)[run.X-f.Rect.Min.X:][:run.Len()]
		stream(dst, src)
		for x := len(src); x < len(dst); x++ {
			dst[x] = float32(math.NaN()) // this decoder finds no second orientation
		}
	}
}
