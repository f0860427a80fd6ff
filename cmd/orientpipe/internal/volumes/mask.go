package volumes

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/orientpipe/orientpipe/cmd/orientpipe/internal/pages"
	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/regions"
	"github.com/orientpipe/orientpipe/volume"
)

// mask is the open label image of one input.
type mask struct {
	*dataset
	name string
	all  []stack
}

// openMask returns nil for no path.
func openMask(path string) (m *mask, err error) {
	if path == "" {
		return nil, nil
	}
	if m = (&mask{name: filepath.Base(path)}); regions.IsFile(path) {
		return nil, fmt.Errorf("mask %s is of drawn regions, which lie in one plane: a volume takes a label image or a stack of them", m.name)
	}
	if m.dataset, err = openDataset(path); err != nil {
		return nil, fmt.Errorf("mask %s: %w", m.name, err)
	}
	m.all, _ = m.stacks(pages.Selection{}) // all of them cannot fail
	return m, nil
}

// on returns the mask of a stack, whose series has so many slices. It has one slice for all, or one for each of the series or of the stack.
// An axis that the mask lacks does not count.
func (m *mask) on(s stack, slicesInSeries int) (*volume.Stack, error) {
	if m == nil {
		return nil, nil
	}
	last := m.all[len(m.all)-1]
	fits := func(own, at, length int) bool { return own == at || length == 1 }
	i := slices.IndexFunc(m.all, func(own stack) bool {
		return fits(own.Series, s.Series, last.Series) && fits(own.Channel, s.Channel, last.Channel) && fits(own.Time, s.Time, last.Time)
	})
	if i < 0 {
		return nil, fmt.Errorf("mask %s has no stack for series %d, channel %d and time %d", m.name, s.Series, s.Channel, s.Time)
	}
	own, indices := m.all[i].indices, make([]int, len(s.numbers))
	for z, number := range s.numbers {
		switch len(own) {
		case slicesInSeries:
			indices[z] = own[number-1]
		case 1, len(indices):
			indices[z] = own[z%len(own)]
		default:
			return nil, fmt.Errorf("mask %s has %d slices, but the volume has %d", m.name, len(own), slicesInSeries)
		}
	}
	return new(m.volumeOf(indices, (*imageio.Dataset).Labels)), nil
}
