package volume

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/orientpipe/orientpipe/raster"
)

// Prepared is a stack that is ready to be measured. It comes from [Prepare], and is safe for concurrent use.
type Prepared struct {
	lattices
	recipe Recipe
	stack  Stack
	mask   *Stack
	scale  scale
	// gain, a power of two, brings the samples' range near 1.
	gain float32
	// black and white are the range that pictures show.
	black, white float32
}

// Prepare checks a stack and a recipe, and reads a few slices for their range.
// mask is nil, or a stack of the same size whose positive samples are labels. Other voxels get no vote and no estimate.
func Prepare(stack Stack, mask *Stack, r Recipe) (*Prepared, error) {
	pitch, err := stack.pitch()
	if err = cmp.Or(err, r.Validate()); err != nil {
		return nil, err
	}
	p := &Prepared{lattices: newLattices(r.Complete(), stack.Size, pitch), recipe: r.Complete(), stack: stack, mask: mask}
	if size, radius := stack.Size, p.radius(); p.valid.Empty() {
		return nil, fmt.Errorf("the volume is %d x %d x %d, but its gradient needs at least %d x %d x %d voxels",
			size[X], size[Y], size[Z], 2*radius[X]+1, 2*radius[Y]+1, 2*radius[Z]+1)
	}
	if size := stack.Size; mask != nil && (mask.Size != size || mask.Slice == nil) {
		return nil, fmt.Errorf("the mask is %d x %d x %d, but the volume is %d x %d x %d", mask.Size[X], mask.Size[Y], mask.Size[Z], size[X], size[Y], size[Z])
	}
	return p, p.survey()
}

// Cells returns all the cells, for each of which there is one estimate.
func (p *Prepared) Cells() Box { return p.cells }

// Step returns how many voxels make a cell: 1 or 2 along each axis.
func (p *Prepared) Step() Point { return p.step() }

// survey samples three slices. If those are even, it tries more.
func (p *Prepared) survey() error {
	const (
		tail = 0.002 // of the samples, at each end
		// Larger samples are taken for marks of missing data.
		largest = 1e30
	)
	p.gain, p.white = 1, 1
	size := p.stack.Size
	for _, try := range []struct{ slices, rows int }{{3, max(1, 1<<13/size[X])}, {min(size[Z], 16), max(1, 1<<18/size[X])}} {
		var samples []float32
		for i := range try.slices {
			err := p.stack.use((2*i+1)*size[Z]/(2*try.slices), func(src raster.Source, info raster.Info) (err error) {
				samples, err = p.sample(samples, src, info, min(try.rows, size[Y]))
				return err
			})
			if err != nil {
				return err
			}
		}
		samples = slices.DeleteFunc(samples, func(v float32) bool { return !(max(v, -v) < largest) })
		if len(samples) == 0 || slices.Min(samples) == slices.Max(samples) {
			continue
		}
		slices.Sort(samples)
		for _, skip := range []int{0, int(tail * float64(len(samples)))} {
			if low, high := samples[skip], samples[len(samples)-1-skip]; low < high {
				p.black, p.white = low, high
			}
		}
		const mostExponent = 100
		_, exponent := math.Frexp(float64(p.white - p.black))
		p.gain = float32(math.Ldexp(1, min(-exponent, mostExponent)))
		break
	}
	return nil
}

func (p *Prepared) sample(samples []float32, src raster.Source, info raster.Info, rows int) ([]float32, error) {
	if p.scale.unit == 0 {
		p.scale = scale{info.Offset, info.Unit}
	}
	row := make([]float32, info.Width)
	for i := range rows {
		y := (2*i + 1) * info.Height / (2 * rows)
		if err := src.Read(image.Rect(0, y, info.Width, y+1), row, len(row)); err != nil {
			return nil, err
		}
		p.scale.adopt(row, info)
		samples = append(samples, row...)
	}
	return samples, nil
}
