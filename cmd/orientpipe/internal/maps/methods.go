package maps

import (
	"fmt"
	"slices"
	"strings"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/batch"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/estimator"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/study"
	"github.com/orientpipe/orientpipe/measure"
)

// methods returns a paragraph that says how the results were made, and then its references.
func methods(s Settings, results *batch.Results, a *study.Analysis) string {
	var paragraph study.Methods
	say := paragraph.Say
	scale := "at a scale of " + spelt(s.Sigma) + " (σ)"
	if s.Sigma == estimator.Auto {
		scale = "at a scale chosen for each place (σ from 3 to 24 pixels)"
	}
	say(true, "Orientation was measured with orientpipe %s (preset “%s”).", results.Version, s.Preset)
	say(s.Select != "", "The planes %s were read.", s.Select)
	say(s.Pages != "" && s.Pages != "all", "Pages %s were read.", s.Pages)
	say(s.Component != "luma", "Of colour images, the %s plane was used.", s.Component)
	say(s.Project != "", "Stacks were first reduced to their %s projection.", strings.Replace(s.Project, "max", "maximum", 1))
	say(s.Crop != "", "Images were cropped to %s (left, top, width, height).", s.Crop)
	say(!s.AsIs && results.Format > 1, "Any padding, data bars, scale bars and scars were excluded, and scan lines were levelled.")
	say(s.Mask != "", "Only the regions of a mask were measured.")
	say(s.Rotate != 0, "Images were rotated by %g°.", s.Rotate)
	say(s.Noise != 0, "Gaussian noise of %g times the intensity range was added.", s.Noise)
	say(s.Presmooth.Value != 0, "Images were blurred by %s (σ).", spelt(s.Presmooth))
	say(true, "For the maps, gradients (%s) were encoded in %d orientation channels with a weight of their length to the power %g, averaged %s, and decoded with the “%s” decoder (after Felsberg et al., 2015).",
		s.Gradient, s.Channels, s.Weight, scale, s.Decoder)
	if s.Vote == "uniform" || results.Format == 1 {
		say(true, "Alignment is given as the order parameter, the length of the mean of exp(2iθ) over the map's orientations θ (%s votes).", s.Vote)
	} else {
		say(true, "Alignment is given as the order parameter, the length of the mean of exp(2iθ) over the orientations θ of the image's gradients, "+
			"weighted so that dim and bright fibres count alike. It is also given as the anisotropy of the noise-corrected structure tensor. Both run from 0 (isotropic) to 1 (parallel).")
	}
	say(s.RelativeTo != "", "Relative angles are those orientations less the direction of a reference: the radius from a centre, or the tangent of the nearest smoothed outline.")
	say(slices.Contains(s.Save, measure.Correlation.Name), "The correlation length is the distance at which the mean of cos 2(θ₁ − θ₂) over pairs of places has decayed to 1/e, after allowing for any overall alignment.")
	say(slices.Contains(s.Save, measure.Defects.Name), "Defects are the windings of the smoothed director field that persisted at two scales and matched an ideal ±1/2 pattern.")
	return paragraph.Finish(a, "The regions and slices of an image were averaged.")
}

func spelt(l estimator.Length) string {
	if l.Physical {
		return fmt.Sprintf("%.6g µm", l.Value)
	}
	return fmt.Sprintf("%g pixels", l.Value)
}
