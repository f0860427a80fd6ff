package artefacts

import (
	"image"
	"math"
	"slices"
)

// run is pixels of one value in a row. Away from the page's sides, it is at least leastRun long.
type run struct {
	span
	y     int32
	value float32
}

// leastRun is longer than noise or a JPEG block keeps one value.
const leastRun = 16

func appendRuns(runs []run, row []float32, y int) []run {
	// extend returns the run through x, which does not reach back before least.
	extend := func(x, least int) (from, to int) {
		for from = x; from > least && row[from-1] == row[x]; {
			from--
		}
		for to = x + 1; to < len(row) && row[to] == row[x]; {
			to++
		}
		return from, to
	}
	add := func(from, to int) {
		if v := row[from]; v-v == 0 {
			runs = append(runs, run{span{int32(from), int32(to)}, int32(y), v})
		}
	}
	_, done := extend(0, 0)
	add(0, done)
	const step = leastRun / 2
	for x := done; x+step < len(row); x += step {
		if v := row[x]; v != row[x+step] || v != row[x+step/2] || x < done {
			continue
		}
		from, to := extend(x, done)
		if to-from >= leastRun {
			add(from, to)
			done = to
		}
	}
	if done < len(row) {
		add(extend(len(row)-1, done))
	}
	return runs
}

// patch is connected runs of one value, from the top down.
type patch struct {
	runs   []run
	bounds image.Rectangle
	area   int64
}

// findPatches joins the runs, which are in order, and returns the patches that have at least leastArea pixels.
func findPatches(runs []run, leastArea int64) (patches []*patch) {
	parents := make([]int32, len(runs))
	root := func(i int32) int32 {
		for ; parents[i] != i; i = parents[i] {
			parents[i] = parents[parents[i]]
		}
		return i
	}
	above := 0
	for i, r := range runs {
		parents[i] = int32(i)
		for runs[above].y < r.y-1 || runs[above].y < r.y && runs[above].to <= r.from {
			above++
		}
		for j := above; runs[j].y < r.y && runs[j].from < r.to; j++ {
			if runs[j].value == r.value {
				a, b := root(int32(i)), root(int32(j))
				parents[max(a, b)] = min(a, b)
			}
		}
	}
	areas, byRoot := make([]int64, len(runs)), map[int32]*patch{}
	for i, r := range runs {
		areas[root(int32(i))] += int64(r.to - r.from)
	}
	for i, r := range runs {
		first := root(int32(i))
		if areas[first] < leastArea {
			continue
		}
		if byRoot[first] == nil {
			byRoot[first] = &patch{area: areas[first]}
			patches = append(patches, byRoot[first])
		}
		p := byRoot[first]
		p.runs, p.bounds = append(p.runs, r), p.bounds.Union(r.rectangle())
	}
	return patches
}

func (r run) rectangle() image.Rectangle {
	return image.Rect(int(r.from), int(r.y), int(r.to), int(r.y)+1)
}

// outline returns the shares of the ends of the runs, within a page of that width, that lie on straight lines, and on upright ones.
func (p *patch) outline(width int) (straight, upright float64) {
	const mostRunsPerRow, longestStep = 8, 12
	if len(p.runs) > mostRunsPerRow*p.bounds.Dy() {
		return 0, 0
	}
	// ends holds the left and the right ends in each row.
	ends := make([][2][]int, p.bounds.Dy())
	for _, r := range p.runs {
		for side, x := range [2]int{int(r.from), int(r.to)} {
			if row := &ends[int(r.y)-p.bounds.Min.Y]; x > 0 && x < width {
				row[side] = append(row[side], x)
			}
		}
	}
	step := max(1, min(longestStep, len(ends)/4))
	at := func(y, side int) []int {
		if y < 0 || y >= len(ends) {
			return nil
		}
		return ends[y][side]
	}
	count := 0.0
	for y, row := range ends {
		for side, xs := range row {
			for _, x := range xs {
				count++
				here := []int{x}
				// The other two points lie on both sides of this one or, near a corner, on one.
				if inLine(at(y-step, side), here, at(y+step, side), step) || inLine(here, at(y+step, side), at(y+2*step, side), step) ||
					inLine(here, at(y-step, side), at(y-2*step, side), step) {
					straight++
				}
				if slices.Contains(at(y-step, side), x) || slices.Contains(at(y+step, side), x) {
					upright++
				}
			}
		}
	}
	if count == 0 {
		return 1, 1
	}
	return straight / count, upright / count
}

// inLine reports whether three rows that are step apart have ends on one line, to about a pixel at right angles to it.
func inLine(first, middle, last []int, step int) bool {
	for _, a := range first {
		for _, c := range last {
			tolerance := 1.5 * math.Hypot(1, float64(c-a)/float64(2*step))
			if slices.ContainsFunc(middle, func(b int) bool { return math.Abs(float64(a+c-2*b)) <= tolerance }) {
				return true
			}
		}
	}
	return false
}
