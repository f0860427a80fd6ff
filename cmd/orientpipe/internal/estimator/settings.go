// Package estimator has the settings that map and bias share, as users type them and as run.json stores them.
package estimator

import "github.com/orientpipe/orientpipe/pipeline"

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
	return Estimator{name, r.Gradient, Length(r.Presmooth), Length(r.Inner), r.Weight, r.Channels, Length(r.Sigma), r.Decoder}, err
}

// Recipe returns the recipe, which has yet to be validated.
func (s Estimator) Recipe() pipeline.Recipe {
	return pipeline.Recipe{
		Gradient: s.Gradient, Presmooth: float64(s.Presmooth), Inner: float64(s.Inner),
		Weight: s.Weight, Channels: s.Channels, Sigma: float64(s.Sigma), Decoder: s.Decoder,
	}
}
