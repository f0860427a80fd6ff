// Package bias is the work of `orientpipe bias`. Photos have no ground truth, but a sweep of rotations
// makes their true orientations uniform, so any pattern with the channels' period is the decoder's.
package bias

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/estimator"
	"github.com/orientpipe/orientpipe/decoders"
	"github.com/orientpipe/orientpipe/internal/fault"
	"github.com/orientpipe/orientpipe/pipeline"
)

// Control names the structure tensor in a list of decoders. It has no channels to be drawn to,
// so what is measured for it is the method's own floor.
const Control = "tensor"

const (
	usualRotations  = 25
	minRotations    = 5
	maxRotations    = 1000
	maxCombinations = 2000
)

// Settings is all that changes a result. It is stored in run.json, under the names of the flags.
type Settings struct {
	// Estimator has no decoder and no channel count of its own: the lists stand in for them.
	estimator.Estimator
	Channels []int     `json:"channels"`
	Decoders []string  `json:"decoders"`
	Noise    []float64 `json:"noise"`
	// Rotations is 0 for the first count from 25 that suits every channel count.
	Rotations int    `json:"rotations"`
	Seed      uint64 `json:"seed"`
	// AllPixels measures a large photo whole, and not a sample of it.
	AllPixels bool `json:"all_pixels,omitempty"`
}

// DefaultDecoders lists every decoder, Denève's at three step counts, and the control.
func DefaultDecoders() (names []string) {
	for _, kind := range decoders.Kinds() {
		if kind.Name == "deneve" {
			names = append(names, "deneve:5", "deneve:10", "deneve:100")
		} else {
			names = append(names, kind.Name)
		}
	}
	return append(names, Control)
}

// settle checks the settings, drops repeats from their lists, and chooses the number of rotations.
func (s *Settings) settle() error {
	if s.Channels == nil {
		s.Channels = []int{s.Estimator.Channels}
	}
	s.Estimator.Channels, s.Decoder = 0, ""
	s.Channels = slices.Compact(slices.Sorted(slices.Values(s.Channels)))
	s.Noise = slices.Compact(slices.Sorted(slices.Values(s.Noise)))
	var names []string
	for _, name := range s.Decoders {
		name = strings.TrimSpace(name)
		if _, err := decoders.Parse(name); err != nil && name != Control {
			return fault.InSetting("decoders", fmt.Errorf("%w, or %s for the control", err, Control))
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	s.Decoders = names
	if count := len(s.Channels) * len(s.Noise) * len(s.Decoders); count == 0 || count > maxCombinations {
		return fmt.Errorf("--decoders, --channels and --noise make %d combinations; there must be 1 to %d", count, maxCombinations)
	}
	for _, n := range s.Channels {
		if err := s.recipe(n).Validate(); err != nil {
			return err
		}
	}
	for _, noise := range s.Noise {
		if err := (pipeline.Disturbance{Noise: noise}).Validate(); err != nil {
			return err
		}
	}
	return s.settleRotations()
}

func (s *Settings) settleRotations() error {
	suitable := cmp.Or(s.Rotations, usualRotations)
	if suitable < minRotations || suitable > maxRotations {
		return fault.InSetting("rotations", fmt.Errorf("%d is not between %d and %d", s.Rotations, minRotations, maxRotations))
	}
	for slices.ContainsFunc(s.Channels, func(n int) bool { return gcd(n, suitable) > 1 }) {
		suitable++
	}
	if s.Rotations != 0 && s.Rotations != suitable {
		return fault.InSetting("rotations", fmt.Errorf("%d shares a factor with a channel count in %v, so a photo's own orientations would pass for bias: try %d",
			s.Rotations, s.Channels, suitable))
	}
	s.Rotations = suitable
	return nil
}

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// recipe is the estimator for n channels. Its own decoder gives the unbiased estimate that the others are compared with.
func (s *Settings) recipe(n int) pipeline.Recipe {
	r := s.Recipe()
	r.Channels, r.Decoder = n, "harmonic"
	return r
}

// controlRecipe is the structure tensor of the same gradient, at the same scale or else at 3.
func (s *Settings) controlRecipe() pipeline.Recipe {
	r, _ := pipeline.Preset(Control)
	ours := s.Recipe().Fixed()
	r.Gradient, r.Presmooth, r.Sigma = ours.Gradient, ours.Presmooth, ours.Sigma
	return r
}

// angle returns the degrees of rotation r. The offset keeps every one off the pixel grid's symmetries.
func (s *Settings) angle(r int) float64 { return (float64(r) + 0.3) * 180 / float64(s.Rotations) }

// decoding is a decoder at a channel count. For the control, that is the period that is looked for.
type decoding struct {
	Decoder  string
	Channels int
}

func (s *Settings) decodings() (all []decoding) {
	for _, n := range s.Channels {
		for _, name := range s.Decoders {
			all = append(all, decoding{name, n})
		}
	}
	return all
}

// shownNoise returns the index of the level that the report ranks by: the lowest above 0.
func (s *Settings) shownNoise() int {
	return max(0, slices.IndexFunc(s.Noise, func(noise float64) bool { return noise > 0 }))
}
