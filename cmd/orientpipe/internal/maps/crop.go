package maps

import (
	"cmp"
	"errors"
	"image"
	"math"
	"strings"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/estimator"
	"github.com/orientpipe/orientpipe/imageio"
)

// crop is X, Y, W and H, or nil for the whole page.
type crop []estimator.Length

func parseCrop(text string) (c crop, err error) {
	if text == "" {
		return nil, nil
	}
	for item := range strings.SplitSeq(text, ",") {
		var l estimator.Length
		if l.Set(item) != nil || !(l.Value >= 0) || len(c) >= 2 && l.Value == 0 {
			c = nil
			break
		}
		c = append(c, l)
	}
	if len(c) != 4 {
		return nil, errors.New("give the left, top, width and height, as in 100,0,512,512")
	}
	return c, nil
}

// on returns the rectangle of a page, which may reach beyond it.
func (c crop) on(page imageio.Page) (image.Rectangle, error) {
	if c == nil {
		return image.Rect(0, 0, page.Width, page.Height), nil
	}
	var pixels [4]int
	var errs [4]error
	for i, l := range c {
		l, errs[i] = l.InPixels("crop", page.Spacing.X*[]float64{1, page.PixelAspect}[i%2])
		pixels[i] = int(math.Round(min(l.Value, 2*imageio.MaxSide)))
	}
	return image.Rect(0, 0, pixels[2], pixels[3]).Add(image.Pt(pixels[0], pixels[1])), cmp.Or(errs[:]...)
}
