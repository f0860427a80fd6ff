package imageio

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
}
