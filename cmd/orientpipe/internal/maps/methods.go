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

// The works that a methods paragraph may cite.
const (
	felsberg = "Felsberg M, Öfjäll K, Lenz R (2015). Unbiased decoding of biologically motivated visual feature descriptors. Frontiers in Robotics and AI 2:20."
	welch    = "Welch BL (1947). The generalization of “Student's” problem when several different population variances are involved. Biometrika 34:28–35."
	holm     = "Holm S (1979). A simple sequentially rejective multiple test procedure. Scandinavian Journal of Statistics 6:65–70."
)

// methods returns a paragraph that says how the results were made, and then its references.
func methods(s Settings, results *batch.Results, a *study.Analysis) string {
	var sentences []string
	references := []string{felsberg}
	say := func(applies bool, format string, args ...any) {
		if applies {
			sentences = append(sentences, fmt.Sprintf(format, args...))
		}
	}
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
	if len(a.Comparisons) > 0 {
		references = append(references, welch)
		say(true, "The regions and slices of an image were averaged.")
		replicated := slices.ContainsFunc(a.Samples, func(s study.Sample) bool { return s.Replicated })
		say(replicated, "The unit of analysis was the replicate, taken as the mean of its images.")
		say(replicated && slices.ContainsFunc(a.Samples, func(s study.Sample) bool { return !s.Replicated && s.Units != nil }), "In groups without replicates it was the image.")
		say(!replicated, "The unit of analysis was the image.")
		say(len(a.Strata) > 1, "Each channel and time was compared separately.")
		say(true, "Groups were compared by two-sided Welch's t-tests (Welch, 1947), and their directions by a permutation test.")
		if say(len(a.Comparisons) > 1, "The p-values of each measure were adjusted for its %d comparisons (Holm, 1979).", len(a.Comparisons)); len(a.Comparisons) > 1 {
			references = append(references, holm)
		}
		say(true, "Intervals are 95%% confidence intervals.")
	}
	return strings.Join(sentences, " ") + "\n\n" + strings.Join(references, "\n")
}

func spelt(l estimator.Length) string {
	if l.Physical {
		return fmt.Sprintf("%.6g µm", l.Value)
	}
	return fmt.Sprintf("%g pixels", l.Value)
}
