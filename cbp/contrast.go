package cbp

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/orientpipe/orientpipe/internal/robust"
)

// edgeScale returns the height of the strong edges, and the standard deviation of their gradient,
// from the rise and the steepest slope of the tallest runs of pixels that go one way.
func edgeScale(parts [][]float64) (height, width float64) {
	const leastRun = 0.12 // of the tallest: low enough that one strong edge does not speak for many faint ones
	type run struct{ rise, steepest float64 }
	var runs []run
	var tallest float64
	for _, part := range parts {
		var r run
		for i := 1; i <= len(part); i++ {
			var slope float64
			if i < len(part) {
				slope = part[i] - part[i-1]
			}
			if slope*r.rise <= 0 {
				if r.rise = math.Abs(r.rise); r.rise > leastRun*tallest {
					runs, tallest = append(runs, r), max(tallest, r.rise)
				}
				r = run{}
			}
			r.rise, r.steepest = r.rise+slope, max(r.steepest, math.Abs(slope))
		}
	}
	runs = slices.DeleteFunc(runs, func(r run) bool { return r.rise <= leastRun*tallest })
	if len(runs) == 0 {
		return 0, 1
	}
	slices.SortFunc(runs, func(a, b run) int { return cmp.Compare(a.rise, b.rise) })
	var rises, widths []float64
	for _, r := range runs {
		if r.rise >= 0.7*runs[len(runs)*9/10].rise {
			rises, widths = append(rises, r.rise), append(widths, r.rise/r.steepest/math.Sqrt(2*math.Pi))
		}
	}
	return robust.Median(rises), robust.Median(widths)
}

// acrossNoise is the noise that second differences between rows show. Edges that run across the rows do not reach it.
func acrossNoise(rows [][]float64) float64 {
	var differences []float64
	for k := 2; k < len(rows); k++ {
		n := min(len(rows[k]), len(rows[k-1]), len(rows[k-2]))
		for i := k % 2; i < n; i += n*len(rows)/maxNoiseSamples + 1 {
			differences = append(differences, rows[k][i]-2*rows[k-1][i]+rows[k-2][i])
		}
	}
	if len(differences) == 0 {
		return math.Inf(1)
	}
	// The median of whole numbers is too coarse, so it only says where to cut off the mean square.
	const cut, shareWithin = 3, 0.973 // of a normal variance
	limit := cut * robust.Spread(slices.Clone(differences))
	differences = slices.DeleteFunc(differences, func(d float64) bool { return !(math.Abs(d) <= limit) })
	return floats.Norm(differences, 2) / math.Sqrt(6*shareWithin*float64(max(1, len(differences))))
}

// orPhotograph returns the options as for a photograph if that is what the rows are. Left is the residual
// of the patches under these options, which were calibrated from those given, through a trial.
func (o ScanOptions) orPhotograph(ctx context.Context, given ScanOptions, rows, patches [][]float64, left float64, trial ScanOptions) (ScanOptions, error) {
	parts := allStretches(rows)
	// Only where edges stand far above the noise can they be seen to differ from the model.
	const clear, exactRatio, cleanShare = 15, 1.06, 1e-3
	sigma := cmp.Or(given.Noise, max(min(cmp.Or(ScanlineNoise(rows), trial.Noise), acrossNoise(rows)), noiseFloor(parts)))
	for i, part := range parts {
		parts[i] = slices.Clone(part)
		new(shading).remove(parts[i], min(o.Blur, defaultBlur), sigma)
	}
	height, width := edgeScale(parts)
	if height <= clear*sigma {
		return o, nil
	}
	fitted, exact := o, left <= exactRatio*max(sigma, cleanShare*height)
	o.Contrast, o.Noise = cmp.Or(given.Contrast, height), sigma
	if given.Blur == 0 {
		// The patches' blur can be far off here. The flank of a line is steeper than an edge of the same blur.
		const flank = 0.66
		blur := min(max(MinBlur, math.Sqrt(max(0, width*width-1.0/12))), blurLadder[len(blurLadder)-1])
		if o.Lines {
			blur = min(max(blur, o.Blur), blur/flank)
		}
		o.Blur = blur
	}
	fits, err := fitPatches(ctx, patches, trial, []float64{o.Blur}, false)
	_, noises := describePatches(fits)
	o.Misfit = sigma * math.Sqrt(max(0, math.Pow(robust.Median(noises)/sigma, 2)-1))
	if err != nil || !exact {
		return o, err
	}
	// The pixels can fit within the noise without bars that are narrower than the blur, which the other way keeps.
	const someRows, moreEdges, fewestMore = 8, 1.02, 6
	few, err1 := countEvents(ctx, thinnedTo(rows, someRows), fitted)
	many, err2 := countEvents(ctx, thinnedTo(rows, someRows), o)
	if float64(many) <= moreEdges*float64(few)+fewestMore {
		o = fitted
	}
	return o, cmp.Or(err1, err2)
}

func countEvents(ctx context.Context, rows [][]float64, o ScanOptions) (count int, err error) {
	scanner, err := NewScanner(o)
	for i := 0; i < len(rows) && err == nil; i++ {
		var r *Result
		if r, err = scanner.Scan(ctx, rows[i]); err == nil {
			count += len(r.Events)
		}
	}
	return count, err
}
