// Package stored turns samples as they lie in a file, in strips or tiles and of any number type,
// into a raster.Source. The file formats only describe where the samples are.
package stored

import (
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/orientpipe/orientpipe/internal/buffer"
	"github.com/orientpipe/orientpipe/raster"
)

// The limits on what is read.
const (
	MaxSide   = 1 << 20
	MaxPages  = 1 << 20
	MaxMemory = 8 << 30 // bytes for what can only be decoded whole
)

// Picture is what a file's header says about one page, before its orientation tag is applied.
type Picture struct {
	Width, Height int
	// PixelAspect is a pixel's height over its width. Nonsense, such as 0 or NaN, means unknown.
	PixelAspect float64
	Orientation Orientation
	// Untagged says that the Orientation comes from how the samples are laid out, and not from a tag that programs may ignore.
	Untagged bool
	Position
	// Type names the samples. Note, unless it is empty, is something that whoever measures the picture should know.
	Type, Note string
	// DataBar is how many rows at the bottom the file says are not the sample.
	DataBar int
	// ImageJ says that ImageJ wrote it.
	ImageJ bool
	Memory int64
	Open   func(Request) (raster.Source, error)
	// Sequential says that it is made from the picture before it.
	Sequential bool
	// Series is shared by the pictures of one acquisition. It may be nil.
	Series *Series
	// Levels, unless it is nil, reads the headers of the picture's reduced copies, largest first.
	Levels func() []Picture
}

// Series is what a file says about pictures that were taken together.
type Series struct {
	Name         string
	ChannelNames []string
	// Spacing is a pixel's width and height as it is stored, and the distance between slices, in micrometres.
	// Nonsense, such as 0 or NaN, means unknown. It gives the pixel aspect of a picture that has none.
	Spacing [3]float64
}

// Position is a page's place in a hyperstack, counting from 1. Zero means unknown.
type Position struct{ Channel, Slice, Time int }

// Request says how a page is to be read.
type Request struct {
	Component raster.Component
	// Labels makes it an error to round an integer, and reads a palette with LabelPalette.
	Labels bool
}

// ErrTruncated says that a file ends before its header says it should.
var ErrTruncated = errors.New("the file is truncated")

// ErrTooManyPages says that a file is past MaxPages.
var ErrTooManyPages = fmt.Errorf("the file has more than the limit of %d pages", MaxPages)

// CheckSize refuses a page that is empty or past MaxSide.
func CheckSize(width, height int) error {
	if width < 1 || height < 1 {
		return fmt.Errorf("the header declares an empty picture of %d x %d pixels", width, height)
	}
	if width > MaxSide || height > MaxSide {
		return fmt.Errorf("the header declares %d x %d pixels, and the limit is %d a side", width, height, MaxSide)
	}
	return nil
}

// CheckMemory refuses to decode more than MaxMemory bytes at once.
func CheckMemory(bytes int64) error {
	if bytes > MaxMemory {
		return fmt.Errorf("decoding needs %.1f GiB at once, and the limit is %d GiB: save it as a tiled TIFF",
			float64(bytes)/(1<<30), MaxMemory>>30)
	}
	return nil
}

// TooShort is the error for a picture that cannot fit in its file.
func TooShort(width, height int) error {
	return fmt.Errorf("%w or damaged: its header declares %d x %d pixels, more than it holds", ErrTruncated, width, height)
}

// ReadAt fills dst from the given offset, and calls an early end ErrTruncated.
func ReadAt(r io.ReaderAt, dst []byte, offset int64) error {
	n, err := r.ReadAt(dst, offset)
	if n == len(dst) {
		return nil
	}
	if errors.Is(err, io.EOF) {
		return ErrTruncated
	}
	return err
}

// Bytes returns part of a file, whose length is checked before it is allocated.
func Bytes(r *io.SectionReader, offset, length int64) ([]byte, error) {
	if offset < 0 || length < 0 || length > r.Size()-offset {
		return nil, ErrTruncated
	}
	data := make([]byte, length)
	return data, ReadAt(r, data, offset)
}

var spareBytes = sync.Pool{New: func() any { return new([]byte) }}

// WithBytes lends a range of a file to a function, which may change the bytes.
func WithBytes(r io.ReaderAt, block Block, use func([]byte) error) error {
	spare := spareBytes.Get().(*[]byte)
	if block.Length <= cacheBytes {
		defer spareBytes.Put(spare)
	}
	data := buffer.Resize(spare, int(block.Length))
	if err := ReadAt(r, data, block.Offset); err != nil {
		return err
	}
	return use(data)
}

// Unsupported is the error for a variant that is recognised but not read.
func Unsupported(variant, instead string) error {
	return fmt.Errorf("%s is not supported: convert it to %s", variant, instead)
}

// Damaged is the error for a file that contradicts its format.
func Damaged(format, cause string, args ...any) error {
	return fmt.Errorf("damaged "+format+": "+cause, args...)
}
