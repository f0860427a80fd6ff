package imageio

import (
	"io/fs"

	"github.com/orientpipe/orientpipe/imageio/internal/czi"
	"github.com/orientpipe/orientpipe/imageio/internal/dicom"
	"github.com/orientpipe/orientpipe/imageio/internal/lif"
	"github.com/orientpipe/orientpipe/imageio/internal/nd2"
	"github.com/orientpipe/orientpipe/imageio/internal/stored"
	"github.com/orientpipe/orientpipe/imageio/internal/zarr"
)

// These formats each have a package of their own.
func init() {
	register(Format{Name: "Zeiss CZI", Extensions: []string{".czi"}, rank: 20, recognises: startsWith("ZISRAWFILE"), open: oneFile(czi.Pages)})
	register(Format{Name: "Nikon ND2", Extensions: []string{".nd2"}, rank: 21, recognises: startsWith(nd2.Magic), open: oneFile(nd2.Pages)})
	register(Format{
		Name: "Leica LIF", Extensions: []string{".lif"}, rank: 22, open: oneFile(lif.Pages),
		recognises: func(h head) bool {
			return h.has(0, "\x70\x00\x00\x00") && h.has(8, "\x2a") && !h.has(13, "L\x00M\x00S")
		},
	})
	register(Format{
		Name: "OME-Zarr", rank: 23, members: zarr.Members,
		openFolder: func(fsys fs.FS, folder string, _ []string) ([]stored.Picture, error) { return zarr.Pages(fsys, folder) },
	})
	register(Format{
		Name: "DICOM", Extensions: []string{".dcm", ".dicom"}, rank: 26, open: oneFile(dicom.Pages),
		recognises: func(h head) bool { return dicom.Is([]byte(h)) }, members: dicom.Members, openFolder: dicom.SeriesPages,
	})
}
