package spikes

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/orientpipe/orientpipe/cbp"
	"github.com/orientpipe/orientpipe/internal/schedule"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
)

// samplesPerTask is enough work to hide the cost of handing it to a worker.
const samplesPerTask = 8192

// scanline is one line of a page, or one signal, with the events that were found in it.
type scanline struct {
	// Index counts from 0: it is the row, the column or the signal.
	Index   int
	Samples []float64
	*cbp.Result
}

// scan is a page that is ready to be searched for edges and lines.
type scan struct {
	// Page is the picture that is scanned, after the disturbance.
	Page raster.Source
	// Lines is the number of scanlines.
	Lines int
	// Options have the blur and the noise filled in.
	Options cbp.ScanOptions

	pool *schedule.Pool
	path scanPath
}

// scanFootprint returns the bytes that a scan of such a page holds, beyond the source's own.
func scanFootprint(p *pipeline.Pool, info raster.Info, d pipeline.Disturbance, path scanPath) int64 {
	if path.check(info) != nil {
		return 0
	}
	lines, samples := path.size(info)
	return p.Footprint(info, d) + 4*int64(min(lines, path.linesPerSlab(samples)))*int64(samples)
}

// prepareScan disturbs src, and estimates the blur and the noise unless the options give them.
// Intensities are the values that the file stores.
func prepareScan(ctx context.Context, p *pipeline.Pool, src raster.Source, d pipeline.Disturbance, path scanPath, o cbp.ScanOptions) (*scan, error) {
	if err := path.check(src.Info()); err != nil {
		return nil, err
	}
	d.AsIs = true // the edges of a bar are edges like any other
	prepared, err := p.Prepare(ctx, src, nil, d)
	if err != nil {
		return nil, err
	}
	page := prepared.Picture()
	var lines [][]float64
	if o.Noise == 0 || o.Blur == 0 {
		if lines, err = someLines(ctx, page, path); err != nil {
			return nil, err
		}
	}
	if o.Noise == 0 && (path.segment || math.Mod(d.Rotate, 360) != 0) {
		// Interpolation hides noise from the estimate, but not from the fit.
		plain, err := p.Prepare(ctx, src, nil, pipeline.Disturbance{AsIs: true})
		if err != nil {
			return nil, err
		}
		rows, err := someLines(ctx, plain.Picture(), scanPath{})
		if err != nil {
			return nil, err
		}
		o.Noise = max(cbp.ScanlineNoise(rows), cbp.ScanlineNoise(lines))
	}
	if o, err = cbp.Calibrate(ctx, lines, o); err != nil {
		return nil, err
	}
	count, _ := path.size(src.Info())
	return &scan{Page: page, Lines: count, Options: o, pool: (*schedule.Pool)(p), path: path}, nil
}

// someLines returns evenly spaced lines, enough to stand for the page.
func someLines(ctx context.Context, src raster.Source, path scanPath) (some [][]float64, err error) {
	const maxLines, maxSamples = 128, 1 << 20
	lines, samples := path.size(src.Info())
	stride := (lines-1)/max(1, min(maxLines, maxSamples/samples)) + 1
	err = path.slabs(src, func(b *slab) error {
		for k := range b.lines {
			if (b.first+k)%stride == stride/2 {
				some = append(some, b.line(k))
			}
		}
		return ctx.Err()
	})
	return some, err
}

// workerScanner is a worker's scanner, which it keeps while the options stay the same.
type workerScanner struct {
	*cbp.Scanner
	options cbp.ScanOptions
}

// Run scans the lines on the pool's workers, and hands them to write in order. Missing pixels split a line.
func (s *scan) Run(ctx context.Context, write func(scanline) error) error {
	return s.path.slabs(s.Page, func(b *slab) error {
		return eachLine(ctx, s.pool, b.lines, b.samples, write, func(mine *workerScanner, k int) (line scanline, err error) {
			if mine.Scanner == nil || mine.options != s.Options {
				mine.options = s.Options
				if mine.Scanner, err = cbp.NewScanner(s.Options); err != nil {
					return line, err
				}
			}
			line = scanline{Index: b.first + k, Samples: b.line(k)}
			line.Result, err = mine.Scan(ctx, line.Samples)
			return line, err
		})
	})
}

// workerSolver is a worker's solver, which it keeps while the options stay the same.
type workerSolver struct {
	*cbp.Solver
	options cbp.Options
}

// solveSignals finds the events of each signal on the pool's workers, and hands them to write in order.
func solveSignals(ctx context.Context, p *schedule.Pool, signals [][]float64, o cbp.Options, write func(scanline) error) error {
	if len(signals) == 0 {
		return nil
	}
	o.Templates = slices.Clone(o.Templates)
	return eachLine(ctx, p, len(signals), len(signals[0]), write, func(mine *workerSolver, k int) (line scanline, err error) {
		if had := mine.options; mine.Solver == nil || had.Settings != o.Settings || had.Signed != o.Signed || !slices.Equal(had.Templates, o.Templates) {
			mine.options = o
			if mine.Solver, err = cbp.NewSolver(o); err != nil {
				return line, err
			}
		}
		line = scanline{Index: k, Samples: signals[k]}
		if line.Result, err = mine.Solve(ctx, line.Samples); err != nil && len(signals) > 1 {
			err = fmt.Errorf("signal %d of %d, counting from 0: %w", k, len(signals), err)
		}
		return line, err
	})
}

// eachLine computes lines of about so many samples in tasks of a good size, and writes them in order.
func eachLine[T any](ctx context.Context, p *schedule.Pool, lines, samples int, write func(scanline) error, compute func(scratch *T, k int) (scanline, error)) error {
	size := max(1, samplesPerTask/max(1, samples))
	return schedule.Ordered(ctx, p, schedule.Parts{Count: (lines + size - 1) / size}, func(_ context.Context, task int) ([]scanline, error) {
		results := make([]scanline, min(size, lines-task*size))
		return results, schedule.WithScratch(p, func(scratch *T) (err error) {
			for i := 0; i < len(results) && err == nil; i++ {
				results[i], err = compute(scratch, task*size+i)
			}
			return err
		})
	}, func(_ int, results []scanline) error {
		for _, line := range results {
			if err := write(line); err != nil {
				return err
			}
		}
		return nil
	})
}
