package volume

import (
	"context"
	"math/rand/v2"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
)

// noiseTrial is all that the support in white noise depends on.
type noiseTrial struct {
	recipe Recipe
	pitch  [3]float64
	size   Point
}

// noiseSupports spares the volumes of a batch from each repeating one trial.
var noiseSupports, _ = lru.New[noiseTrial, float64](64) // it fails only for a size below 1

// noiseSupport returns the mean support that white noise would have. A cell agrees with itself, so that is higher
// where a neighbourhood holds few independent ones, as in a thin stack. It is found by sweeping a small volume of seeded noise.
func (p *Prepared) noiseSupport(ctx context.Context, pool *pipeline.Pool) (float64, error) {
	const sigmas = 12 // along each side
	trial := noiseTrial{recipe: p.recipe, pitch: p.pitch}
	for axis, side := range p.pitch {
		trial.size[axis] = min(p.stack.Size[axis], int(sigmas*max(1, p.recipe.Sigma/side))+2*p.radius()[axis])
	}
	if support, known := noiseSupports.Get(trial); known || p.tensor {
		return support, nil
	}
	noise, err := Prepare(Stack{Size: trial.size, Spacing: p.pitch, Slice: func(z int) (raster.Source, error) {
		slice, random := raster.NewPlane(trial.size[X], trial.size[Y]), rand.NewPCG(uint64(z), 1)
		for i := range slice.Pix {
			slice.Pix[i] = float32(random.Uint64() >> 56)
		}
		return slice, nil
	}}, nil, p.recipe)
	tally := Tally{Along: Z}
	if err == nil {
		err = noise.sweep(ctx, pool, Request{Cells: noise.cells, Tally: &tally})
	}
	if err != nil {
		return 0, err
	}
	var all sums
	for _, layer := range tally.sortedLayers() {
		all.add(tally.Layers[layer], layer.Level, 1)
	}
	_, votes := all.tensor(voteTerms)
	support := all[supportTerm] / max(votes, 1)
	noiseSupports.Add(trial, support)
	return support, nil
}
