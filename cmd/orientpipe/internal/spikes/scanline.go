package spikes

import (
	"context"
	"math"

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
	if o.Noise == 0 || o.Blur == 0 || !o.Raw {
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
		size := max(1, samplesPerTask/b.samples)
		return schedule.Ordered(ctx, s.pool, schedule.Parts{Count: (b.lines + size - 1) / size}, func(ctx context.Context, task int) ([]scanline, error) {
			lines := make([]scanline, min(size, b.lines-task*size))
			return lines, schedule.WithScratch(s.pool, func(mine *workerScanner) (err error) {
				if mine.Scanner == nil || mine.options != s.Options {
					mine.options = s.Options
					mine.Scanner, err = cbp.NewScanner(s.Options)
				}
				for i := 0; i < len(lines) && err == nil; i++ {
					lines[i] = scanline{Index: b.first + task*size + i, Samples: b.line(task*size + i)}
					lines[i].Result, err = mine.Scan(ctx, lines[i].Samples)
				}
				return err
			})
		}, func(_ int, lines []scanline) error {
			for _, line := range lines {
				if err := write(line); err != nil {
					return err
				}
			}
			return nil
		})
	})
}
