package imageio

import (
	"bytes"
	"image"
	"io"
	"runtime/metrics"
	"testing"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
	"github.com/orientpipe/orientpipe/imageio/internal/tiff"
	"github.com/orientpipe/orientpipe/raster"
)

// FuzzTIFF covers directories, ImageJ and OME metadata, and the codecs.
func FuzzTIFF(f *testing.F) { fuzzFiles(f, tiff.Is) }

// FuzzArrays covers NPY and Netpbm.
func FuzzArrays(f *testing.F) { fuzzFiles(f, isArray) }

// FuzzContainers covers the headers and EXIF blocks of PNG, JPEG, GIF, BMP and WebP.
func FuzzContainers(f *testing.F) {
	fuzzFiles(f, func(data []byte) bool { return !tiff.Is(data) && !isArray(data) })
}

func isArray(data []byte) bool {
	return bytes.HasPrefix(data, []byte(npyMagic)) || bytes.HasPrefix(data, []byte("P"))
}

func allocatedBytes() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func fuzzFiles(f *testing.F, wanted func([]byte) bool) {
	for name := range testCases(f) {
		if data := testFile(f, name); wanted(data) {
			f.Add(data)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if !wanted(data) {
			return
		}
		before := allocatedBytes()
		if a, err := newArray(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))); err == nil {
			_, _ = a.readAll()
		}
		if file, err := openBytes(data); err == nil {
			readCorner(t, file, 0, stored.Request{Labels: true})
			readCorner(t, file, len(file.Pages)-1, stored.Request{Component: raster.Blue})
		}
		if spent := allocatedBytes() - before; spent > 256<<20 {
			t.Errorf("a file of %d bytes took %d bytes of memory", len(data), spent)
		}
	})
}

// readCorner reads the end of a page, unless the page has declared that it is large.
func readCorner(t *testing.T, f *Dataset, page int, request stored.Request) {
	const side = 40
	p := f.Pages[page]
	if p.Width < 1 || p.Height < 1 || p.Width > MaxSide || p.Height > MaxSide || p.Memory < 0 || !(p.PixelAspect > 0) {
		t.Fatalf("page %d is %+v", page, p)
	}
	if p.Memory > 8<<20 || p.Width*p.Height > 1<<20 {
		return
	}
	for level, size := range f.Series[p.Series].Levels {
		if src, err := f.open(page, level, request); err == nil {
			r := image.Rect(size.X-side, size.Y-side, size.X, size.Y).Intersect(src.Info().Bounds())
			_ = src.Read(r, make([]float32, side*side), side) // damaged data may fail here
		}
	}
}
