package diagram

import (
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/vg"

	"github.com/orientpipe/orientpipe/internal/lettering"
)

// Axis describes one axis of a Chart or HeatMap.
type Axis struct {
	// Label names the quantity and its unit, such as "Bias (degrees)".
	Label string
	// Log makes the axis logarithmic. Values that are not positive are then left out.
	Log bool
	// LinearWithin, unless it is 0, makes the axis logarithmic on both sides of 0, and linear within about that distance of it.
	LinearWithin float64
	// Whole keeps the ticks to whole numbers.
	Whole bool
	// Min and Max fix the range. If they are equal, it fits the data.
	Min, Max float64
	// Ticks, if any, replace the automatic ones.
	Ticks []float64
	// Names make the axis one of categories, which stand at 0, 1, 2, ...
	Names []string
}

// holds reports whether the axis can show v.
func (a Axis) holds(v float64) bool { return v-v == 0 && (!a.Log || v > 0) }

// newPlot returns an empty plot in the house style.
func newPlot(x, y Axis) *plot.Plot {
	p := plot.New()
	p.BackgroundColor = nil
	x.style(&p.X)
	y.style(&p.Y)
	return p
}

func (a Axis) style(axis *plot.Axis) {
	axis.Label.Text = lettering.Printable(a.Label)
	axis.Label.TextStyle.Font, axis.Label.TextStyle.Color, axis.Label.Padding = lettering.Sans(labelSize), lettering.Ink, 4
	axis.Tick.Label.Font, axis.Tick.Label.Color = lettering.Sans(tickSize), lettering.Ink
	axis.Color, axis.Tick.Color, axis.Tick.Length, axis.Padding = lettering.Muted, lettering.Muted, 4, 0
	axis.Tick.Marker = plot.TickerFunc(a.ticks)
	if a.Log {
		axis.Scale = plot.LogScale{}
	} else if a.LinearWithin > 0 {
		axis.Scale = asinhScale(a.LinearWithin)
	}
}

type asinhScale float64

func (s asinhScale) Normalize(low, high, v float64) float64 {
	at := func(v float64) float64 { return math.Asinh(v / float64(s)) }
	return (at(v) - at(low)) / (at(high) - at(low))
}

// setRange settles the range of an axis that so far spans the data, adding margin times its length at each end.
func (a Axis) setRange(axis *plot.Axis, margin float64) {
	switch {
	case a.Min != a.Max && a.holds(a.Min) && a.holds(a.Max):
		axis.Min, axis.Max = a.Min, a.Max
	case len(a.Names) > 0:
		axis.Min, axis.Max = -0.5, float64(len(a.Names))-0.5
	case axis.Min > axis.Max: // no data
		axis.Min, axis.Max = 1, 10
	case a.Log:
		factor := max(1.05, math.Pow(axis.Max, margin)/math.Pow(axis.Min, margin))
		axis.Min, axis.Max = max(axis.Min/factor, math.SmallestNonzeroFloat64), min(axis.Max*factor, math.MaxFloat64)
	default:
		pad := margin * (axis.Max - axis.Min)
		if axis.Max-axis.Min <= 1e-12*math.Abs(axis.Max) {
			pad = max(math.Abs(axis.Max)/10, 1e-3)
		}
		if axis.Min != 0 || axis.Max == 0 {
			axis.Min -= pad
		}
		axis.Max += pad
	}
}

func (a Axis) ticks(low, high float64) []plot.Tick {
	var ticks []plot.Tick
	for i, name := range a.Names {
		ticks = append(ticks, plot.Tick{Value: float64(i), Label: lettering.Printable(name)})
	}
	if ticks != nil {
		return ticks
	}
	values := a.Ticks
	switch {
	case values != nil:
	case a.Log && high >= 5*low:
		values = logTicks(low, high)
	default:
		values = roundTicks(low, high)
	}
	for _, v := range values {
		if v >= low && v <= high && (!a.Whole || v == math.Round(v)) {
			ticks = append(ticks, plot.Tick{Value: v, Label: tickLabel(v)})
		}
	}
	return ticks
}

// roundTicks returns about five multiples of 1, 2 or 5 times a power of ten.
// gonum's own often leave only three, at steps such as 0.3.
func roundTicks(low, high float64) []float64 {
	step := roundUp((high - low) / 7)
	var values []float64
	for i := range 9 {
		values = append(values, (math.Ceil(low/step)+float64(i))*step)
	}
	return values
}

// roundUp returns the first of 1, 2, 5, 10, 20, ... times a power of ten that is at least v.
func roundUp(v float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(v)))
	for _, m := range []float64{1, 2, 5} {
		if m*power >= v {
			return m * power
		}
	}
	return 10 * power
}

// logTicks returns powers of ten, with 2 and 5 times them if there are few.
func logTicks(low, high float64) []float64 {
	decades := math.Log10(high) - math.Log10(low)
	var values []float64
	for e := int(math.Floor(math.Log10(low))); math.Pow10(e) <= high; e += 1 + int(decades/8) {
		values = append(values, math.Pow10(e))
		if decades <= 3 {
			values = append(values, 2*math.Pow10(e), 5*math.Pow10(e))
		}
	}
	return values
}

func tickLabel(v float64) string {
	if v == 0 {
		return "0"
	}
	return strings.NewReplacer("e-0", "e−", "e+0", "e", "e+", "e", "-", "−").Replace(strconv.FormatFloat(v, 'g', 10, 64))
}

// slantCrowdedNames turns the names of categories if they would not fit side by side in width.
func (a Axis) slantCrowdedNames(axis *plot.Axis, width vg.Length) {
	for _, name := range a.Names {
		if axis.Tick.Label.Width(name)*vg.Length(len(a.Names)) > 0.8*width {
			axis.Tick.Label.Rotation, axis.Tick.Label.XAlign, axis.Tick.Label.YAlign = math.Pi/5, -1, -0.8
		}
	}
}
