package artefacts

import (
	"image"
	"slices"

	"github.com/orientpipe/orientpipe/internal/robust"
	"github.com/orientpipe/orientpipe/raster"
)

const (
	// A scar is up to this many lines thick, and at least this many pixels long.
	thickestScar, shortestScar = 3, 32
	// Its sides are steps of this many standard deviations of the usual one.
	leastScarStep = 5
	// The steps next to them are at most this share of them. Anything that went through a lens is more blurred.
	mostScarBlur = 0.22
	// If more than this share of the lines have one, they are the picture.
	mostScarred = 0.15
	// mostSuspects bounds the reading, on a page that is full of hot pixels.
	mostSuspects = 2000
)

// suspect is a segment in which some lines, from first to end, stand above or below both their neighbours.
type suspect struct {
	first, end, segment int
	height              float32
}

func findSuspects(l lineSet) (suspects []suspect) {
	const mostSampled = 2048
	var some []float32
	for i := 0; i < len(l.sums); i += len(l.sums)/mostSampled | 1 {
		some = append(some, l.sums[i])
	}
	least := leastScarStep * robust.Spread(some)
	for i := l.segments; i < len(l.sums)-(thickestScar+1)*l.segments && least > 0; i++ {
		rise := l.sums[i]
		if !(abs(rise) > least) || abs(l.sums[i-l.segments]) > mostScarBlur*abs(rise) {
			continue
		}
		for thickness := 1; thickness <= thickestScar; thickness++ {
			fall, after := l.sums[i+thickness*l.segments], l.sums[i+(thickness+1)*l.segments]
			if abs(rise+fall) < abs(rise)/2 && abs(after) <= mostScarBlur*abs(rise) {
				first := i/l.segments + 1
				suspects = append(suspects, suspect{first, first + thickness, i % l.segments, (rise - fall) / 2})
			}
			if abs(fall) > abs(rise)/2 {
				break
			}
		}
	}
	return suspects
}

// isBarred reports whether the picture has many steps as high and sharp as the suspects' that are not theirs, as a bar code has.
func isBarred(l lineSet, suspects []suspect) bool {
	var heights []float32
	theirs := map[int]bool{}
	for _, s := range suspects {
		heights = append(heights, abs(s.height))
		theirs[(s.first-1)*l.segments+s.segment], theirs[(s.end-1)*l.segments+s.segment] = true, true
	}
	least, others := robust.Median(heights)*2/3, 0
	for i := l.segments; i < len(l.sums)-l.segments; i++ {
		if step := abs(l.sums[i]); step > least && min(abs(l.sums[i-l.segments]), abs(l.sums[i+l.segments])) < step/10 && !theirs[i] {
			others++
		}
	}
	return 2*others > len(suspects)
}

// findScars looks for streaks that follow a line exactly, as a probe leaves them when it drags something along.
func (e *examination) findScars(l lineSet) (scars []image.Rectangle, _ error) {
	suspects := findSuspects(l)
	if len(suspects) == 0 || len(suspects) > mostSuspects || isBarred(l, suspects) {
		return nil, nil
	}
	var firsts []int
	for _, s := range suspects {
		middle := l.rectangle(s.first, s.end, s.segment*l.segment+l.segment/2, s.segment*l.segment+l.segment/2+1)
		if len(scars) > 0 && middle.In(scars[len(scars)-1]) {
			continue
		}
		// Whole columns are slow to read, and most suspects fail close by.
		scar, err := e.traceScar(l, s, 2*shortestScar)
		if err == nil && !scar.Empty() {
			scar, err = e.traceScar(l, s, e.info.Width+e.info.Height)
		}
		if err != nil {
			return nil, err
		}
		if !scar.Empty() {
			scars, firsts = append(scars, scar), append(firsts, s.first)
		}
	}
	if firsts = slices.Compact(firsts); float64(len(firsts)) > mostScarred*float64(l.lines) || isRuled(firsts) {
		return nil, nil
	}
	return scars, nil
}

// isRuled reports whether lines are evenly spaced, as on a calibration grid.
func isRuled(lines []int) bool {
	const leastLines, leastEven = 4, 0.7
	even := 0
	for i := 2; i < len(lines); i++ {
		if change := lines[i] - 2*lines[i-1] + lines[i-2]; change >= -1 && change <= 1 {
			even++
		}
	}
	return len(lines) >= leastLines && float64(even) >= leastEven*float64(len(lines)-2)
}

// traceScar returns the stretch through a suspect's segment in which its pixels keep standing out, if that is long enough.
// It looks no further than reach.
func (e *examination) traceScar(l lineSet, s suspect, reach int) (image.Rectangle, error) {
	var window raster.Window
	length := e.info.Width
	if l.transposed {
		length = e.info.Height
	}
	middle := s.segment*l.segment + l.segment/2
	start, length := max(0, middle-reach), min(length, middle+reach)
	if err := window.Load(e.src, l.rectangle(s.first-2, s.end+2, start, length)); err != nil {
		return image.Rectangle{}, err
	}
	at := func(line, place int) float32 {
		p := l.rectangle(line, line+1, place, place+1).Min
		if *l.offsets == nil {
			return window.From(p.X, p.Y)[0]
		}
		return window.From(p.X, p.Y)[0] - (*l.offsets)[line]
	}
	// extent walks from the segment's middle while those that stand out keep the majority, and returns where their lead was greatest.
	extent := func(direction int) (furthest, greatest int) {
		const patience = 8
		furthest = middle
		for place, lead := middle, 0; place >= start && place < length && lead > greatest-patience; place += direction {
			if (at(s.first, place)-at(s.first-1, place))/s.height > 0.3 && (at(s.end-1, place)-at(s.end, place))/s.height > 0.3 {
				lead++
			} else {
				lead--
			}
			if lead > greatest {
				furthest, greatest = place, lead
			}
		}
		return furthest, greatest
	}
	from, before := extent(-1)
	to, after := extent(1)
	if before+after < shortestScar {
		return image.Rectangle{}, nil
	}
	if !s.isForeign(at, from, to, start, length) {
		return image.Rectangle{}, nil
	}
	return l.rectangle(s.first, s.end, from, to+1), nil
}

// isForeign reports whether a streak from one place to another looks laid over the picture, as a thin pole in a photo does not.
func (s suspect) isForeign(at func(line, place int) float32, from, to, start, end int) bool {
	// typical returns the median of a difference over some places, as a share of the height.
	typical := func(from, to int, difference func(place int) float32) float32 {
		var all []float32
		for place := max(start, from); place <= min(end-1, to); place++ {
			if share := difference(place) / s.height; share-share == 0 {
				all = append(all, share)
			}
		}
		return robust.Median(all)
	}
	between := func(a, b int) func(int) float32 {
		return func(place int) float32 { return at(a, place) - at(b, place) }
	}
	// Its edges are sharp, and the picture goes on behind it.
	for _, lines := range [][2]int{{s.first - 1, s.first - 2}, {s.end, s.end + 1}, {s.first - 1, s.end}} {
		if !(abs(typical(from, to, between(lines[0], lines[1]))) <= mostScarBlur*2/3) {
			return false
		}
	}
	// It does not drift into the next line at either end.
	const beyond, drifted = 12, 0.4
	for _, lines := range [][2]int{{s.first - 1, s.first - 2}, {s.end, s.end + 1}} {
		if step := between(lines[0], lines[1]); max(typical(from-beyond, from-1, step), typical(to+1, to+beyond, step)) > drifted {
			return false
		}
	}
	return true
}
