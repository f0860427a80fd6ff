package artefacts

import (
	"image"
	"math"
	"slices"
)

// profile holds the means of segments of every row, or of every column: the lines. A fault along a line survives
// the averaging, and the sample mostly does not.
type profile struct {
	lines, segments int
	// segment is the length of one, of which every step-th pixel counts.
	segment, step int
	// sums has the segments of one line after another's.
	sums []float32
}

const (
	samplesPerSegment = 8
	// Segments are at least leastSegment long, and longer where there would be more than mostSegments.
	leastSegment, mostSegments = 32, 48
)

func newProfile(lines, length int) profile {
	step := max(leastSegment, length/mostSegments) / samplesPerSegment
	p := profile{lines: lines, step: step, segment: step * samplesPerSegment, segments: length / (step * samplesPerSegment)}
	p.sums = make([]float32, lines*p.segments)
	return p
}

func (p *profile) line(i int) []float32 { return p.sums[i*p.segments:][:p.segments] }

// setLine takes in a whole line.
func (p *profile) setLine(i int, pixels []float32) {
	s := p.step
	for k := range p.segments {
		v := pixels[k*p.segment:][:7*s+1]
		p.sums[i*p.segments+k] = ((v[0] + v[s]) + (v[2*s] + v[3*s])) + ((v[4*s] + v[5*s]) + (v[6*s] + v[7*s]))
	}
}

// addAcross takes in the pixel at one place along every line.
func (p *profile) addAcross(part *Part, place int, pixels []float32) {
	segment := place / p.segment
	if place%p.step != 0 || segment >= p.segments {
		return
	}
	for len(part.columns) <= segment-part.firstSegment {
		part.columns = append(part.columns, make([]float32, p.lines))
	}
	sums := part.columns[segment-part.firstSegment][:len(pixels)]
	for i, v := range pixels {
		sums[i] += v
	}
}

func (p *profile) merge(part *Part) {
	for k, sums := range part.columns {
		for i, sum := range sums {
			p.sums[i*p.segments+part.firstSegment+k] += sum
		}
	}
}

// lineSet is the rows or the columns of a page.
type lineSet struct {
	*profile
	name       string
	transposed bool
	offsets    *[]float32
}

// rectangle returns that of the lines from first to end, between two places along them.
func (l lineSet) rectangle(first, end, from, to int) image.Rectangle {
	if l.transposed {
		return image.Rect(first, from, end, to)
	}
	return image.Rect(from, first, to, end)
}

// findLineFaults looks for scan lines and scars along both axes.
func (e *examination) findLineFaults() error {
	if !e.isRecording(e.padded) {
		return nil
	}
	var scars [2][]image.Rectangle
	for i, lines := range []lineSet{{&e.rows, "rows", false, &e.found.rowOffsets}, {&e.columns, "columns", true, &e.found.columnOffsets}} {
		e.toSteps(lines)
		if *lines.offsets = e.scanLineOffsets(lines); *lines.offsets != nil {
			e.found.name("scan lines along the " + lines.name)
		}
		var err error
		if scars[i], err = e.findScars(lines); err != nil {
			return err
		}
	}
	// A probe scans one way. Streaks that run both ways are writing, or a frame.
	if scars[0] == nil || scars[1] == nil {
		for _, scar := range slices.Concat(scars[0], scars[1]) {
			e.found.leaveOut("scars", scar)
		}
	}
	return nil
}

// toSteps turns each line's sums into the mean step to the next line. That is NaN where either is left out.
func (e *examination) toSteps(l lineSet) {
	for i := 0; e.found.spans != nil && i < l.lines; i++ {
		for k := range l.segments {
			r := l.rectangle(i, i+1, k*l.segment, (k+1)*l.segment)
			if e.found.Covers(r.Min.X, r.Min.Y) || e.found.Covers(r.Max.X-1, r.Max.Y-1) {
				l.line(i)[k] = float32(math.NaN())
			}
		}
	}
	steps, next := l.sums[:len(l.sums)-l.segments], l.sums[l.segments:]
	for i := range steps {
		steps[i] = (next[i] - steps[i]) / samplesPerSegment
	}
	l.lines, l.sums = l.lines-1, steps
}

func abs(v float32) float32 { return math.Float32frombits(math.Float32bits(v) &^ (1 << 31)) }
