// Package estimator has the settings that map and bias share, as users type them and as run.json stores them.
package estimator

import (
	"cmp"

	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/pipeline"
)

// Estimator is a preset, as the flags have changed it. [pipeline.Recipe] says what its settings mean.
type Estimator struct {
	Preset    string  `json:"preset"`
	Gradient  string  `json:"gradient"`
	Presmooth Length  `json:"presmooth"`
	Inner     Length  `json:"inner"`
	Weight    float64 `json:"weight"`
	Channels  int     `json:"channels"`
	Sigma     Length  `json:"sigma"`
	Decoder   string  `json:"decoder,omitempty"`
}

// Preset returns the settings of a named recipe.
func Preset(name string) (Estimator, error) {
	r, err := pipeline.Preset(name)
	return Estimator{name, r.Gradient, Length{Value: r.Presmooth}, Length{Value: r.Inner}, r.Weight, r.Channels, Length{Value: r.Sigma}, r.Decoder}, err
}

// InPixels returns the settings for a page. Sigmas count its pixels' longer side.
func (s Estimator) InPixels(page imageio.Page) (Estimator, error) {
	side := max(page.Spacing.X, page.Spacing.X*page.PixelAspect)
	var errs [3]error
	s.Sigma, errs[0] = s.Sigma.InPixels("sigma", side)
	s.Inner, errs[1] = s.Inner.InPixels("inner", side)
	s.Presmooth, errs[2] = s.Presmooth.InPixels("presmooth", side)
	return s, cmp.Or(errs[:]...)
}

// Recipe returns the recipe, which has yet to be validated. Physical lengths need InPixels first.
func (s Estimator) Recipe() pipeline.Recipe {
	return pipeline.Recipe{
		Gradient: s.Gradient, Presmooth: s.Presmooth.Pixels(), Inner: s.Inner.Pixels(),
		Weight: s.Weight, Channels: s.Channels, Sigma: s.Sigma.Pixels(), Decoder: s.Decoder,
	}
}
