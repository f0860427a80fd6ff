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
	if count > 2 && count < 16 { // an odd one out would leave the other cores idle
		count += count % 2
	}
	rows = (area.Dy() + count - 1) / count
	if count > 4 && rows%unit < unit/4 { // one more band costs less than the memory of rounding up
		rows -= rows % unit
	}
	rows = max(1, (rows+unit-1)/unit) * unit
	var bands []image.Rectangle
	for top := area.Min.Y; top < area.Max.Y; top += rows {
		bands = append(bands, image.Rect(area.Min.X, top, area.Max.X, min(top+rows, area.Max.Y)))
	}
	return bands
}

// Sweeps returns the parts that sweep those bands with that reach and so many channels,
// and that hold perPixel bytes of results.
func Sweeps(bands []image.Rectangle, reach, channels, perPixel int) Parts {
	if len(bands) == 0 {
		return Parts{}
	}
	// The picture and its mask are read with their margins. The averages keep about ringRows rows of each plane of a strip.
	const ringRows, gradientPlanes = 48, 3
	band, all := bands[0].Size(), bands[len(bands)-1].Max.Y-bands[0].Min.Y
	window := 2 * 4 * int64(band.X+2*reach) * int64(min(all, band.Y+2*reach))
	rings := 4 * ringRows * int64(channels+gradientPlanes) * int64(min(band.X, max(1024, 12*reach))+2*reach)
	return Parts{len(bands), window + rings + int64(perPixel)*int64(band.X)*int64(band.Y)}
}
