// Package thumbnail makes reduced copies of pages and maps while they stream, and lays them out on contact sheets.
package thumbnail

import (
	"image"
	"slices"
)

// Fit returns size, shrunk in proportion if need be so that neither side exceeds longest.
func Fit(size image.Point, longest int) image.Point {
	side := max(size.X, size.Y)
	if side <= longest {
		return size
	}
	return image.Pt(max(1, (size.X*longest+side/2)/side), max(1, (size.Y*longest+side/2)/side))
}

// taps are the columns, or the rows, of a page that its reduced copy is made from. Each reduced pixel
// averages the same number of them, evenly spread, so the cost does not grow with the page.
type taps struct {
	at   []int // increasing
	each int
}

func newTaps(full, reduced, most int) taps {
	each := min(most, full/reduced)
	return taps{Spread(full, reduced*each), each}
}

// Spread returns n evenly spaced places among full, each in the middle of its share.
func Spread(full, n int) []int {
	at := make([]int, n)
	for i := range at {
		at[i] = (2*i + 1) * full / (2 * n)
	}
	return at
}

// sampler says which pixels of a page to pick for a copy of the given size. Each has its own
// place in a table, row by row, so that pieces can arrive in any order and from any goroutine.
type sampler struct {
	size          image.Point
	columns, rows taps
}

func newSampler(full, reduced image.Point, mostTaps int) sampler {
	return sampler{reduced, newTaps(full.X, reduced.X, mostTaps), newTaps(full.Y, reduced.Y, mostTaps)}
}

// Wants reports whether row y is used. The others need not be made or added.
func (s *sampler) Wants(y int) bool {
	_, found := slices.BinarySearch(s.rows.at, y)
	return found
}

// locate returns the columns to pick among n pixels from (x, y), and the first one's place in the table.
func (s *sampler) locate(x, y, n int) (start int, columns []int) {
	row, found := slices.BinarySearch(s.rows.at, y)
	if !found {
		return 0, nil
	}
	from, _ := slices.BinarySearch(s.columns.at, x)
	to, _ := slices.BinarySearch(s.columns.at, x+n)
	return row*len(s.columns.at) + from, s.columns.at[from:to]
}
