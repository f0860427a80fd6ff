// Package artefacts finds what is in a picture but is not the sample: padding, data bars, burnt-in scale bars,
// scan lines and scars. docs/statistics.md describes the rules.
//
// Every rule asks for something that a sample hardly ever is: exactly flat with a straight outline, or exactly along a row.
// It also asks that the rest of the picture is not like that, since drawings and bar codes are.
package artefacts

import (
	"image"
	"slices"

	"github.com/orientpipe/orientpipe/raster"
)

const (
	// Pages with a shorter side are left as they are: they hold too little to tell what is usual in them.
	leastSide = 32
	// probeStep is the spacing along a row of the pixels that stand for the whole.
	probeStep = 32
	// mostProbes is enough for a share to be known to 1%.
	mostProbes = 1 << 13
	// leastTextured is the share of probes that must differ from their neighbours for a picture to count as a recording.
	// A drawing has a few percent, and a dark 8-bit micrograph about half.
	leastTextured = 0.3
)

// Survey gathers the evidence in one pass over a page.
type Survey struct {
	info raster.Info
	runs []run
	// textured counts, for each row, the probes that differ from the pixels to their right and below them.
	textured      []int32
	probes        []probe
	probeRows     int
	rows, columns profile
}

// probe is a pixel, with its differences to those 2 and 16 pixels along its row and down its column.
type probe struct {
	value        float32
	across, down [2]float32
}

// Part is the evidence from some rows.
type Part struct {
	runs   []run
	probes []probe
	// columns are sums for the column profile, from the segment firstSegment on.
	columns      [][]float32
	firstSegment int
}

// NewSurvey returns an empty survey, or nil, which finds nothing, for a page that is too small.
func NewSurvey(info raster.Info) *Survey {
	if min(info.Width, info.Height) < leastSide {
		return nil
	}
	return &Survey{
		info: info, textured: make([]int32, info.Height), probeRows: info.Height*(info.Width/probeStep)/mostProbes | 1,
		rows: newProfile(info.Height, info.Width), columns: newProfile(info.Width, info.Height),
	}
}

// Look examines whole rows from top down, whose brightest sample is high. Different rows may be looked at concurrently.
func (s *Survey) Look(top int, samples []float32, high float32) *Part {
	if s == nil {
		return nil
	}
	width := s.info.Width
	part, height := &Part{firstSegment: top / s.columns.segment}, len(samples)/width
	row := func(y int) []float32 { return samples[y*width:][:width] }
	// below returns the row that far down, or else up, within these rows.
	below := func(y, distance int) []float32 {
		if y+distance < height {
			return row(y + distance)
		}
		return row(max(0, y-distance))
	}
	for y := range height {
		here, next := row(y), below(y, 1)
		part.runs = appendRuns(part.runs, here, top+y)
		s.rows.setLine(top+y, here)
		s.columns.addAcross(part, top+y, here)
		var textured int32
		for x := probeStep / 2; x+1 < width; x += probeStep {
			if v := here[x]; v != here[x+1] && v != next[x] && v-v == 0 {
				textured++
			}
		}
		s.textured[top+y] = textured
		for x := (top + y) % probeStep; (top+y)%s.probeRows == 0 && x+16 < width; x += probeStep {
			v := here[x]
			part.probes = append(part.probes, probe{v, [2]float32{here[x+2] - v, here[x+16] - v}, [2]float32{below(y, 2)[x] - v, below(y, 16)[x] - v}})
		}
	}
	// Where runs abound, the picture itself is flat in patches. Only a margin or a white bar can then be told apart.
	const pixelsPerRun = 128
	if len(part.runs) > 2*height+len(samples)/pixelsPerRun {
		part.runs = slices.DeleteFunc(part.runs, func(r run) bool { return r.from > 0 && int(r.to) < width && r.value != high })
	}
	return part
}

// Add takes the parts from the top down.
func (s *Survey) Add(part *Part) {
	if s != nil {
		s.runs, s.probes = append(s.runs, part.runs...), append(s.probes, part.probes...)
		s.columns.merge(part)
	}
}

// Conclude returns what was found in src, whose samples run from low to high, or nil if it is clean.
func (s *Survey) Conclude(src raster.Source, low, high float32) (*Findings, error) {
	if s == nil || !(high > low) {
		return nil, nil
	}
	e := examination{Survey: s, src: src, low: low, high: high, picture: s.info.Bounds(), found: &Findings{height: s.info.Height}}
	for _, find := range []func() error{e.findDataBars, e.findFlatAreas, e.findLineFaults} {
		if err := find(); err != nil {
			return nil, err
		}
	}
	if len(e.found.kinds) == 0 {
		return nil, nil
	}
	return e.found, nil
}

// examination applies the rules to a finished survey.
type examination struct {
	*Survey
	src       raster.Source
	low, high float32
	// picture is the page without its data bars, and padded the number of its pixels that are padding.
	picture image.Rectangle
	padded  int64
	found   *Findings
}

func area(r image.Rectangle) int64 { return int64(r.Dx()) * int64(r.Dy()) }

// isRecording reports whether the picture, but for so many flat pixels, has the texture that noise gives.
func (e *examination) isRecording(flat int64) bool {
	var textured int64
	for _, count := range e.textured[e.picture.Min.Y:e.picture.Max.Y] {
		textured += int64(count)
	}
	return float64(textured*probeStep) >= leastTextured*float64(area(e.picture)-flat) && textured > 0
}
