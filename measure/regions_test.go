package measure_test

import (
	"image"
	"math"
	"reflect"
	"testing"

	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/regions"
	"github.com/orientpipe/orientpipe/samples"
)

func maskOf(width, height int, inside func(x, y float64) bool) *raster.Plane {
	return paint(width, height, func(x, y int) float32 {
		if inside(float64(x), float64(y)) {
			return 1
		}
		return 0
	})
}

func relativeTo(t *testing.T, field *raster.Field, vote measure.Vote, reference measure.Reference) *measure.Relative {
	return must(measure.Summarize(field, measure.Options{Vote: vote, Reference: reference}))(t)[0].Relative
}

func TestASpiralAgainstItsCentreAndADisc(t *testing.T) {
	skipIfShort(t)
	const x0, y0 = 230, 290
	for _, aspect := range []float64{1, 2} {
		spiral := samples.Flow(500, 560, func(x, y float64) float64 { return math.Atan2(y0-y, x-x0)*180/math.Pi + 25 }, 100).WithNoise(0.5, 3).Image
		height := int(560 / aspect)
		picture := raster.WithPixelAspect(paint(500, height, func(x, y int) float32 { return spiral.At(x, y*int(aspect)) }), aspect)
		disc := raster.WithPixelAspect(maskOf(500, height, func(x, y float64) bool { return math.Hypot(x-x0, y*aspect-y0) < 70 }), aspect)
		field := estimate(t, picture, nil, pipeline.Default())
		for _, vote := range votes {
			radial := relativeTo(t, field, vote, regions.Centre{X: x0, Y: y0 / aspect, PixelAspect: aspect})
			along := relativeTo(t, field, vote, must(regions.NewOutline(disc))(t))
			wantAngle(t, "against the centre", radial.Mean, 25, 2)
			wantAngle(t, "against the disc", along.Mean, -65, 3)
			if radial.Order < 0.8 || along.ByDistance[0].From != -96 && along.ByDistance[0].From != -64 {
				t.Errorf("the order is %v, and the zones are %v", radial.Order, along.ByDistance)
			}
		}
	}
}

func TestAnIsotropicTextureRoundAnObject(t *testing.T) {
	texture := blur(samples.Noise(400, 400, 100).Image, 1.5)
	for name, inside := range map[string]func(x, y float64) bool{
		"disc":   func(x, y float64) bool { return math.Hypot(x-200, y-190) < 110 },
		"square": func(x, y float64) bool { return max(math.Abs(x-200), math.Abs(y-190)) < 100 },
		"turned square": func(x, y float64) bool {
			return max(math.Abs(0.96*(x-200)+0.28*(y-190)), math.Abs(0.96*(y-190)-0.28*(x-200))) < 100
		},
	} {
		// The object is a bright, flat patch, whose own edge must not count.
		mask := maskOf(400, 400, inside)
		picture := paint(400, 400, func(x, y int) float32 { return texture.At(x, y)*(1-mask.At(x, y)) + mask.At(x, y) })
		r := relativeTo(t, estimate(t, picture, nil, pipeline.Default()), measure.Strength, must(regions.NewOutline(mask))(t))
		if r.Order > 0.05 {
			t.Errorf("round a %s, the relative order is %.3f", name, r.Order)
		}
	}
}

func TestZonesTellNearFromFar(t *testing.T) {
	// Fibres run along a wall at x = 40 for 96 pixels, and then away from it.
	picture := samples.Flow(400, 300, func(x, _ float64) float64 { return 90 * max(0, min(1, (137-x)/2)) }, 100).WithNoise(0.5, 1).Image
	wall := must(regions.NewOutline(maskOf(400, 300, func(x, _ float64) bool { return x < 40 })))(t)
	for _, vote := range votes {
		var total float64
		for _, zone := range relativeTo(t, estimate(t, picture, nil, pipeline.Default()), vote, wall).ByDistance {
			if total += zone.Share; zone.To <= 96 {
				wantAngle(t, "near", zone.Mean, 0, 4)
			} else {
				wantAngle(t, "far", zone.Mean, 90, 4)
			}
		}
		wantNear(t, "the shares", total, 1, 1e-9)
	}
}

func TestAnEllipsesShape(t *testing.T) {
	sin, cos := math.Sincos(30 * math.Pi / 180)
	mask := maskOf(200, 100, func(x, y float64) bool {
		x, y = x-90, 2*(45-y)
		return math.Hypot((x*cos+y*sin)/75, (y*cos-x*sin)/30) < 1
	})
	grating := samples.Grating(200, 200, 50, 12).Image
	picture := raster.WithPixelAspect(paint(200, 100, func(x, y int) float32 { return grating.At(x, 2*y) }), 2)
	s := summarize(t, picture, mask, pipeline.Default())[measure.Strength]
	wantNear(t, "x", s.Shape.X, 90, 0.05)
	wantNear(t, "y", s.Shape.Y, 45, 0.05)
	wantNear(t, "the elongation", s.Shape.Elongation, 2.5, 0.03)
	wantAngle(t, "the axis", s.Shape.Angle, 30, 0.3)
	wantAngle(t, "the fibres to the axis", s.ToShape(), 20, 1)
}

func TestTouchingRegionsDoNotLeak(t *testing.T) {
	// Cells of 30 pixels, of which every other is ten times as bright and runs another way.
	isBright := func(x, y int) bool { return (x/30+y/30)%2 == 0 }
	bright, dim := samples.Grating(150, 150, 10, 7).Image, samples.Grating(150, 150, 60, 7).WithNoise(0.05, 1).Image
	picture := paint(150, 150, func(x, y int) float32 {
		if isBright(x, y) {
			return 10 * bright.At(x, y)
		}
		return dim.At(x, y)
	})
	labels := paint(150, 150, func(x, y int) float32 { return float32(1 + x/30 + y/30*5) })
	for _, s := range must(measure.Summarize(estimate(t, picture, labels, pipeline.Default()), measure.Options{}))(t) {
		if !isBright(int(s.Shape.X), int(s.Shape.Y)) {
			wantAngle(t, "a dim cell", s.Mean, 60, 1)
			wantNear(t, "its order", s.Order, 1, 0.03)
		}
	}
}

func TestOverlappingRegionsAreEachAsIfAlone(t *testing.T) {
	skipIfShort(t)
	box := func(x, y, side float64) regions.Region {
		return regions.Region{Rings: [][]regions.Point{{{X: x, Y: y}, {X: x + side, Y: y}, {X: x + side, Y: y + side}, {X: x, Y: y + side}}}}
	}
	list := []regions.Region{box(10, 10, 200), box(100, 150, 190), box(120, 160, 40)}
	picture := samples.Fibres(300, 600, 300, 20, 40, 1).WithNoise(0.05, 1).Image
	labels := must(regions.Fill(list, image.Pt(300, 600)))(t)
	together := must(measure.Summarize(estimate(t, picture, labels, pipeline.Default()), measure.Options{Layers: labels.Layers()}))(t)
	for i, got := range together {
		want := strength(t, picture, must(regions.Fill(list[i:i+1], image.Pt(300, 600)))(t))
		if len(together) != 3 || got.Pixels != want.Pixels || got.Order != want.Order || !reflect.DeepEqual(got.Histogram, want.Histogram) {
			t.Errorf("region %d has %d pixels and the order %v, but alone %d and %v", i+1, got.Pixels, got.Order, want.Pixels, want.Order)
		}
	}
}

// Each band has so few of this region's votes that they are kept one by one, and the whole page so many that they are summed.
func TestALongNarrowRegionKeepsAllItsVotes(t *testing.T) {
	const width, height, upperShare = 96, 4000, 0.3
	picture := paint(width, height, func(x, y int) float32 {
		degrees := -50.5
		if y < upperShare*height {
			degrees = 20.25
		}
		sin, cos := math.Sincos(degrees * math.Pi / 180)
		return float32(math.Sin(2 * math.Pi * (float64(x)*sin + float64(y)*cos) / 7))
	})
	s := strength(t, picture, maskOf(width, height, func(x, _ float64) bool { return x >= 32 && x < 60 }))
	wantAngle(t, "the lower family", s.Peaks[0].Angle, -50.5, 0.05)
	wantAngle(t, "the upper family", s.Peaks[1].Angle, 20.25, 0.05)
	wantNear(t, "its share", s.Peaks[1].Share, upperShare, 0.01)
}
