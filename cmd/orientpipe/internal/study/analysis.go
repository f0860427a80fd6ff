package study

import (
	"cmp"
	"fmt"
	"maps"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/cmplxs"
	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/internal/inference"
)

// Analysis is what a study comes to.
type Analysis struct {
	// Groups has one with no name if there are none.
	Groups []string
	Strata []Stratum
	// Samples has one for each stratum and group, with the group fastest.
	Samples     []Sample
	Comparisons []Comparison
	Notes       []string
	// Measured has the places of the Measures that the study has.
	Measured []int

	study *Study
}

// Sample is one group in one stratum.
type Sample struct {
	Group string
	Stratum
	// Units are what the tests count: the group's replicates if it has any, and otherwise its images.
	Units      []Unit
	Replicated bool
	// Noun is "image" or "volume".
	Noun string
	// Failed counts the group's files that have no result.
	Failed int
	// Means has one for each of the Measures.
	Means []Mean
	// Pooled and Aligned are the mean histogram of the images, as they are and each turned to its own mean.
	Pooled, Aligned Shares
}

// Mean is that of N units.
type Mean struct {
	inference.Estimate
	N int
}

// Unit is a replicate, or a single image.
type Unit struct {
	average
	images []*image
}

// Value returns the unit's value of one of the Measures.
func (u Unit) Value(measure int) float64 { return Measures[measure].Shown(u.mean(measure)) }

// Images returns the values of the unit's images.
func (u Unit) Images(measure int) (values []float64) {
	for _, im := range u.images {
		values = append(values, Measures[measure].Shown(im.mean(measure)))
	}
	return values
}

// Images counts the sample's images.
func (s *Sample) Images() (count int) {
	for _, u := range s.Units {
		count += len(u.images)
	}
	return count
}

// Comparison is of two groups in one stratum.
type Comparison struct {
	A, B *Sample
	// Tests has one for each of the Measures, of B against A.
	Tests []Test
}

// Test is a difference, and its p-value after Holm's adjustment for all the comparisons of that measure.
type Test struct {
	inference.Test
	Adjusted float64
}

// Level is the adjusted p-value below which a difference counts.
const Level = 0.05

func (t Test) clear() bool { return t.Adjusted < Level }

// mostPaired is the most groups of which every pair is compared. With more, each is compared with the first.
const mostPaired = 16

// Analyse compares the groups.
func (s *Study) Analyse() *Analysis {
	a := &Analysis{Groups: s.Groups, Notes: s.Notes, study: s}
	if a.Groups == nil {
		a.Groups = []string{""}
	}
	type key struct {
		Stratum
		group string
	}
	members, replicated, rank := map[key][]*image{}, map[string]bool{}, map[string]int{}
	strata := map[Stratum]bool{}
	for i := range s.images {
		im := &s.images[i]
		k := key{s.stratum(im.layer), im.Group}
		members[k], strata[k.Stratum] = append(members[k], im), true
		replicated[im.Group], rank[k.Channel] = replicated[im.Group] || im.Replicate != "", cmp.Or(rank[k.Channel], len(rank)+1)
	}
	a.Strata = slices.SortedFunc(maps.Keys(strata), func(a, b Stratum) int { return cmp.Or(rank[a.Channel]-rank[b.Channel], a.Time-b.Time) })
	if a.Strata == nil {
		a.Strata = []Stratum{{}}
	}
	for _, at := range a.Strata {
		for _, group := range a.Groups {
			a.Samples = append(a.Samples, s.sample(Sample{Group: group, Stratum: at, Replicated: replicated[group], Noun: s.noun(), Failed: s.failed[group]}, members[key{at, group}]))
		}
	}
	for i := range Measures {
		if i < Direction || i == Direction && !s.OfVolumes || slices.ContainsFunc(a.Samples, func(s Sample) bool { return s.Means[i].N > 0 }) {
			a.Measured = append(a.Measured, i)
		}
	}
	a.compare()
	return a
}

// sample fills in the rest from the images. Those that lie beside the replicates count as one more.
func (s *Study) sample(sample Sample, images []*image) Sample {
	places, layers := map[string]int{}, map[layer]bool{}
	for _, im := range images {
		if _, found := places[im.Replicate]; !found || !sample.Replicated {
			places[im.Replicate], sample.Units = len(sample.Units), append(sample.Units, Unit{})
		}
		unit := &sample.Units[places[im.Replicate]]
		unit.images = append(unit.images, im)
		unit.add(im.mean)
		if r := s.roses[roseKey{im.Group, im.layer}]; r != nil && !layers[im.layer] {
			floats.Add(sample.Pooled[:], r.plain[:])
			floats.Add(sample.Aligned[:], r.aligned[:])
		}
		layers[im.layer] = true
	}
	for i, m := range Measures {
		sample.Means = append(sample.Means, m.mean(sample.values(i)))
	}
	return sample
}

func (s *Sample) values(measure int) (values []complex128) {
	for _, u := range s.Units {
		if v := u.mean(measure); !cmplx.IsNaN(v) {
			values = append(values, v)
		}
	}
	return values
}

func reals(values []complex128) []float64 { return cmplxs.Real(make([]float64, len(values)), values) }

func (m Measure) mean(values []complex128) Mean {
	if m.Axial {
		return Mean{inference.Direction(values), len(values)}
	}
	return Mean{inference.Mean(reals(values)), len(values)}
}

func (m Measure) test(a, b []complex128) inference.Test {
	if m.Axial {
		return inference.Turn(a, b)
	}
	return inference.Welch(reals(a), reals(b))
}

func (a *Analysis) compare() {
	if len(a.Groups) > mostPaired {
		a.Notes = append(slices.Clip(a.Notes), fmt.Sprintf("With over %d groups, each is compared only with the first.", mostPaired))
	}
	for samples := range slices.Chunk(a.Samples, len(a.Groups)) {
		for i := 0; i == 0 || i < len(samples) && len(samples) <= mostPaired; i++ {
			for j := i + 1; j < len(samples); j++ {
				if samples[i].Means[Order].N > 0 && samples[j].Means[Order].N > 0 {
					a.Comparisons = append(a.Comparisons, Comparison{A: &samples[i], B: &samples[j]})
				}
			}
		}
	}
	for i, m := range Measures {
		var p []float64
		for j := range a.Comparisons {
			c := &a.Comparisons[j]
			c.Tests = append(c.Tests, Test{Test: m.test(c.A.values(i), c.B.values(i))})
			p = append(p, c.Tests[i].P)
		}
		for j, adjusted := range inference.Holm(p) {
			a.Comparisons[j].Tests[i].Adjusted = adjusted
		}
	}
}
