package measure_test

import (
	"fmt"
	"math"
	"math/cmplx"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/orientpipe/orientpipe/internal/kernel"
	"github.com/orientpipe/orientpipe/measure"
	"github.com/orientpipe/orientpipe/raster"
)

func leaning(random *rand.Rand) float64 { return 71.3 + 30*random.NormFloat64() }

func tallyOf(runs []raster.Run) tally {
	tally := newTally()
	for _, run := range runs {
		tally.Add(run)
	}
	return tally
}

// definition applies the documented formulas to every pixel, in float64.
func definition(runs []raster.Run) (s measure.Summary) {
	s.Histogram = make([]float64, measure.Bins)
	var z complex128
	var valid, pixels, total float64
	for _, run := range runs {
		for _, c := range run.Coherence {
			if pixels++; c >= 0 {
				valid++
				s.MeanCoherence += float64(c)
			}
		}
		for _, angle := range slices.Concat(run.Orientation, run.Second) {
			if !math.IsNaN(float64(angle)) {
				z += cmplx.Rect(1, float64(angle)*math.Pi/90)
				s.Histogram[int(float64(angle)+90)]++
				total++
			}
		}
	}
	for bin := range s.Histogram {
		s.Histogram[bin] /= total
	}
	s.Mean, s.Order = cmplx.Phase(z)*90/math.Pi, cmplx.Abs(z)/total
	s.ValidFraction, s.MeanCoherence = valid/pixels, s.MeanCoherence/valid
	return s
}

func wantAlike(t *testing.T, got, want measure.Summary, degrees, order, share float64) {
	t.Helper()
	wantAngle(t, "the mean", got.Mean, want.Mean, degrees)
	wantNear(t, "the order", got.Order, want.Order, order)
	wantNear(t, "the valid fraction", got.ValidFraction, want.ValidFraction, 1e-12)
	wantNear(t, "the mean coherence", got.MeanCoherence, want.MeanCoherence, 1e-6)
	for bin, s := range want.Histogram {
		wantNear(t, fmt.Sprint("bin ", bin), got.Histogram[bin], s, share*s+1e-9)
	}
}

func TestUniformVotesMatchTheDefinition(t *testing.T) {
	runs := randomField(601, 300, 1, leaning)
	for _, set := range kernel.Available() {
		kernel.With(set, func() {
			wantAlike(t, tallyOf(runs).Summaries()[0], definition(runs), 1e-3, 5e-5, 1e-6)
		})
	}
}

func TestTheMeanIsNotBinned(t *testing.T) {
	constant := func(v float32) []float32 { return slices.Repeat([]float32{v}, 30_000) }
	for _, angle := range []float32{-90, -45.001, -1e-9, 0, 12.345, 89.99999} {
		run := raster.Run{Orientation: constant(angle), Coherence: constant(1), Evidence: constant(1.249)}
		s := tallyOf([]raster.Run{run}).Summaries()[0]
		wantAngle(t, "the mean", s.Mean, float64(angle), 1e-3)
		wantAngle(t, "the peak", s.Peaks[0].Angle, float64(angle), 1e-3)
		wantNear(t, "the order", s.Order, 1, 1e-12)
		wantNear(t, "its bin", s.Histogram[int(math.Floor(float64(angle)))+90], 1, 0)
	}
}

func TestBandsAddUpToThePage(t *testing.T) {
	runs := randomField(1000, 700, 3, leaning) // enough for the probes to be thinned
	page := newTally()
	for band := range slices.Chunk(runs, 37) {
		page.Merge(tallyOf(band).finished())
	}
	got, want := page.Summaries()[0], tallyOf(runs).Summaries()[0]
	wantAlike(t, got, want, 1e-5, 1e-7, 1e-6)
	wantNear(t, "log p", math.Log(got.PValue), math.Log(want.PValue), 1e-4)
}

func TestEachRegionIsMeasuredAsIfAlone(t *testing.T) {
	runs := randomField(150, 90, 4, leaning)
	values := []float32{7, 0, -2, nan32, 0.5}
	summaries := func(keep func(label float32) bool) []measure.Summary {
		tally := newTally()
		for y, run := range runs {
			labels := make([]float32, len(run.Orientation))
			for x := range labels {
				if label := values[(x/11+y/7)%len(values)]; keep(label) {
					labels[x] = label
				}
			}
			run.Labels = labels
			tally.Add(run)
		}
		return tally.Summaries()
	}
	var alone []measure.Summary
	for _, only := range []float32{-2, 0.5, 7} {
		alone = append(alone, summaries(func(label float32) bool { return label == only })...)
	}
	spelt := func(all []measure.Summary) (text string) {
		for _, s := range all {
			text, s.Shape = text+fmt.Sprint(*s.Shape), nil
			text += fmt.Sprint(s)
		}
		return text
	}
	if got, want := spelt(summaries(func(float32) bool { return true })), spelt(alone); got != want {
		t.Errorf("together:\n%s\nalone:\n%s", got, want)
	}
	if s := summaries(func(float32) bool { return false }); len(s) != 1 || !strings.Contains(s[0].Message, "mask") {
		t.Errorf("an empty mask gives %v", s)
	}
}

func TestThousandsOfLabelsTakeLittleMemory(t *testing.T) {
	const side, cell = 600, 10
	runs := randomField(side, side, 5, leaning)
	live := func() uint64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // the second empties the pools
		runtime.ReadMemStats(&stats)
		return stats.HeapAlloc
	}
	before := live()
	page := newTally()
	for rows := range slices.Chunk(runs, 200) {
		band := newTally()
		for _, run := range rows {
			run.Labels = paint(side, 1, func(x, _ int) float32 { return float32(1 + x/cell + run.Y/cell*side) }).Pix
			band.Add(run)
		}
		page.Merge(band.finished())
	}
	if perPixel := float64(live()-before) / (side * side); perPixel > 30 {
		t.Errorf("the tally holds %.0f bytes a pixel", perPixel)
	}
	if n := len(page.Summaries()); n != side*side/(cell*cell) {
		t.Errorf("there are %d regions", n)
	}
	runtime.KeepAlive(runs)
}

func TestParseVote(t *testing.T) {
	for _, vote := range votes {
		if got, err := measure.ParseVote(vote.String()); got != vote || err != nil {
			t.Errorf("%v parses as %v, %v", vote, got, err)
		}
	}
	if _, err := measure.ParseVote("equal"); err == nil || !strings.Contains(err.Error(), "strength, uniform") {
		t.Errorf("a wrong name gives %v", err)
	}
}
