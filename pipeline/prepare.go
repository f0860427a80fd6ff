package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"image"
	"math"

	"github.com/orientpipe/orientpipe/decoders"
	"github.com/orientpipe/orientpipe/filters"
	"github.com/orientpipe/orientpipe/internal/fault"
	"github.com/orientpipe/orientpipe/pipeline/internal/artefacts"
	"github.com/orientpipe/orientpipe/raster"
)

// Disturbance is what is done to a page before it is measured.
// The zero value only leaves out what is not the sample: padding, data bars, scale bars, scan lines and scars.
type Disturbance struct {
	// AsIs measures those too.
	AsIs bool `json:"as_is,omitempty"`
	// Rotate turns the page and its mask counter-clockwise by that many degrees, at the same size.
	Rotate float64 `json:"rotate"`
	// Noise is the standard deviation of Gaussian noise that is added after rotating,
	// as a fraction of the range of the page's valid pixels.
	Noise float64 `json:"noise"`
	Seed  uint64  `json:"seed"`
}

const (
	maxRotate = 3600
	maxNoise  = 100
)

// Validate returns an error for the first setting that cannot be used.
func (d Disturbance) Validate() error {
	return cmp.Or(fault.CheckRange("rotate", d.Rotate, -maxRotate, maxRotate), fault.CheckRange("noise", d.Noise, 0, maxNoise))
}

// For returns d with a seed of its own for one page of a named input, so that no two share their noise.
func (d Disturbance) For(name string, page int) Disturbance {
	hash := fnv.New64a()
	fmt.Fprintf(hash, "%d %d %s", d.Seed, page, name)
	d.Seed = hash.Sum64()
	return d
}

func (d Disturbance) rotates() bool { return math.Mod(d.Rotate, 360) != 0 }

// Prepared is a page that is ready to be measured, with any recipe. It comes from [Pool.Prepare].
type Prepared struct {
	picture, mask raster.Source
	info          raster.Info
	// gain, a power of two, brings gradients to where float32 can square them.
	gain float64
	// largestValid is the largest magnitude of a pixel that is not missing. See filters.Rotate.
	largestValid float32
	// gaps says that pixels may be missing, and step is the rounding of the samples, or 0.
	gaps    bool
	step    float64
	leftOut *artefacts.Findings
	// span is the range of the valid samples, and plain the page before any mask, rotation or noise.
	span  float64
	plain *Prepared
}

// Prepare makes src ready, which takes reading it once.
// mask is nil, or a picture of the same size: where it is 0 or NaN, pixels get no weight and no estimate.
func (p *Pool) Prepare(ctx context.Context, src, mask raster.Source, d Disturbance) (*Prepared, error) {
	info, err := raster.Describe(src)
	if err := cmp.Or(err, d.Validate(), checkMask(mask, info), p.scheduler().Check()); err != nil {
		return nil, err
	}
	page := &Prepared{picture: raster.WithInfo(src, info), info: info, gain: 1, largestValid: math.MaxFloat32}
	var resident *raster.Plane
	if _, inMemory := src.(*raster.Plane); !inMemory && p.Footprint(info, d) > 0 {
		resident = raster.NewPlane(info.Width, info.Height)
		page.picture = raster.WithInfo(resident, info)
	}
	span, err := p.survey(ctx, page, src, resident, !d.AsIs)
	if err != nil {
		return nil, err
	}
	if info.Narrow && span > 1 { // a picture of 0 and 1 is exact
		page.step = 1
	}
	if !info.Narrow && span > 0 {
		page.gain = gainFor(span)
	}
	page.span, page.plain = span, page
	return page.With(mask, d)
}

// With returns the same page with another mask, rotation and noise, without reading it again. It keeps the AsIs that it was prepared with.
func (p *Prepared) With(mask raster.Source, d Disturbance) (*Prepared, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	if err := cmp.Or(d.Validate(), checkMask(mask, p.info)); err != nil {
		return nil, err
	}
	page := new(*p.plain)
	if page.mask = mask; d.rotates() {
		page.picture, page.largestValid, page.gaps = filters.Rotate(page.picture, d.Rotate), float32(math.Inf(1)), true
		if mask != nil {
			page.mask = filters.RotateLabels(raster.WithPixelAspect(mask, p.info.PixelAspect), d.Rotate)
		}
	}
	if d.Noise > 0 {
		page.picture = filters.AddNoise(page.picture, d.Noise*p.span, d.Seed)
	}
	return page, nil
}

func checkMask(mask raster.Source, picture raster.Info) error {
	if mask == nil {
		return nil
	}
	m, err := raster.Describe(mask)
	if err != nil {
		return fmt.Errorf("the mask: %w", err)
	}
	if m.Bounds() != picture.Bounds() {
		return fmt.Errorf("the mask is %d x %d, but the image is %d x %d", m.Width, m.Height, picture.Width, picture.Height)
	}
	return nil
}

// gainFor returns the gain for samples of that range. It is an even power of two, so that roots of it are exact too.
func gainFor(span float64) float64 {
	const (
		// The range is brought to 2^44. Its square then stays below float32's 2^128 with the most noise and the
		// flattest pixels, which add 2^10 and 2^7, and detail down to 2^-107 of the range does not underflow.
		scaledExponent = 44
		// The gain itself must stay a float32 when it is divided by a pixel aspect.
		largestExponent = 116
	)
	_, exponent := math.Frexp(span)
	return math.Ldexp(1, min(scaledExponent-exponent, largestExponent)&^1)
}

// Provenance returns what a field of this page with that recipe would be estimated from, and how.
func (p *Prepared) Provenance(r Recipe) (raster.Provenance, error) {
	if err := cmp.Or(p.check(), r.Validate()); err != nil {
		return raster.Provenance{}, err
	}
	kind, _ := decoders.Parse(r.Decoder)
	reach := physicalRecipe{r, p.info.PixelAspect}.reach().Y
	overlap, multiscale := reach, r.Sigma == Auto
	if multiscale {
		// Most of the reach is on the coarse levels, which cost little. In noise, the first of those counts as much as the picture.
		overlap, r.Sigma = reach/3, 2*autoSigma
	}
	return raster.Provenance{
		Picture: p.picture, Mask: p.mask, LeftOut: p.leftOut.String(), Gaps: p.gaps, Gain: p.gain, Step: p.step,
		Smoothing: math.Sqrt(r.Sigma*r.Sigma + r.Inner*r.Inner + r.Presmooth*r.Presmooth),
		Reach:     reach, Overlap: overlap, Channels: r.Channels, Weight: r.Weight, Bimodal: kind.Bimodal, Multiscale: multiscale,
	}, nil
}

// Holding returns the same page with an area of it and of any mask in two windows' memory,
// so that several passes over that read, rotate and add noise only once.
func (p *Prepared) Holding(picture, mask *raster.Window, area image.Rectangle) (_ *Prepared, err error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	page := new(*p)
	if page.picture, err = picture.Hold(p.picture, area); err == nil && p.mask != nil {
		page.mask, err = mask.Hold(p.mask, area)
	}
	return page, err
}

// Mask returns the mask as it will be used, or nil.
func (p *Prepared) Mask() raster.Source { return p.mask }

// Picture returns the page as it will be measured: rotated, and with any added noise.
func (p *Prepared) Picture() raster.Source { return p.picture }

// LeavesOut reports whether a pixel of the source, before any rotation, was found not to be the sample.
func (p *Prepared) LeavesOut(x, y int) bool { return p.leftOut.Covers(x, y) }

func (p *Prepared) check() error {
	if p == nil || p.picture == nil {
		return errors.New("a page must come from Pool.Prepare")
	}
	return nil
}

// Footprint returns the bytes that Prepare will hold for such a page, beyond the source's own.
// Rotation reads across the grain of a file, so it keeps a copy if the budget allows.
func (p *Pool) Footprint(info raster.Info, d Disturbance) int64 {
	if bytes := 4 * int64(info.Width) * int64(info.Height); d.rotates() && bytes <= p.scheduler().Budget()/2 {
		return bytes
	}
	return 0
}
