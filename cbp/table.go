package cbp

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// tableSteps is the number of table entries a sample. Hermite interpolation between them is good to 1e-8.
const tableSteps = 32

// tabulate fills the table from the template's shape.
func (f *Template) tabulate() {
	size := int((f.hi-f.lo)*tableSteps) + 2
	values, slopes := make([]float64, size), make([]float64, size)
	for i := range values {
		value, slope := f.shape(f.lo + float64(i)/tableSteps)
		values[i], slopes[i] = f.scale*value, f.scale*slope
	}
	f.setTable(values, slopes)
}

// setTable takes the values and slopes at lo + i/tableSteps, and works out what follows from them.
func (f *Template) setTable(values, slopes []float64) {
	f.values, f.slopes = values, slopes
	for phase := range f.phases {
		f.phases[phase] = make([][2]float64, len(values)/tableSteps+2)
		for k, i := 0, phase; i < len(values); k, i = k+1, i+tableSteps {
			f.phases[phase][k] = [2]float64{values[i], slopes[i]}
		}
	}
	top := 0
	for i, v := range values {
		if largest := math.Abs(values[top]); math.Abs(v) > largest*(1+1e-9) || values[top] < 0 && v >= largest*(1-1e-9) {
			top = i
		}
	}
	f.peak, f.peakTime = values[top], f.lo+float64(top)/tableSteps
	if top > 0 && top+1 < len(values) && slopes[top-1]*slopes[top+1] < 0 {
		f.peakTime += min(max(2*slopes[top]/(slopes[top-1]-slopes[top+1]), -1), 1) / tableSteps
	}
	if f.area = sum(values) / tableSteps; math.Abs(f.area) < 1e-6 { // what rounding leaves of an odd template's
		f.area = 0
	}
	f.width = math.Sqrt(tableSteps) / floats.Norm(slopes, 2)
	f.coreFirst, f.coreLast = f.lo+float64(energyQuantile(values, 0.05))/tableSteps, f.lo+float64(energyQuantile(values, 0.95))/tableSteps
}

// energyQuantile returns the index at which the sum of squares reaches a share of its total.
func energyQuantile(values []float64, share float64) int {
	left := share * floats.Dot(values, values)
	for i, v := range values {
		if left -= v * v; left <= 0 {
			return i
		}
	}
	return len(values) - 1
}

// lookUp is the shape of a template that has only its table.
func (f *Template) lookUp(t float64) (float64, float64) {
	var value, slope [1]float64
	f.render(-t, 0, value[:], slope[:])
	return value[0], slope[0]
}

// render fills values and slopes with f and f' at the samples from first, which the event at position covers.
// It reads the table, with the same weights for every sample.
func (f *Template) render(position float64, first int, values, slopes []float64) {
	const step = 1.0 / tableSteps
	at := max(0, float64(first)-position-f.lo) * tableSteps
	index := int(at)
	u := at - float64(index)
	rise, fromLeft, fromRight := u*u*(3-2*u), step*u*(1-u)*(1-u), step*u*u*(u-1)
	index = min(index, len(f.values)-2)
	// Rounding can put the last sample just past the table, where the template is taken as zero.
	left, right := f.phases[index%tableSteps][index/tableSteps:], f.phases[(index+1)%tableSteps][(index+1)/tableSteps:]
	left, right, slopes = left[:len(values)], right[:len(values)], slopes[:len(values)]
	for i := range values {
		l, r := &left[i], &right[i]
		values[i] = l[0] + rise*(r[0]-l[0]) + fromLeft*l[1] + fromRight*r[1]
		slopes[i] = l[1] + u*(r[1]-l[1])
	}
}

// core returns the template's samples as a matched filter of unit norm: at most so many, around its middle.
func (f *Template) core(most int) column {
	first, last := max(f.lo, f.coreFirst-f.duration()), min(f.hi, f.coreLast+f.duration())
	if excess := last - first - float64(most); excess > 0 {
		first = max(first, min(f.peakTime-float64(most)/2, first+excess))
		last = first + float64(most)
	}
	filter := column{first: int(math.Ceil(first))}
	filter.values = f.shifted(0, filter.first, max(1, int(math.Floor(last))+1-filter.first))
	floats.Scale(1/max(floats.Norm(filter.values, 2), 1e-9), filter.values)
	return filter
}
