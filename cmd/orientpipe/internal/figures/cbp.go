package figures

import (
	"github.com/orientpipe/orientpipe/cbp"
	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/diagram"
)

func cbpPaper() Paper {
	return Paper{
		Name: "cbp",
		Citation: "C. Ekanadham, D. Tranchina and E. P. Simoncelli, Recovery of sparse translation-invariant signals " +
			"with continuous basis pursuit, IEEE Transactions on Signal Processing 59(10), 2011.",
		Figures: []Figure{
			{"cbp-2", "Geometry of the three convex problems",
				"The signal is one template shifted by 0.65Δ, and the dictionary has the grid points 0 and Δ = 4. Grey curves join amplitudes " +
					"of equal reconstruction error, and the path is the solution as the penalty grows from zero.", cbpGeometry},
			{"cbp-4", "Accuracy of the interpolators",
				"The largest distance between a shifted template and its interpolation, against the grid's spacing. " +
					"The template is t·exp(-t²/32), of unit norm.", cbpInterpolation},
			{"cbp-5", "One signal, recovered by each method",
				"Estimates stand above the axis, and the true events hang below it. The closest two are 4 to 6 samples apart, and the SNR is 12. Each convex method " +
					"has the spacing and penalty that came nearest the truth in cbp-6.", cbpExample},
			{"cbp-6", "Sparsity against reconstruction error",
				"Each point is one spacing and penalty, averaged over signals of 500 samples with 0.02 events a sample. Both axes are divided " +
					"by the value for the true events. Lines are lower convex hulls.", cbpTradeOff},
			{"cbp-7", "Misses and false positives",
				"An estimate counts if it is within 3 samples and 1/√12 in amplitude of a true event. The convex methods take their best " +
					"setting from cbp-6, and peak picking the threshold with the fewest errors. The automatic mode is given only the template.", cbpDetection},
			{"cbp-8", "Distribution of the amplitudes",
				"Estimated amplitudes above 0.01 at an SNR of 12, for each true event. The true ones are uniform from 0.5 to 1.5. The last bin also holds all above 2.", cbpAmplitudes},
			{"cbp-9", "Two templates at once",
				"Two gammatones, of order 4, bandwidth 0.03 and frequencies 0.05 and 0.09, each with 0.01 events a sample, half of them " +
					"shared with a jitter of 4 samples. The plots follow cbp-6 and cbp-7.", cbpTwoTemplates},
		},
	}
}

// recovery is a way to find events.
type recovery struct {
	name   string
	color  int
	convex bool
	method cbp.Method
}

var (
	byBP        = recovery{"BP", 1, true, cbp.BP}
	byTaylor    = recovery{"Taylor", 3, true, cbp.Taylor}
	byPolar     = recovery{"polar", 2, true, cbp.Polar}
	byAutomatic = recovery{name: "automatic", color: 4}
	byPeaks     = recovery{name: "peak picking", color: diagram.Gray}

	convexRecoveries = [...]recovery{byBP, byTaylor, byPolar}
)

// paperTemplate is the Gaussian derivative of the paper's experiments. The paper does not give its width.
func paperTemplate() (*cbp.Template, error) { return cbp.GaussDerivative(4) }
