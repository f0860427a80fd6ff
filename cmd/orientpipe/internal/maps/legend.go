package maps

import (
	"bytes"
	"sync"

	"github.com/orientpipe/orientpipe/internal/pngstream"
	"github.com/orientpipe/orientpipe/visualize"
)

const legendFile = "legend.png"

// legends give each colour map's key as a PNG.
var legends = func() (all []func() []byte) {
	for colormap := range visualize.ColormapNames() {
		all = append(all, sync.OnceValue(func() []byte {
			var file bytes.Buffer
			_ = pngstream.Write(&file, visualize.Colormap(colormap).Legend()) // into memory
			return file.Bytes()
		}))
	}
	return all
}()
