package pipeline_test

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"testing"

	"github.com/orientpipe/orientpipe/decoders"
	"github.com/orientpipe/orientpipe/internal/buffer"
	"github.com/orientpipe/orientpipe/internal/oracle"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
	"github.com/orientpipe/orientpipe/samples"
)

func textured() *raster.Plane { return samples.Patchwork(77, 60, 20, 1).WithNoise(0.5, 1).Image }

func gradientOf(p *raster.Plane, r pipeline.Recipe) (gx, gy oracle.Plane) {
	return oracle.Widen(p.Width, p.Height, p.Pix).Blur(r.Presmooth, math.NaN()).Gradient(r.Gradient)
}

func TestEveryDecoderMatchesTheOracle(t *testing.T) {
	picture := textured()
	picture.Row(30)[40] = float32(math.NaN())
	recipes := []pipeline.Recipe{
		preset(t, "default").Fixed(), preset(t, "paper"), preset(t, "tensor"), preset(t, "crossings"),
		{Gradient: "scharr3", Presmooth: 0.8, Inner: 1.5, Weight: 2, Channels: 4, Sigma: 2},
	}
	for _, recipe := range recipes {
		gx, gy := gradientOf(picture, recipe)
		vectors := oracle.Channels(gx, gy, recipe.Inner, recipe.Weight, recipe.Channels, recipe.Sigma)
		coverage := oracle.Coverage(gx, gy, recipe.Inner, recipe.Weight, recipe.Sigma)
		references := oracle.Decoders((*oracle.Table)(decoders.NewFlowTable(max(4, recipe.Channels))))
		for _, kind := range decoders.Kinds() {
			recipe.Decoder = kind.Name
			t.Run(fmt.Sprint(kind.Name, "/", recipe.Channels), func(t *testing.T) {
				got, agree, compared := estimate(t, picture, recipe), 0, 0
				for i := 0; i < len(vectors); i += 3 {
					want := references[kind.Name](vectors[i])
					evidence := math.Pow(oracle.Sum(vectors[i])/coverage.Pix[i], 1/recipe.Weight)
					compared++
					if apart(got.Orientation.Pix[i], want.Value*180/float64(recipe.Channels)) < 0.25 &&
						math.Abs(float64(got.Coherence.Pix[i])-want.Coherence) < 0.01 &&
						math.Abs(float64(got.Evidence.Pix[i])/evidence-1) < 0.01 {
						agree++
					}
				}
				if share := float64(agree) / float64(compared); share < 0.98 {
					t.Errorf("only %.1f%% of the pixels agree", 100*share)
				}
			})
		}
	}
}

func TestTensorPresetIsTheStructureTensor(t *testing.T) {
	picture, recipe := textured(), preset(t, "tensor")
	gx, gy := gradientOf(picture, recipe)
	for _, recipe.Sigma = range []float64{1, 3, 4} {
		got := estimate(t, picture, recipe)
		re, im, trace := oracle.Tensor(gx, gy, recipe.Sigma)
		coverage := oracle.Coverage(gx, gy, 0, 2, recipe.Sigma)
		for i, energy := range trace.Pix {
			coherence := math.Hypot(re.Pix[i], im.Pix[i]) / energy
			if !(apart(got.Orientation.Pix[i], math.Atan2(im.Pix[i], re.Pix[i])*90/math.Pi)*coherence < 1e-4 &&
				math.Abs(float64(got.Coherence.Pix[i])-coherence) < 1e-5 &&
				math.Abs(float64(got.Evidence.Pix[i])/math.Sqrt(energy/coverage.Pix[i])-1) < 1e-5) {
				t.Fatalf("sigma %v: pixel %d differs from the tensor", recipe.Sigma, i)
			}
		}
	}
}

func TestAutoMatchesTheOracle(t *testing.T) {
	// The noise rises from none to twice the texture, so that every gate is somewhere half open.
	picture, noise := samples.Patchwork(141, 110, 50, 1).Image, samples.Noise(141, 110, 2).Image
	for i := range picture.Pix {
		picture.Pix[i] += 2*float32(math.Pow(float64(i%141)/141, 3))*noise.Pix[i] + float32(math.Sin(float64(i%141+2*(i/141))/15))
	}
	gaps := changed(picture, func(v float32) float32 { return v })
	for y := 40; y < 47; y++ {
		buffer.Fill(gaps.Row(y)[100:120], float32(math.NaN()))
	}
	for picture, o := range map[*raster.Plane]oracle.Pyramid{picture: {Gradient: "scharr5", Weight: 0.5, Channels: 9}, gaps: {Gradient: "scharr3", Weight: 1, Channels: 6}} {
		recipe := pipeline.Default()
		recipe.Gradient, recipe.Weight, recipe.Channels = o.Gradient, o.Weight, o.Channels
		want := o.Estimate(oracle.Widen(picture.Width, picture.Height, picture.Pix))
		compareVectors(t, picture, recipe, want)
		references := oracle.Decoders((*oracle.Table)(decoders.NewFlowTable(recipe.Channels)))
		for _, kind := range decoders.Kinds() {
			recipe.Decoder = kind.Name
			got, agree, compared := estimate(t, picture, recipe), 0, 0
			for y := 0; y < picture.Height; y += 4 {
				for x := 0; x < 100; x += 2 {
					decoded := references[kind.Name](want(x, y).Vector)
					if compared++; apart(got.Orientation.At(x, y), decoded.Value*180/float64(recipe.Channels)) < 0.25 && math.Abs(float64(got.Coherence.At(x, y))-decoded.Coherence) < 0.01 {
						agree++
					}
				}
			}
			if share := float64(agree) / float64(compared); share < 0.98 {
				t.Errorf("%+v, %s: only %.1f%% of the nodes agree", o, kind.Name, 100*share)
			}
		}
	}
}

// compareVectors checks the evidence, the scale and the channels of every pixel that has an estimate.
func compareVectors(t *testing.T, picture *raster.Plane, recipe pipeline.Recipe, want func(x, y int) oracle.Fused) {
	t.Helper()
	var pool pipeline.Pool
	page, err := pool.Prepare(t.Context(), picture, nil, pipeline.Disturbance{AsIs: true})
	if err != nil {
		t.Fatal(err)
	}
	area := picture.Info().Bounds()
	area.Min = image.Pt(1, 1) // between nodes
	rows := raster.NewRows(recipe.Channels+1, area.Dx())
	err = pool.Sweep(t.Context(), page, recipe, area, func(row *pipeline.Row) error {
		run, err := row.Decode(nil, false)
		err = cmp.Or(err, row.CopyScale(rows.Row(recipe.Channels), row.X))
		for j := range recipe.Channels {
			err = cmp.Or(err, row.CopyChannel(rows.Row(j), j, row.X))
		}
		for i := 0; i < row.Width && err == nil; i++ {
			w := want(row.X+i, row.Y)
			off := max(math.Abs(float64(run.Evidence[i])/w.Evidence-1), math.Abs(float64(rows.Row(recipe.Channels)[i])/w.Sigma-1))
			for j, c := range w.Vector {
				off = max(off, math.Abs(float64(rows.Row(j)[i])/math.Pow(w.Evidence, recipe.Weight)-c/oracle.Sum(w.Vector)))
			}
			if !isNaN(picture.At(row.X+i, row.Y)) && !(off < 0.005) {
				err = fmt.Errorf("pixel (%d, %d) is off by %v from %+v", row.X+i, row.Y, off, w)
			}
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
}
