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
	if err != nil || !info.IsDir() || imageio.Members(root) != nil {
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
		case entry.IsDir() && imageio.Members(filepath.Join(root, name)) != nil:
			m.byStem[stem(name)] = append(m.byStem[stem(name)], name)
			return fs.SkipDir
		case !entry.IsDir() && imageio.IsImage(filepath.Join(root, name)):
			m.byStem[stem(name)] = append(m.byStem[stem(name)], name)
		}
		return nil
	})
}

func stem(name string) string {
	name = strings.TrimSuffix(name, ".gz")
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

// maskFile is the open mask of one input.
type maskFile struct {
	*imageio.Dataset
	name string
	// pages has the mask's page for each view.
	pages []int
}

// openMask takes one page for all views, one for each of the image's pages, or one for each view.
func openMask(path string, imagePages int, views []view) (*maskFile, error) {
	name := filepath.Base(path)
	file, err := imageio.Open(path)
	if err != nil {
		return nil, fmt.Errorf("mask %s: %w", name, err)
	}
	m := &maskFile{Dataset: file, name: name}
	for nth, v := range views {
		switch count := len(file.Pages); {
		case count == 1 || count == len(views):
			m.pages = append(m.pages, min(nth, count-1))
		case count == imagePages && len(v.indices) == 1:
			m.pages = append(m.pages, v.indices[0])
		default:
			_ = file.Close() // it was only read
			err = fmt.Errorf("mask %s has %d pages, but the image has %d", name, count, imagePages)
			if len(views) < imagePages {
				err = fmt.Errorf("%w, which give %d to measure", err, len(views))
			}
			return nil, err
		}
	}
	return m, nil
}

// labels returns the mask of a view. It may have the size of the whole page, or of the part that is cropped.
func (m *maskFile) labels(nth int, v view) (src raster.Source, notes []string, err error) {
	if src, err = m.Labels(m.pages[nth]); err != nil {
		return nil, nil, fmt.Errorf("mask %s: %w", m.name, err)
	}
	// ImageJ shows the picture as it is stored, and so do other programs whose mask fits only that way.
	size, turned := src.Info().Bounds(), v.Orient(src)
	switch {
	case v.Orientation == 0 || m.Pages[m.pages[nth]].Orientation != 0:
	case turned.Info().Bounds() == v.whole && (m.FromImageJ || size != v.whole):
		src, notes = turned, []string{"the mask was drawn without that tag, and was turned too"}
	default:
		notes = []string{"the mask was not turned: if it was drawn in ImageJ, it is misplaced, so save it there as TIFF"}
	}
	if src.Info().Bounds() == v.whole {
		src, err = v.cropped(src)
	}
	return labels{src, m.name}, notes, err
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
