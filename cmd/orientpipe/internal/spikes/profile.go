package spikes

import (
	"context"
	"errors"

	"github.com/orientpipe/orientpipe/cbp"
	"github.com/orientpipe/orientpipe/pipeline"
	"github.com/orientpipe/orientpipe/raster"
)

// Profile returns the samples of a segment of a page, and the edges that `spikes --scan X0,Y0,X1,Y1` finds on it.
func Profile(ctx context.Context, pool *pipeline.Pool, page raster.Source, d pipeline.Disturbance, segment string) (samples []float64, edges []cbp.Event, err error) {
	path, err := parseScanPath(segment)
	if err != nil || !path.segment {
		return nil, nil, errors.New("a profile needs the two ends of a line")
	}
	scan, err := prepareScan(ctx, pool, page, d, path, cbp.ScanOptions{})
	if err != nil {
		return nil, nil, err
	}
	err = scan.Run(ctx, func(line scanline) error {
		samples, edges = line.Samples, line.Events
		return nil
	})
	return samples, edges, err
}
