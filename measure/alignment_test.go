package measure_test

import (
	"image"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/samples"
	"github.com/orientpipe/orientpipe/samples/mats"
)

// strength returns the default statistics of a picture with one region.
func strength(t testing.TB, picture, mask raster.Source) measure.Summary {
	t.Helper()
	return must(measure.Summarize(estimate(t, picture, mask, pipeline.Default()), measure.Options{}))(t)[0]
}

func resultant(s measure.Summary) complex128 { return cmplx.Rect(s.Order, s.Mean*math.Pi/90) }

func TestOrderIsRightUnderEveryNuisance(t *testing.T) {
	skipWithoutVectors(t)
	const seed = 1300 // none of these pictures was used for tuning
	random, nuisances, mean := rand.New(rand.NewPCG(seed, 0)), mats.Nuisances(), 0.0
	leftOut := map[string]string{"scale-bar": "a scale bar", "data-bar": "a data bar", "padded": "padding", "scan-lines": "scan lines along the rows"}
	for _, nuisance := range nuisances {
		var worst, worstAnisotropy float64
		for _, order := range []float64{0, 0.3, 0.7} {
			mat := mats.New(180*random.Float64()-90, order, random.Uint64())
			scene := nuisance.Draw(mat)
			s := strength(t, scene.Image, scene.Mask)
			worst, worstAnisotropy = max(worst, cmplx.Abs(resultant(s)-mat.Truth())), max(worstAnisotropy, math.Abs(s.Anisotropy-order))
			if _, found, _ := strings.Cut(s.Message, "left out: "); found != leftOut[nuisance.Name] {
				t.Errorf("%s: %q was left out", nuisance.Name, found)
			}
		}
		t.Logf("%-14s order %.3f, anisotropy %.3f", nuisance.Name, worst, worstAnisotropy)
		wantNear(t, nuisance.Name+": the order's error", worst, 0, 0.15)
		if slices.Contains([]string{"sparse", "plain", "dense", "one-photon"}, nuisance.Name) {
			wantNear(t, nuisance.Name+": the anisotropy's error", worstAnisotropy, 0, 0.05)
		}
		mean += worst / float64(len(nuisances))
	}
	t.Logf("mean %.4f", mean)
	wantNear(t, "the mean error", mean, 0, 0.06)
}

// Each view has fibres of its own, so its order scatters about that of the many.
func TestTheIntervalHoldsTheOrderOfTheWholeSample(t *testing.T) {
	skipWithoutVectors(t)
	const side, across = 256, 8
	for _, order := range []float64{0, 0.3, 0.7} {
		mat := mats.New(25, order, 11)
		whole := mat.Camera(mat.Glowing(side*across, side*across, 75*across*across, 60, 1.2), 0.05)
		want, held, width := strength(t, whole, nil).Order, 0, 0.0
		if order == 0 {
			want = 0
		}
		for i := range across * across {
			s := strength(t, paint(side, side, func(x, y int) float32 { return whole.At(x+i%across*side, y+i/across*side) }), nil)
			if width += (s.OrderHigh - s.OrderLow) / (across * across); s.OrderLow <= want && want <= s.OrderHigh {
				held++
			}
		}
		t.Logf("order %.2f: %d of 64 intervals hold it, and are %.2f wide", want, held, width)
		if held < 57 || width > 0.45 {
			t.Fail()
		}
	}
}

func TestDimAndWideFamiliesKeepTheirShare(t *testing.T) {
	for name, weaker := range map[string]struct{ brightness, blur float64 }{"dim": {0.5, 1.2}, "wide": {1, 6}} {
		for _, apart := range []bool{false, true} {
			var share float64
			const views = 4
			for seed := range uint64(views) {
				first, second := mats.New(20, 0.97, 40+seed), mats.New(-55, 0.97, 50+seed)
				a, b := first.Glowing(512, 512, 40, 200, 1.2), second.Glowing(512, 512, 40, 200, weaker.blur)
				s := strength(t, first.Camera(paint(512, 512, func(x, y int) float32 {
					left, right := float32(1), float32(weaker.brightness)
					if apart {
						left = max(0, min(1, float32(264-x)/16))
						right *= 1 - left
					}
					return left*a.At(x, y) + right*b.At(x, y)
				}), 0.05), nil)
				for _, peak := range s.Peaks {
					if math.Abs(samples.Difference(peak.Angle, -55)) < 10 {
						share += peak.Share / (s.Peaks[0].Share + s.Peaks[1].Share) / views
					}
				}
			}
			t.Logf("%s, apart %v: %.2f", name, apart, share)
			if name == "dim" && !apart {
				// A known limit: among bright fibres they share their level. Unweighted votes would give them a third.
				wantNear(t, "mingled dim fibres' share", share, 0.43, 0.07)
			} else {
				wantNear(t, name+" fibres' share", share, 0.5, 0.07)
			}
		}
	}
}

// At the coarse scale, their order would be that of the faint broad bands that cross them.
func TestPackedFibrilsKeepTheFineScale(t *testing.T) {
	mat, bands := mats.New(35, 0.8, 7), samples.Grating(512, 512, -55, 14).Image
	fibrils := mat.Opaque(4000, 2.5)
	s := strength(t, mat.Camera(paint(512, 512, func(x, y int) float32 { return fibrils.At(x, y) + 0.1*bands.At(x, y) }), 0.02), nil)
	wantNear(t, "the error", cmplx.Abs(resultant(s)-mat.Truth()), 0, 0.1)
}

func TestJPEGNoiseHasNoDirection(t *testing.T) {
	for quality := 50; quality <= 95; quality += 5 {
		noise := samples.Noise(768, 768, uint64(quality)).Image
		s := strength(t, mats.JPEG(paint(768, 768, func(x, y int) float32 { return 128 + 2*noise.At(x, y) }), quality), nil)
		t.Logf("quality %d: order %.3f, %s", quality, s.Order, s.Message)
		if s.Directional || !math.IsNaN(s.Peaks[0].Angle) || s.OrderLow > 0 {
			t.Errorf("quality %d: p = %g, peaks %v", quality, s.PValue, s.Peaks)
		}
	}
}

func nuisance(name string) mats.Nuisance {
	all := mats.Nuisances()
	return all[slices.IndexFunc(all, func(n mats.Nuisance) bool { return n.Name == name })]
}

func TestRandomSkeletonsHaveNoPeaksOnTheAxes(t *testing.T) {
	skipWithoutVectors(t)
	var onGrid float64
	const views = 4
	for seed := range uint64(views) {
		s := strength(t, nuisance("skeleton").Draw(mats.New(11*float64(seed), 0, seed)).Image, nil)
		for bin, share := range s.Histogram {
			if (bin+3)%90 < 6 {
				onGrid += share / views
			}
		}
		if s.Directional || !math.IsNaN(s.Peaks[0].Angle) {
			t.Errorf("seed %d: p = %g, peaks %v", seed, s.PValue, s.Peaks)
		}
	}
	wantNear(t, "the share within 3 degrees of an axis", onGrid, 12.0/180, 0.02)
}

func TestABlankSlideNeedsNoMask(t *testing.T) {
	disc := paint(1024, 1024, func(x, y int) float32 {
		return float32(max(0, math.Copysign(1, 260-math.Hypot(float64(x-512), float64(y-512)))))
	})
	for i, order := range []float64{0, 0.3, 0.7} {
		slide := nuisance("blank-slide").Draw(mats.New(-20, order, uint64(i))).Image
		wantNear(t, "the mask's effect", cmplx.Abs(resultant(strength(t, slide, nil))-resultant(strength(t, slide, disc))), 0, 0.05)
	}
}

func TestStrengthDependsOnNeitherBrightnessNorRecipe(t *testing.T) {
	mat := mats.New(40, 0.5, 3)
	picture := mat.Camera(mat.Glowing(300, 300, 100, 100, 1.2), 0.05)
	want := strength(t, picture, nil)
	for _, factor := range []float32{1e-30, 0.37, 255, 1e30} {
		got := strength(t, paint(300, 300, func(x, y int) float32 { return factor * picture.At(x, y) }), nil)
		wantNear(t, "the change", cmplx.Abs(resultant(got)-resultant(want)), 0, 0.002)
		wantNear(t, "the anisotropy", got.Anisotropy, want.Anisotropy, 0.002)
	}
	if got := summarize(t, picture, nil, preset(t, "tensor", 12))[measure.Strength]; !slices.Equal(got.Histogram, want.Histogram) || got.PValue != want.PValue {
		t.Errorf("another recipe gives order %v, not %v", got.Order, want.Order)
	}
}

func TestEachLabelGetsItsOwnFibres(t *testing.T) {
	angles := []float64{-60, 5, 40}
	labels := paint(300, 300, func(x, _ int) float32 { return float32(1 + x/100) })
	for i, s := range must(measure.Summarize(estimate(t, stripes(300, angles...), labels, pipeline.Default()), measure.Options{}))(t) {
		wantAngle(t, "the mean", s.Mean, angles[i], 0.1)
		wantNear(t, "the order", s.Order, 1, 0.002)
		wantNear(t, "the anisotropy", s.Anisotropy, 1, 0.01)
	}
}

func TestAPartOfAPageHasOnlyItsOwnVotes(t *testing.T) {
	pool, field := pipeline.NewPool(1, 0), &raster.Field{Rect: image.Rect(157, 21, 290, 203)}
	page := must(pool.Prepare(t.Context(), stripes(300, -60, 40), nil, pipeline.Disturbance{}))(t)
	must(0, pool.Estimate(t.Context(), field, page, pipeline.Default()))(t)
	s := must(measure.Summarize(field, measure.Options{}))(t)[0]
	wantAngle(t, "the mean", s.Mean, 40, 0.1)
	wantNear(t, "the order", s.Order, 1, 0.002)
}

func TestDeadPixelsCostFewVotes(t *testing.T) {
	random, grating := rand.New(rand.NewPCG(1, 1)), samples.Grating(200, 200, 25, 12).Image
	s := strength(t, paint(200, 200, func(x, y int) float32 {
		if random.IntN(25) == 0 {
			return nan32
		}
		return grating.At(x, y)
	}), nil)
	if wantAngle(t, "the mean", s.Mean, 25, 0.3); !s.Directional || s.Order < 0.99 {
		t.Errorf("order %v, p = %v", s.Order, s.PValue)
	}
}
