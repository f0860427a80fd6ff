package measure

import (
	"cmp"
	"math"

	"github.com/orientpipe/orientpipe/internal/number"
	"github.com/orientpipe/orientpipe/raster"
)

// Summarize returns the statistics of each region of the field's mask, in order of label: the rows of the
// command's summary.csv. There is always at least one, and without a mask exactly one.
func Summarize(field *raster.Field, options Options) ([]Summary, error) {
	return accumulate[Summary](Statistics, field, options)
}

// Statistics is the measure whose records are a [Summary] for each region.
var Statistics = register(Kind{
	Name: "statistics", Summary: "which way each region runs, and how aligned it is", Start: newTally, UsesSecond: Setup.mapVotes,
	Columns: []Column{
		{Name: "region", Cell: func(s any) string { return number.UnlessZero(float64(s.(Summary).Label)) }},
		textColumn("message", func(s Summary) string { return s.Message }),
		numberColumn("valid_fraction", number.Fixed, 4, func(s Summary) float64 { return s.ValidFraction }),
		textColumn("directional", func(s Summary) string { return number.YesNo(s.Directional) }),
		numberColumn("mean_deg", number.Fixed, 3, func(s Summary) float64 { return s.Mean }),
		numberColumn("order", number.Fixed, 4, func(s Summary) float64 { return s.Order }),
		numberColumn("peak1_deg", number.Fixed, 3, func(s Summary) float64 { return s.Peaks[0].Angle }),
		numberColumn("peak1_share", number.Fixed, 4, func(s Summary) float64 { return s.Peaks[0].Share }),
		numberColumn("peak2_deg", number.Fixed, 3, func(s Summary) float64 { return s.Peaks[1].Angle }),
		numberColumn("peak2_share", number.Fixed, 4, func(s Summary) float64 { return s.Peaks[1].Share }),
		numberColumn("mean_coherence", number.Fixed, 4, func(s Summary) float64 { return s.MeanCoherence }),
		numberColumn("peak1_spread_deg", number.Fixed, 3, func(s Summary) float64 { return s.Peaks[0].Spread }),
		numberColumn("peak2_spread_deg", number.Fixed, 3, func(s Summary) float64 { return s.Peaks[1].Spread }),
		numberColumn("p_value", number.Significant, 3, func(s Summary) float64 { return s.PValue }),
		numberColumn("pixels", number.Fixed, 0, func(s Summary) float64 { return float64(s.Pixels) }),
		numberColumn("anisotropy", number.Fixed, 4, func(s Summary) float64 { return s.Anisotropy }),
		numberColumn("order_low", number.Fixed, 4, func(s Summary) float64 { return s.OrderLow }),
		numberColumn("order_high", number.Fixed, 4, func(s Summary) float64 { return s.OrderHigh }),
		textColumn("region_name", func(s Summary) string { return s.Name }),
		textColumn("region_class", func(s Summary) string { return s.Class }),
		numberColumn("centroid_x", number.Fixed, 2, func(s Summary) float64 { return s.shape().X }),
		numberColumn("centroid_y", number.Fixed, 2, func(s Summary) float64 { return s.shape().Y }),
		numberColumn("shape_deg", number.Fixed, 3, func(s Summary) float64 { return s.shape().Angle }),
		numberColumn("elongation", number.Fixed, 4, func(s Summary) float64 { return s.shape().Elongation }),
		numberColumn("fibre_to_shape_deg", number.Fixed, 3, Summary.ToShape),
		numberColumn("relative_deg", number.Fixed, 3, func(s Summary) float64 { return s.relative().Mean }),
		numberColumn("relative_order", number.Fixed, 4, func(s Summary) float64 { return s.relative().Order }),
	},
})

var (
	noShape    = Shape{math.NaN(), math.NaN(), math.NaN(), math.NaN()}
	noRelative = Relative{Mean: math.NaN(), Order: math.NaN()}
)

func (s Summary) shape() *Shape       { return cmp.Or(s.Shape, &noShape) }
func (s Summary) relative() *Relative { return cmp.Or(s.Relative, &noRelative) }
