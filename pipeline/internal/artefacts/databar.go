package artefacts

import (
	"image"
	"slices"

	"github.com/orientpipe/orientpipe/internal/robust"
)

const (
	// A row of text on a plain ground is still this much ground, and a row without text nearly all.
	textRowGround, blankRowGround = 0.35, 0.9
	// The pictureRows beyond a data bar have at most this much of its ground.
	pictureGround, pictureRows = 0.2, 16
	// leastInk is the least share of a bar that is writing, and leastBarRows its least height.
	leastInk, leastBarRows = 0.005, 8
	// A bar may have this many rows of picture outside it, and needs a page this tall.
	mostInset, leastBarredPage = 3, 96
	// ringing is the share of the range by which JPEG may leave black and white short of the extremes.
	ringing = 0.04
)

// findDataBars looks at the top and the bottom for rows that are mostly one value, and end sharply at a picture that is not.
func (e *examination) findDataBars() error {
	for _, fromBottom := range []bool{true, false} {
		rows, err := e.dataBarRows(fromBottom)
		if fromBottom && e.info.DataBar > 0 && e.info.DataBar < e.info.Height {
			rows = e.info.DataBar
		}
		if err != nil {
			return err
		}
		bar := e.picture
		switch {
		case rows == 0:
			continue
		case fromBottom:
			bar.Min.Y, e.picture.Max.Y = bar.Max.Y-rows, bar.Max.Y-rows
		default:
			bar.Max.Y, e.picture.Min.Y = rows, rows
		}
		e.found.leaveOut("a data bar", bar)
	}
	return nil
}

func (e *examination) dataBarRows(fromBottom bool) (rows int, err error) {
	const mostSamples = 256
	line, samples := make([]float32, e.info.Width), make([]float32, min(e.info.Width, mostSamples))
	read := func(nth int) error {
		if fromBottom {
			nth = e.info.Height - 1 - nth
		}
		err := e.src.Read(image.Rect(0, nth, e.info.Width, nth+1), line, len(line))
		for i := range samples {
			samples[i] = line[(2*i+1)*len(line)/(2*len(samples))]
		}
		return err
	}
	var grounds []float32
	var ink, lastShare float64
	for ; ; rows++ {
		if rows > e.info.Height/3 || e.info.Height < leastBarredPage {
			return 0, nil
		}
		if err := read(rows); err != nil {
			return 0, err
		}
		ground, share := e.ground(samples)
		if share <= textRowGround && grounds == nil && rows < mostInset {
			continue
		}
		if share <= textRowGround || rows >= leastBarRows && !slices.Contains(grounds, ground) && share < blankRowGround {
			break
		}
		grounds, lastShare = append(grounds, ground), share
		ink += shareOf(samples, func(v float32) bool { return abs(v-ground) > (e.high-e.low)/4 })
	}
	if len(grounds) < leastBarRows || lastShare < blankRowGround || ink < leastInk*float64(rows) {
		return 0, nil
	}
	ground, beyond := robust.Median(grounds), 0.0
	for nth := range pictureRows {
		if err := read(rows + nth); err != nil {
			return 0, err
		}
		beyond += shareOf(samples, func(v float32) bool { return e.isNear(v, ground) }) / pictureRows
	}
	if beyond > pictureGround {
		return 0, nil
	}
	return rows, nil
}

// isNear reports whether v is that ground, allowing for compression if it is black or white.
func (e *examination) isNear(v, ground float32) bool {
	return v == ground || e.info.Narrow && (ground == e.low || ground == e.high) && abs(v-ground) <= ringing*(e.high-e.low)
}

// ground returns the commonest value of a row, and its share. It sorts the samples.
func (e *examination) ground(samples []float32) (value float32, share float64) {
	// A value that is over a third of the samples is at one of these places once they are sorted.
	slices.Sort(samples)
	for _, candidate := range []float32{e.low, e.high, samples[len(samples)/3], samples[2*len(samples)/3]} {
		if s := shareOf(samples, func(v float32) bool { return e.isNear(v, candidate) }); s > share {
			value, share = candidate, s
		}
	}
	return value, share
}

func shareOf[T any](all []T, counts func(T) bool) float64 {
	count := 0
	for _, v := range all {
		if counts(v) {
			count++
		}
	}
	return float64(count) / float64(max(1, len(all)))
}
