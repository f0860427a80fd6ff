package imageio

import (
	"io"
	"path/filepath"

	"github.com/orientpipe/orientpipe/imageio/internal/stored"
	"github.com/orientpipe/orientpipe/imageio/internal/tiff"
)

func init() {
	register(Format{
		Name: "TIFF", Extensions: []string{".tif", ".tiff", ".btf", ".tf8"}, rank: 1,
		// A DICOM file may start with a TIFF's header.
		recognises: func(h head) bool { return tiff.Is([]byte(h)) && !h.has(128, "DICM") },
		open: func(in entry) ([]stored.Picture, error) {
			folder, _ := filepath.Split(in.name)
			return tiff.Pages(in, in.Size(), func(name string, use func(*io.SectionReader) error) error {
				return stored.WithFile(in.fsys, folder+name, use)
			})
		},
	})
}
