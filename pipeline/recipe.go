package pipeline

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/orientpipe/orientpipe/channels"
	"github.com/orientpipe/orientpipe/decoders"
	"github.com/orientpipe/orientpipe/filters"
	"github.com/orientpipe/orientpipe/internal/fault"
)

// Recipe is everything about the estimator that changes its numbers. Start from a preset.
// Its sigmas are those of Gaussians, in pixels, and 0 skips that step. Where pixels are not square, their longer side is the unit.
// Sigma is at most 256, and the others 32.
type Recipe struct {
	// Gradient is "scharr3" or "scharr5".
	Gradient string `json:"gradient"`
	// Presmooth blurs the picture before the gradient.
	Presmooth float64 `json:"presmooth"`
	// Inner averages the squared gradient before it is encoded, which holds off noise.
	Inner float64 `json:"inner"`
	// Weight is the power of the gradient's length with which a pixel counts: 0.5, 1 or 2.
	Weight float64 `json:"weight"`
	// Channels is the number of orientation channels, from 3 to 31.
	Channels int `json:"channels"`
	// Sigma averages the channels: it is the size of the neighbourhood that is measured. It may be [Auto].
	Sigma float64 `json:"sigma"`
	// Decoder is a name from decoders.Kinds.
	Decoder string `json:"decoder,omitempty"`
}

// Auto is the Sigma that suits the neighbourhood to each place: 3 pixels where the picture is clear,
// and up to 24 where noise or a broad structure calls for it.
const Auto = -1

// autoSigma is the fixed sigma that is most like [Auto] on a clear picture.
const autoSigma = 3

const (
	maxSigma     = 256
	maxInner     = 32
	maxPresmooth = 32
)

var presets = []struct {
	name   string
	recipe Recipe
}{
	{"default", Default()},
	{"paper", Recipe{Gradient: "scharr3", Weight: 1, Channels: channels.PaperCount, Sigma: 3, Decoder: "flow"}},
	{"tensor", Recipe{Gradient: "scharr5", Weight: 2, Channels: 3, Sigma: 3, Decoder: "vector"}},
	{"crossings", Recipe{Gradient: "scharr5", Inner: 1, Weight: 0.5, Channels: 15, Sigma: 8, Decoder: "harmonic"}},
}

// Default returns the recipe for most images.
func Default() Recipe {
	return Recipe{Gradient: "scharr5", Inner: 1, Weight: 0.5, Channels: channels.DefaultCount, Sigma: Auto, Decoder: "harmonic"}
}

// Preset returns a named recipe: "default"; "paper", the pipeline of Felsberg et al. (2015);
// "tensor", exactly the structure tensor; or "crossings", for two families of fibres at one pixel.
func Preset(name string) (Recipe, error) {
	var names []string
	for _, p := range presets {
		if p.name == name {
			return p.recipe, nil
		}
		names = append(names, p.name)
	}
	return Recipe{}, fmt.Errorf("unknown preset %q: choose from %s", name, strings.Join(names, ", "))
}

// Validate returns an error for the first setting that cannot be used.
func (r Recipe) Validate() error {
	_, gradient := filters.ParseGradient(r.Gradient)
	_, decoder := decoders.Parse(r.Decoder)
	return cmp.Or(
		fault.InSetting("gradient", gradient),
		fault.InSetting("decoder", decoder),
		channels.Check(r.Channels, r.Weight),
		fault.CheckRange("sigma", r.Fixed().Sigma, 0, maxSigma),
		fault.CheckRange("inner", r.Inner, 0, maxInner),
		fault.CheckRange("presmooth", r.Presmooth, 0, maxPresmooth),
	)
}

// Reach returns how many rows above and below a pixel can affect its estimate, if pixels are square.
func (r Recipe) Reach() int { return physicalRecipe{r, 1}.reach().Y }

// Fixed returns the recipe with a Sigma of 3 in place of [Auto].
func (r Recipe) Fixed() Recipe {
	if r.Sigma == Auto {
		r.Sigma = autoSigma
	}
	return r
}
