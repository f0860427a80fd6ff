package imageio

import (
	"github.com/orientpipe/orientpipe/imageio/internal/stored"
	"github.com/orientpipe/orientpipe/imageio/internal/tiff"
)

func init() {
	register(Format{
		Name: "TIFF", Extensions: []string{".tif", ".tiff", ".btf", ".tf8"}, rank: 1,
		recognises: func(h head) bool { return tiff.Is([]byte(h)) },
		open:       func(in entry) ([]stored.Picture, error) { return tiff.Pages(in, in.Size()) },
	})
}
