package schedule

import "image"

// Bands cuts an area into the parts that workers take, for a computation that reads reach rows around each.
// All but the last are a multiple of unit rows tall. The cut depends on nothing else,
// so sums that are merged in band order do not depend on the pool.
func Bands(area image.Rectangle, reach, unit int) []image.Rectangle {
	// Tall bands share few rows with their neighbours, but must not be huge on wide pages.
	const usual, mostPixels = 256, 1 << 21
	rows := min(max(usual, 8*reach), max(4*reach, 16, mostPixels/max(1, area.Dx())))
	count := max(1, (area.Dy()+rows/2)/rows)
	rows = max(1, ((area.Dy()+count-1)/count+unit-1)/unit) * unit
	var bands []image.Rectangle
	for top := area.Min.Y; top < area.Max.Y; top += rows {
		bands = append(bands, image.Rect(area.Min.X, top, area.Max.X, min(top+rows, area.Max.Y)))
	}
	return bands
}
