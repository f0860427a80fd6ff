package codec

import (
	"bytes"
	"errors"
	"image"
	"image/color"
	"image/jpeg"
)

// MaxJPEGRatio is the most pixels that a byte of JPEG can hold: each 8 x 8 block takes a bit.
const MaxJPEGRatio = 8 * 8 * 8

var errJPEGShape = errors.New("their shape is not what the header says")

// JPEG decodes rows of width pixels with so many samples. They stay as they were coded, unless wantRGB is set
// and they are subsampled.
func JPEG(dst, src []byte, width, samples int, wantRGB bool) error {
	rowBytes := width * samples
	size, err := jpeg.DecodeConfig(bytes.NewReader(src))
	if err != nil {
		return err
	}
	rows := len(dst) / rowBytes
	const padding = 32 // the largest unit that JPEG codes
	if size.Width < width || size.Width > width+padding || size.Height < rows || size.Height > cap(dst)/rowBytes+padding {
		return errJPEGShape
	}
	img, err := jpeg.Decode(bytes.NewReader(src))
	if err != nil {
		return err
	}
	for y := range rows {
		if !copyComponents(dst[y*rowBytes:][:rowBytes], img, y, samples, wantRGB) {
			return errJPEGShape
		}
	}
	return nil
}

// copyComponents interleaves row y's components as they were coded, since the container says
// what they mean. It reports whether there is the right number of them.
func copyComponents(dst []byte, img image.Image, y, samples int, wantRGB bool) bool {
	switch m := img.(type) {
	case *image.Gray:
		copy(dst, m.Pix[y*m.Stride:])
		return samples == 1
	case *image.YCbCr:
		// Only YCbCr is ever subsampled, whatever the container says.
		convert := wantRGB && m.SubsampleRatio != image.YCbCrSubsampleRatio444
		for x := 0; samples == 3 && 3*x < len(dst); x++ {
			p, c := dst[3*x:3*x+3], m.COffset(x, y)
			p[0], p[1], p[2] = m.Y[y*m.YStride+x], m.Cb[c], m.Cr[c]
			if convert {
				p[0], p[1], p[2] = color.YCbCrToRGB(p[0], p[1], p[2])
			}
		}
		return samples == 3
	case *image.RGBA:
		for x := 0; samples == 3 && 3*x < len(dst); x++ {
			copy(dst[3*x:3*x+3], m.Pix[y*m.Stride+4*x:])
		}
		return samples == 3
	case *image.CMYK:
		for i := 0; samples == 4 && i < len(dst); i++ {
			dst[i] = ^m.Pix[y*m.Stride+i] // the decoder inverts, as Adobe's JPEG files need
		}
		return samples == 4
	}
	return false
}
