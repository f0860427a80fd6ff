package maps

import (
	"fmt"
	"image"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/orientpipe/orientpipe/imageio"
	"github.com/orientpipe/orientpipe/raster"
)

// masks finds the mask of each input. The zero value has none.
type masks struct {
	root string
	// byStem lists a folder's masks, as paths below it, by their names without folder or extension.
	byStem map[string][]string
}

func newMasks(root string) (masks, error) {
	m := masks{root: root}
	if root == "" {
		return m, nil
	}
	info, err := os.Stat(root)
	if err != nil || !info.IsDir() {
		return m, err
	}
	m.byStem = map[string][]string{}
	return m, fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case name != "." && strings.HasPrefix(entry.Name(), "."):
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir() && imageio.IsImage(filepath.Join(root, name)):
			m.byStem[stem(name)] = append(m.byStem[stem(name)], name)
		}
		return nil
	})
}

func stem(name string) string {
	base := strings.TrimSuffix(path.Base(name), path.Ext(name))
	return strings.TrimSuffix(base, ".ome")
}

// find returns the path of an input's mask, or "" if the run has no masks.
// In a folder, it is the one of the same stem in the same subfolder, or else at the top.
func (m masks) find(name string) (string, error) {
	if m.byStem == nil {
		return m.root, nil
	}
	for _, folder := range []string{path.Dir(name), "."} {
		var found []string
		for _, candidate := range m.byStem[stem(name)] {
			if path.Dir(candidate) == folder {
				found = append(found, candidate)
			}
		}
		switch {
		case len(found) == 1:
			return filepath.Join(m.root, found[0]), nil
		case len(found) > 1:
			return "", fmt.Errorf("it has several masks: %s", strings.Join(found, " and "))
		}
	}
	return "", fmt.Errorf("the mask folder has no image named %s.*", path.Join(path.Dir(name), stem(name)))
}

// maskFile is the open mask of one input. It has one page for all, or one for each.
type maskFile struct {
	*imageio.Dataset
	name string
}

func openMask(path string, pages int) (*maskFile, error) {
	name := filepath.Base(path)
	file, err := imageio.Open(path)
	if err != nil {
		return nil, fmt.Errorf("mask %s: %w", name, err)
	}
	if count := len(file.Pages); count != 1 && count != pages {
		_ = file.Close() // it was only read
		return nil, fmt.Errorf("mask %s has %d pages, but the image has %d", name, count, pages)
	}
	return &maskFile{file, name}, nil
}

func (m *maskFile) page(page int) int { return min(page, len(m.Pages)-1) }

func (m *maskFile) labels(page int) (raster.Source, error) {
	src, err := m.Labels(m.page(page))
	if err != nil {
		return nil, fmt.Errorf("mask %s: %w", m.name, err)
	}
	return labels{src, m.name}, nil
}

// labels gives a mask's stored values as its samples, so that 0 means outside.
type labels struct {
	raster.Source
	name string
}

func (l labels) Read(r image.Rectangle, dst []float32, stride int) error {
	if err := l.Source.Read(r, dst, stride); err != nil {
		return fmt.Errorf("mask %s: %w", l.name, err)
	}
	info := l.Info()
	if info.Offset == 0 && info.Unit == 1 {
		return nil
	}
	for y := range r.Dy() {
		row := dst[y*stride:][:r.Dx()]
		for x, sample := range row {
			label := info.Offset + info.Unit*float64(sample)
			if max(label, -label) > 1<<24 {
				return fmt.Errorf("mask %s: the label %.0f is too large; labels go up to %d", l.name, label, 1<<24)
			}
			row[x] = float32(label)
		}
	}
	return nil
}
