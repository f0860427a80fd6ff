package imageio

import (
	"github.com/orientpipe/orientpipe/imageio/internal/stored"
	"github.com/orientpipe/orientpipe/raster"
)

// Page describes one grey or colour picture of a file, the way up that it is displayed.
type Page struct {
	Width, Height int
	// PixelAspect is a pixel's height over its width. It is 1 unless the file says otherwise.
	PixelAspect float64
	// Series indexes the dataset's Series.
	Series int
	// Channel, Slice and Time count from 1, and are 0 where the file does not say.
	Channel, Slice, Time int
	// Memory is about the most bytes that the page's Source holds, decoding included.
	Memory int64
	// Spacing is its series'.
	Spacing Spacing
	// Orientation is the TIFF or EXIF tag that was applied, from 2 to 8, or else 0. ImageJ shows the picture without it.
	Orientation int
	// Note, unless it is empty, is something that whoever measures the page should know.
	Note string
}

// Orient returns src, which lies as the page is stored, the way up that the page is displayed.
func (p Page) Orient(src raster.Source) raster.Source {
	if src == nil {
		return nil
	}
	return stored.Orientation(p.Orientation).Display(src, p.PixelAspect)
}
