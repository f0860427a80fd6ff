package volumes

import (
	"slices"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/pages"
	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/volume"
)

// Live is a volume that is ready for the viewer.
type Live struct {
	*volume.Prepared
	// Pages are the file's indices of its slices, and Note says what was assumed about its voxels.
	Pages []int
	Note  string
}

// NewLive prepares the volume that a page of a file is a slice of, as the command would.
func NewLive(s Settings, file *imageio.Dataset, page int) (Live, error) {
	p, err := s.parse()
	if err != nil {
		return Live{}, err
	}
	d := &dataset{Dataset: file}
	stacks, _ := d.stacks(pages.Selection{}) // all of them cannot fail
	own := stacks[slices.IndexFunc(stacks, func(s stack) bool { return slices.Contains(s.indices, page) })]
	m := &measured{plan: &p, volumeResult: new(volumeResult)}
	err = m.prepare(d, own, nil)
	return Live{m.prepared, own.indices, m.Note}, err
}
