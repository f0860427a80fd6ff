package pipeline_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/orientpipe/orientpipe/decoders"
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
		preset(t, "default"), preset(t, "paper"), preset(t, "tensor"), preset(t, "crossings"),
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
